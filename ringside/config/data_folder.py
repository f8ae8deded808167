"""The one folder that holds a site's database, files and generated secrets."""

import contextlib
import hashlib
import os
import re
import secrets
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

from games.errors import InputError

FORMAT = 1
"""Of the folder's layout. A release that changes the layout raises this, and converts older folders in `create`."""


def locate() -> Path:
    named = os.environ.get("RINGSIDE_DATA")
    return Path(named).expanduser().resolve() if named else platformdirs.user_data_path("ringside")


def create(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot use {folder} as the data folder: {error.strerror}. Name another with --data."
        ) from error
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to the data folder {folder}. Name another with --data.")
    _check_format(folder / "ringside-format")
    return folder


def _check_format(marker: Path) -> None:
    try:
        found = _kept(marker, lambda: f"{FORMAT}\n")
    except OSError as error:
        raise InputError(f"Cannot use {marker.parent} as the data folder: {error.strerror}.") from error
    if not re.fullmatch(r"[0-9]{1,9}", found):
        raise InputError(f"{marker} should hold the number of the data folder's format, such as {FORMAT}.")
    if int(found) > FORMAT:
        raise InputError(
            f"The data folder {marker.parent} comes from a newer Ringside (format {found}; this one reads up to "
            f"{FORMAT}). Upgrade this one, or name another folder with --data."
        )


def redis_socket(folder: Path) -> Path:
    """Where the private Redis listens. A socket's path must be short, and this one must also fit in a URL."""
    if re.fullmatch(r"[A-Za-z0-9_./-]{1,85}", str(folder)):
        return folder / "redis.sock"
    return Path(f"/tmp/ringside-{os.getuid()}-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}/redis.sock")


def redis_password(folder: Path, create: bool = False) -> str:
    """The private Redis has none until it is first opened to other machines."""
    path = folder / "redis-password"
    return secret(path) if create or path.exists() else ""


def redis_url(folder: Path) -> str:
    password = redis_password(folder)
    return f"unix://{f':{password}@' if password else ''}{redis_socket(folder)}"


def secret(path: Path) -> str:
    """Return the secret kept in this file, generating it on first use."""
    return _kept(path, lambda: secrets.token_urlsafe(48))


def _kept(path: Path, first_value: Callable[[], str]) -> str:
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(first_value())
            draft.flush()
            os.fsync(draft.fileno())
            # Linking fails if another process got there first, so all of them read the same whole value.
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text(errors="replace").strip()
