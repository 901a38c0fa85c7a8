"""A mock OpenID Connect provider on loopback, whose sign-in page takes any email address."""

import json
import threading
import time
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT = "covdash"


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, url = self.server.issuer, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/.well-known/openid-configuration":
            endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            self.answer({"issuer": issuer} | {name: f"{issuer}/{path}" for name, path in endpoints.items()})
        elif url.path == "/keys":
            self.answer({"keys": [self.server.key.as_dict(private=False)]})
        elif "email" in query:
            code = json.dumps({"email": query["email"], "nonce": query["nonce"]})
            self.send_response(302)
            self.send_header(
                "Location", f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
            )
            self.end_headers()
        else:
            kept = "".join(f'<input type="hidden" name="{k}" value="{escape(v)}">' for k, v in query.items())
            self.answer(
                f'<form>{kept}<input name="email" aria-label="Email"><button>Continue</button></form>'
            )

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        claims, now = json.loads(form["code"]), int(time.time())
        claims |= {"iss": self.server.issuer, "aud": CLIENT, "iat": now, "exp": now + 600}
        claims |= {"sub": f"id of {claims['email']}", "email_verified": True}
        token = jwt.encode({"alg": "RS256", "kid": "mock"}, claims, self.server.key)
        self.answer({"access_token": "mock", "token_type": "Bearer", "id_token": token})

    def answer(self, content):
        is_page = isinstance(content, str)
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.end_headers()
        self.wfile.write((content if is_page else json.dumps(content)).encode())

    def log_message(self, *ignored):
        pass


@contextmanager
def identity_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.issuer = f"http://127.0.0.1:{server.server_port}"
        server.key = RSAKey.generate_key(2048, {"kid": "mock"})
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.issuer
        finally:
            server.shutdown()
