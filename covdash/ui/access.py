"""Who a visitor is, and whether they may come in."""

import hashlib
import ipaddress
import re
import secrets
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

COOKIE = "covdash_visitor"
TOKEN = re.compile(r"[0-9a-f]{64}")
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
SET_UP = """\
covdash shows no data to other machines until sign-in is set up.

To use it on this machine alone, start it with its default address and open it as localhost.

To serve others, register covdash with your OpenID Connect provider,
put this in ~/.streamlit/secrets.toml, and start it again:

    [auth]
    redirect_uri = "https://YOUR-HOST/oauth2callback"
    cookie_secret = "A LONG RANDOM STRING"
    client_id = "..."
    client_secret = "..."
    server_metadata_url = "https://YOUR-PROVIDER/.well-known/openid-configuration"

    [covdash]
    allowed_users = ["someone@example.org"]

docs/deployment.md has the details.
"""


def new_token() -> str:
    return secrets.token_hex(32)


def secret_section(name: str) -> Mapping[str, Any]:
    return st.secrets.get(name, {}) if st.secrets.load_if_toml_exists() else {}


def uses_sign_in() -> bool:
    return bool(secret_section("auth"))


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_local(headers: Mapping[str, str]) -> bool:
    """Whether the server listens on loopback alone, and the request came by that name, through no proxy."""
    try:
        host = urlsplit(f"//{headers.get('host', 'localhost')}").hostname
    except ValueError:
        return False
    proxied = any(name in headers for name in PROXY_HEADERS)
    return is_loopback(st.get_option("server.address")) and is_loopback(host) and not proxied


def is_allowed(user: Mapping[str, Any], allowed: object) -> bool:
    """A listed email address that the provider does not disown, or a listed subject identifier."""
    listed = [str(entry) for entry in allowed] if isinstance(allowed, list | tuple) else []
    verified = str(user.get("email_verified", True)).lower() == "true"
    email = str(user.get("email") or "").lower()
    by_email = verified and bool(email) and email in (entry.lower() for entry in listed)
    return by_email or user.get("sub") in listed


def visitor() -> str:
    """A name for this visitor's work, from which neither their identity nor their token can be recovered."""
    if st.user.get("is_logged_in"):
        identity = f"user {st.user.get('iss')} {st.user.get('sub')}"
    elif TOKEN.fullmatch(token := str(st.context.cookies.get(COOKIE))):
        identity = f"browser {token}"
    else:  # cookies are refused, so the work lasts as long as the tab
        return st.session_state.setdefault("visitor", new_token()[:32])
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def admitted() -> bool:
    """Whether this visitor may see the dashboard. If not, the page now says what to do."""
    if not uses_sign_in():
        return True  # the server's Doorway has let only local requests through
    signed_in = st.user.get("is_logged_in")
    if signed_in and is_allowed(st.user, secret_section("covdash").get("allowed_users")):
        return True
    st.title("Sign in to covdash")
    if signed_in:
        st.error(
            "Your account is not on this server's list. "
            "Ask whoever runs it to add your email address to `allowed_users`."
        )
        st.button("Sign out", on_click=st.logout)
    else:
        st.write("This server holds patient data, so it is open only to the people on its list.")
        st.button("Sign in", type="primary", icon=":material/login:", on_click=st.login)
    return False
