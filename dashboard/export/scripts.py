"""Copies of modules and replays as plain scripts, which is all that a page opened from disk can load."""

import base64
import json
from collections.abc import Mapping
from importlib.resources import files

LOADER = "loader.js"


def loader() -> tuple[str, bytes]:
    return LOADER, files(__package__).joinpath(LOADER).read_bytes()


def of_modules(sources: Mapping[str, bytes]) -> tuple[str, bytes]:
    return "modules.js", _script({name: source.decode(errors="replace") for name, source in sources.items()})


def of_file(name: str, content: bytes) -> tuple[str, bytes]:
    return f"{name}.js", _script(f"data:;base64,{base64.b64encode(content).decode()}")


def _script(content: object) -> bytes:
    return f"document.currentScript.content = {json.dumps(content)};\n".encode()
