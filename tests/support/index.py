"""An index of Python packages on loopback, with packages that are made on the spot."""

import base64
import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from packaging.utils import canonicalize_name

from games.runtimes import index as configured
from games.runtimes import store
from games.runtimes.pins import Distribution, Pin
from orchestrator.packages import requirements
from tests.workers.arena import tar_of, zip_of

# It makes a wheel of src/, after running the archive's own hook.py.
BACKEND = """
import os, runpy, zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    runpy.run_path("hook.py")
    name = open("wheel-name").read()
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for inside, _, files in os.walk("src"):
            for file in files:
                wheel.write(os.path.join(inside, file), os.path.relpath(os.path.join(inside, file), "src"))
    return name
"""


def wheel_files(name, version, files=None, needs=(), more=""):
    """Unless `files` are given, its one module has a VERSION."""
    stem = name.replace("-", "_")
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{more}"
    contents = {
        **(files or {f"{stem}.py": f"VERSION = {version!r}\n"}),
        f"{stem}-{version}.dist-info/METADATA": about + "".join(f"Requires-Dist: {each}\n" for each in needs),
        f"{stem}-{version}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{stem}-{version}.dist-info/RECORD": "",
    }
    return contents | {f"{stem}-{version}.dist-info/RECORD": "".join(f"{path},,\n" for path in contents)}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        kind, _, name = self.path.strip("/").partition("/")
        login = base64.b64encode(f"site:{server.password}".encode()).decode()
        if server.password and self.headers.get("Authorization") != f"Basic {login}":
            return self.answer(401)
        if server.is_down:
            return self.answer(503)
        if kind == "files":
            server.answering.wait(60)
            return self.answer(200, server.files[name]) if name in server.files else self.answer(404)
        if name not in server.pages:
            return self.answer(404)
        if server.speaks_json:
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": server.pages[name]}
            return self.answer(200, json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json")
        links = [f'<a href="{each["url"]}">{each["filename"]}</a>' for each in server.pages[name]]
        return self.answer(200, "".join(links).encode(), "text/html")

    def answer(self, status, content=b"", kind="application/octet-stream"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class IndexServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/simple"
        self.files = {}
        self.pages = {}
        self.requests = []
        self.is_down = False
        self.password = ""
        self.speaks_json = True
        """Otherwise it serves plain HTML, with no sizes or checksums."""
        self.answering = threading.Event()
        self.answering.set()

    def handle_error(self, *_):
        """Tests kill clients."""

    @property
    def downloads(self):
        return [path.removeprefix("/files/") for path in self.requests if path.startswith("/files/")]

    def add(self, name, version, file, content, python="", yanked=False):
        digest = hashlib.sha256(content).hexdigest()
        self.files[file] = content
        listed = {"filename": file, "url": f"../../files/{file}", "hashes": {"sha256": digest}, "size": len(content)}
        self.pages.setdefault(canonicalize_name(name), []).append(
            listed | {"requires-python": python, "yanked": yanked}
        )
        return Distribution(canonicalize_name(name), version, file, len(content), digest)

    def wheel(self, name, version, files=None, needs=(), tag="py3-none-any", more="", **listing):
        content = zip_of(wheel_files(name, version, files, needs, more))
        return self.add(name, version, f"{name.replace('-', '_')}-{version}-{tag}.whl", content, **listing)

    def source_archive(self, name, version, hook="", files=None, needs=()):
        """It is built by a backend that must be fetched too."""
        if "backend" not in self.pages:
            self.wheel("backend", "1.0", {"backend.py": BACKEND})
        contents = {
            "pyproject.toml": '[build-system]\nrequires = ["backend"]\nbuild-backend = "backend"\n',
            "wheel-name": f"{name}-{version}-py3-none-any.whl",
            "hook.py": hook,
            **{f"src/{path}": text for path, text in wheel_files(name, version, files, needs).items()},
        }
        archive = tar_of({f"{name}-{version}/{path}": text for path, text in contents.items()}, "gz")
        return self.add(name, version, f"{name}-{version}.tar.gz", archive)

    def runtime(self, name="dice", version="1.0"):
        """Of one wheel of the same name."""
        return Pin(name, f"{name} {version}", distributions=(self.wheel(name, version),))


@pytest.fixture
def index(monkeypatch, tmp_path):
    """Packages come from it, and runtimes go into a folder of the test's own."""
    with IndexServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(configured.INDEX_VARIABLE, server.address)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv(store.FOLDER_VARIABLE, str(tmp_path / "runtimes"))
        requirements._files_of.cache_clear()
        yield server
        server.answering.set()
        server.shutdown()
