"""Whom the command line and the queue's clients trust, and which proxy they use."""

import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from kombu.exceptions import OperationalError

from games.errors import HostFailure
from orchestrator.coordinator import celery_sender
from ringside.remote.client import Site
from tests.support.servers import serving
from tests.support.waiting import eventually, free_port
from workers.service.celery_app import make_app

pytestmark = pytest.mark.integration


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """For localhost, with its key in the same file. Nobody trusts it."""
    for name in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{name}_proxy", raising=False)
        monkeypatch.delenv(f"{name.upper()}_PROXY", raising=False)
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    request += " -addext subjectAltName=DNS:localhost -keyout - -out -"
    (tmp_path / "own.pem").write_bytes(subprocess.run(request.split(), check=True, capture_output=True).stdout)
    return tmp_path / "own.pem"


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.path).encode())


@pytest.fixture
def echo():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        yield server


def asked_for(server, address):
    """The path that reached the server."""
    threading.Thread(target=server.handle_request, daemon=True).start()
    return Site(address, "").call("POST", "bots").json()


def test_submit_trusts_what_the_system_trusts(certificate, echo, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    echo.socket = context.wrap_socket(echo.socket, server_side=True)
    address = f"https://localhost:{echo.server_port}"
    with pytest.raises(HostFailure, match="CERTIFICATE_VERIFY_FAILED"):
        asked_for(echo, address)

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))

    assert asked_for(echo, address) == "/api/v1/bots"


def test_submit_uses_an_http_proxy_and_goes_around_a_socks_one(certificate, echo, monkeypatch):
    here = f"127.0.0.1:{echo.server_port}"
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{free_port()}")
    assert asked_for(echo, f"http://{here}") == "/api/v1/bots"

    monkeypatch.setenv("HTTP_PROXY", here)
    assert asked_for(echo, f"http://{here}") == f"http://{here}/api/v1/bots"

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert asked_for(echo, f"http://{here}") == "/api/v1/bots"


def refusal_of(broker):
    """Why a worker does not connect, or nothing."""
    with make_app(broker, None, None) as app, app.connection_for_read() as connection:
        try:
            connection.ensure_connection(max_retries=0)
        except OperationalError as error:
            return str(error)
    return ""


def test_a_queue_with_a_wrong_certificate_is_refused(certificate, monkeypatch, settings):
    port = str(free_port())
    options = ["--port", "0", "--bind", "127.0.0.1", "--save", "", "--tls-port", port, "--tls-auth-clients", "no"]
    settings.BROKER_URL = broker = f"rediss://localhost:{port}"
    with serving(["redis-server", *options, "--tls-cert-file", certificate, "--tls-key-file", certificate]):
        eventually(lambda: not refusal_of(f"{broker}?ssl_cert_reqs=none"))

        assert "CERTIFICATE_VERIFY_FAILED" in refusal_of(broker)
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            celery_sender()("task", "match", "queue", 0)

        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert refusal_of(broker) == ""
        assert "mismatch" in refusal_of(f"rediss://127.0.0.1:{port}")
