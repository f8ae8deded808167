"""A conda channel on loopback, with packages that are made on the spot."""

import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from games.runtimes import conda, store
from games.runtimes.pins import Package, Pin, this_platform

PLACEHOLDER = "/opt/anaconda1anaconda2anaconda3"


class Channel(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.answering.wait(60)
        content = self.server.files.get(self.path)
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


class ChannelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Channel)
        self.files = {}
        self.requests = []
        self.answering = threading.Event()
        self.answering.set()

    def handle_error(self, *_):
        """Tests kill clients."""

    def publish(self, name, version, programs):
        """A runtime of one package, whose `programs` are scripts in bin/ that only their owner may read."""
        about = {"name": name, "version": version, "build": "0", "build_number": 0, "subdir": this_platform()}
        scripts = {f"bin/{program}": f"#!/bin/sh\n{text}\n" for program, text in programs.items()}
        patched = {"path_type": "hardlink", "prefix_placeholder": PLACEHOLDER, "file_mode": "text"}
        paths = {"paths_version": 1, "paths": [{"_path": path, **patched} for path in scripts]}
        files = {"info/index.json": json.dumps(about), "info/paths.json": json.dumps(paths), **scripts}
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(path)
                member.size = len(text)
                member.mode = 0o700
                archive.addfile(member, io.BytesIO(text.encode()))
        content = packed.getvalue()
        self.files[f"/{this_platform()}/{name}-{version}-0.tar.bz2"] = content
        digest = hashlib.sha256(content).hexdigest()
        package = Package(name, version, "0", this_platform(), "tar.bz2", len(content), digest)
        return Pin(name, f"{name} {version}", (package,))


@pytest.fixture
def channel(monkeypatch, tmp_path):
    """Runtimes come from it, and go into a folder of the test's own."""
    with ChannelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(conda.CHANNEL_VARIABLE, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv(store.FOLDER_VARIABLE, str(tmp_path / "runtimes"))
        yield server
        server.answering.set()
        server.shutdown()
