"""A mail server and a webhook's receiver, on loopback. Each keeps what it is sent, and answers as the test says."""

import email.policy
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

import pytest


class Smtp(StreamRequestHandler):
    def handle(self):
        self.say(220)
        for line in self.rfile:
            verb = line[:4].upper()
            if verb == b"DATA":
                self.say(354)
                content = b"".join(part.removeprefix(b".") for part in iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(email.message_from_bytes(content, policy=email.policy.default))
            refusing = verb == b"RCPT" and self.server.answers
            self.say(self.server.answers.pop(0) if refusing else 221 if verb == b"QUIT" else 250)

    def say(self, code):
        self.wfile.write(b"%d so\r\n" % code)


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        self.server.answering.wait(60)
        self.send_response(self.server.answers.pop(0) if self.server.answers else 204)
        self.send_header("Retry-After", "120")
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler):
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.received = []
        server.answers = []
        server.answering = threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()


@pytest.fixture
def mail_server(settings):
    with serving(Smtp) as server:
        settings.MAIL_CONFIGURED = True
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        yield server


@pytest.fixture
def receiver():
    with serving(Hook) as server:
        server.url = "http://{}:{}/hook-secret".format(*server.server_address)
        yield server
