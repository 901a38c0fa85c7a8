"""What surrounds the pages: the check on every request, and the server's start and stop."""

import asyncio
import gc
import logging
import sys
import time
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from covdash.ui import access, warming
from covdash.ui.failures import explained
from covdash.ui.markup import text
from covdash.ui.memory import WORKSPACES
from covdash.ui.pool import POOL

SWEEP_SECONDS = 30
COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow
# The browser itself then refuses to load anything from, or send anything to, another host.
CONTENT_POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'; base-uri 'self'"
)


class Doorway:
    """Turns away other machines unless sign-in is set up, and gives each browser its random token."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        welcome = access.uses_sign_in() or access.is_local(request.headers)
        if scope["type"] == "websocket":
            inner = self.app if welcome and _from_own_page(request) else WebSocketClose(1008)
            return await inner(scope, receive, send)
        if not welcome:
            return await PlainTextResponse(access.SET_UP, 403)(scope, receive, send)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                _mark(request, MutableHeaders(scope=message))
            await send(message)

        return await self.app(scope, receive, send_marked)


def _from_own_page(request: HTTPConnection) -> bool:
    """Refused here, since Streamlit would ask an outside service whether a strange origin is this machine."""
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


def _mark(request: HTTPConnection, headers: MutableHeaders) -> None:
    if "/media/" in request.url.path:
        headers["Cache-Control"] = "no-store"
    if "text/html" not in request.headers.get("accept", ""):
        return
    token = request.cookies.get(access.COOKIE, "")
    token = token if access.TOKEN.fullmatch(token) else access.new_token()
    secure = "; Secure" if request.url.scheme == "https" else ""
    cookie = f"{access.COOKIE}={token}; Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
    headers.append("Set-Cookie", cookie)
    headers["Content-Security-Policy"] = CONTENT_POLICY
    headers["Referrer-Policy"] = "same-origin"


def show_failure(error: Exception) -> bool:
    """Whatever a page, a fragment or a callback did not expect."""
    st.error(text(explained(error)), icon=":material/error:")
    return True


async def _sweep() -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        await asyncio.to_thread(WORKSPACES.sweep, time.time())
        gc.collect()


def _address() -> str:
    if redirect := access.secret_section("auth").get("redirect_uri"):
        return redirect.removesuffix("oauth2callback")
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://localhost:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    MultiPartParser.spool_max_size = sys.maxsize  # or uploads over 1 MB would pass through a temporary file
    # An error's own message may quote a patient's data, so `show_failure` does the logging.
    logging.getLogger("streamlit.error_util").addFilter(lambda record: not record.exc_info)
    address = _address()
    hosts = [*st.get_option("server.allowedHosts"), urlsplit(address).hostname]
    st.config.set_option("server.allowedHosts", hosts)
    if access.uses_sign_in() or access.is_local({}):
        print(f"covdash is running at {address}  (Ctrl+C stops it)", flush=True)
        if not st.get_option("server.headless"):
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)
    else:
        print(access.SET_UP, file=sys.stderr, flush=True)
    warming.warm_after_first_page()
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeping.cancel()
        POOL.close()
