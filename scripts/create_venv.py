"""Creates .venv from requirements.lock, with nothing but Python.

pip fetches uv, and uv installs the rest, several times faster. pip does it all where uv cannot.
"""

import os
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

VENV = Path(".venv")
PYTHON = str(VENV / "bin/python")
PROJECT = ["--quiet", "--requirement", "requirements.lock", "--editable", "."]


def succeeds(*command: str, **options: object) -> bool:
    return subprocess.run(command, **options).returncode == 0


def find_pip() -> list[str]:
    quietly = {"capture_output": True}
    if succeeds(PYTHON, "-m", "pip", "--version", **quietly) or succeeds(PYTHON, "-m", "ensurepip", **quietly):
        return [PYTHON, "-m", "pip"]
    # Debian and Ubuntu ship Python without ensurepip.
    if succeeds(sys.executable, "-m", "pip", "--python", PYTHON, "--version", **quietly):
        return [sys.executable, "-m", "pip", "--python", PYTHON]
    print("This Python has no pip: fetching it.")
    try:
        urllib.request.urlretrieve("https://bootstrap.pypa.io/pip/pip.pyz", VENV / "pip.pyz")
    except OSError as error:
        sys.exit(f"Could not fetch pip ({error}). On Debian or Ubuntu: sudo apt install python3-venv")
    return [PYTHON, str(VENV / "pip.pyz")]


def uv_environment(pip: list[str]) -> dict[str, str]:
    """uv does not read pip's configuration, and must not go around a mirror named there."""
    configured = subprocess.run([*pip, "config", "get", "global.index-url"], capture_output=True, text=True).stdout
    index = os.environ.get("PIP_INDEX_URL") or configured.strip()
    return ({"UV_INDEX_URL": index} if index else {}) | dict(os.environ)


def main() -> None:
    if not Path(PYTHON).exists():
        venv.create(VENV, symlinks=True, clear=True)
    pip = find_pip()
    install = [*pip, "install", "--disable-pip-version-check"]
    uv = [str(VENV / "bin/uv"), "pip", "install", "--python", PYTHON]
    print("Installing Ringside's dependencies into .venv", flush=True)
    if succeeds(*install, "--quiet", "--only-binary=:all:", "uv") and succeeds(*uv, *PROJECT, env=uv_environment(pip)):
        return
    if not succeeds(*install, *PROJECT):
        sys.exit("The dependencies could not be installed. pip's messages are above.")


if __name__ == "__main__":
    main()
