"""Signing in through an OpenID provider that the test runs, and the way out to GitHub, which is never followed."""

import json
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.waiting import eventually, free_port


class Provider(BaseHTTPRequestHandler):
    """Takes everyone for Grace."""

    def do_GET(self):
        here, asked = f"http://127.0.0.1:{self.server.server_port}", urlsplit(self.path)
        if asked.path == "/authorize":
            query = {name: values[0] for name, values in parse_qs(asked.query).items()}
            back = f"{query['redirect_uri']}?{urlencode({'code': 'granted', 'state': query['state']})}"
            self.answer({}, 302, Location=back)
        elif asked.path == "/userinfo":
            self.answer({"sub": "42", "preferred_username": "grace"})
        elif self.requestline.split()[1] != "/.well-known/openid-configuration" or self.server.is_down:
            self.answer({}, 503)
        else:
            routes = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
            self.answer({"issuer": here, **{f"{name}_endpoint": f"{here}/{path}" for name, path in routes.items()}})

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        granted = form["code"] == ["granted"] and "code_verifier" in form
        self.answer({"access_token": "token", "token_type": "Bearer"}, 200 if granted else 400)

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.is_down = False
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def address(launch, provider):
    port = free_port()
    site = launch(
        *("site", "--port", port),
        RINGSIDE_OIDC_URL=f"http://127.0.0.1:{provider.server_port}/",
        RINGSIDE_MAIL_URL=f"smtp://127.0.0.1:{free_port()}",
        RINGSIDE_OIDC_NAME="Campus",
        RINGSIDE_OIDC_CLIENT_ID="ringside",
        RINGSIDE_OIDC_SECRET="secret",
        RINGSIDE_GITHUB_CLIENT_ID="github-client",
        NO_PROXY="127.0.0.1",
    )
    eventually(lambda: answers(f"http://127.0.0.1:{port}/"))
    yield f"http://127.0.0.1:{port}"
    assert site.stop(signal.SIGTERM) == 0  # As the reference promises of `ringside site`.


def answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_the_configured_providers_sign_people_in(address, page):
    page.goto(f"{address}/bots/")
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    github = page.request.post(
        f"{address}/accounts/github/login/", form={"csrfmiddlewaretoken": token}, max_redirects=0
    )
    assert github.headers["location"].startswith("https://github.com/login/oauth/authorize?client_id=github-client")

    page.get_by_role("button", name="Continue with Campus").click()

    expect(page.locator("h1")).to_have_text("My bots")
    expect(page.locator(".menu summary")).to_have_text("grace")


def test_a_provider_or_a_mail_server_that_is_down_gets_a_page_that_says_so(address, provider):
    provider.is_down = True
    with httpx.Client(base_url=address, trust_env=False) as visitor:
        visitor.get("/accounts/login/")
        form = {"csrfmiddlewaretoken": visitor.cookies["csrftoken"], "email": "grace@example.org"}

        sign_in = visitor.post("/accounts/oidc/sso/login/", data=form)
        reset = visitor.post("/accounts/password/reset/", data=form)

    assert (sign_in.status_code, reset.status_code) == (503, 503)
    assert "The sign-in provider is out of reach" in sign_in.text
    assert "mail server did not take the message" in reset.text
