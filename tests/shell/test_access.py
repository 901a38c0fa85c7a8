"""Requests go straight to the middleware, in memory: no socket is opened."""

import asyncio
import tomllib
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from starlette.responses import PlainTextResponse

from covdash.bundle import BUNDLE
from covdash.ui import access
from covdash.ui.server import Doorway


async def dashboard(scope, receive, send):
    if scope["type"] == "websocket":
        await send({"type": "websocket.accept"})
    else:
        await PlainTextResponse("the dashboard")(scope, receive, send)


@pytest.fixture(autouse=True)
def no_sign_in(monkeypatch):
    monkeypatch.setattr(access, "secret_section", lambda name: {})


def request(kind, address="127.0.0.1", **headers):
    headers = {"host": "localhost:8501", "accept": "text/html"} | headers
    raw = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    sent = []

    async def send(message):
        sent.append(message)

    async def ask():
        await Doorway(dashboard)({"type": kind, "path": "/", "headers": raw, "scheme": "http"}, None, send)

    with patch("streamlit.get_option", {"server.address": address}.get), ThreadPoolExecutor() as apart:
        apart.submit(asyncio.run, ask()).result()  # Playwright may hold this thread's event loop
    return sent


@pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:8501", "[::1]:8501"])
def test_this_machine_is_served(host):
    assert request("http", host=host)[1]["body"] == b"the dashboard"
    assert request("websocket", host=host, origin=f"http://{host}")[0]["type"] == "websocket.accept"


@pytest.mark.parametrize(
    "case",
    [
        {"address": "0.0.0.0"},
        {"address": "::"},
        {"address": None},
        {"address": "192.0.2.7"},
        {"host": "ward.example.org"},
        {"host": "localhost.example.org"},
        {"host": "[broken"},
        {"x_forwarded_for": "192.0.2.7"},
        {"forwarded": "for=192.0.2.7"},
    ],
    ids=str,
)
def test_beyond_loopback_without_sign_in_there_is_no_data_but_how_to_set_it_up(case):
    start, body = request("http", **case)
    assert start["status"] == 403
    assert b"until sign-in is set up" in body["body"] and b"allowed_users" in body["body"]
    assert [message["type"] for message in request("websocket", **case)] == ["websocket.close"]


def test_another_site_cannot_open_a_session():
    assert request("websocket", origin="http://localhost:9999")[0]["type"] == "websocket.close"


def test_a_browser_gets_a_random_token_that_scripts_cannot_read_and_keeps_it():
    def cookie(**headers):
        return dict(request("http", **headers)[0]["headers"])[b"set-cookie"].decode()

    first, second = cookie(), cookie()
    assert first != second and "HttpOnly" in first and "SameSite=Lax" in first
    assert cookie(cookie=first.split(";")[0]) == first
    assert "guessable" not in cookie(cookie=f"{access.COOKIE}=guessable")


@pytest.mark.parametrize(
    ("user", "listed", "allowed"),
    [
        ({"email": "A@example.org", "email_verified": True}, ["a@Example.org"], True),
        ({"email": "a@example.org"}, ["a@example.org"], True),
        ({"sub": "u-17"}, ["u-17"], True),
        ({"email": "a@example.org", "email_verified": False}, ["a@example.org"], False),
        ({"email": "a@example.org", "email_verified": "false"}, ["a@example.org"], False),
        ({"email": "b@example.org"}, ["a@example.org"], False),
        ({"email": "a@example.org"}, "ba@example.org", False),
        ({"email": "a@example.org"}, None, False),
        ({}, [""], False),
    ],
)
def test_only_listed_users_are_allowed(user, listed, allowed):
    assert access.is_allowed(user, listed) is allowed


def test_the_settings_are_safe_for_patient_data():
    settings = tomllib.loads((BUNDLE / ".streamlit" / "config.toml").read_text())
    assert all(map(access.is_loopback, [settings["server"]["address"], *settings["server"]["allowedHosts"]]))
    assert settings["browser"]["gatherUsageStats"] is False
    assert settings["client"]["showErrorDetails"] == "none"
    assert settings["logger"]["hideWelcomeMessage"] is True
