"""Settings read from environment variables, with errors that name the variable."""

import os
from pathlib import Path

from games.interface import InputError


def text(name: str, default: str = "") -> str:
    """The value of NAME, or else the contents of the file that NAME_FILE names, as containers pass secrets."""
    if value := os.environ.get(name, "").strip():
        return value
    if path := os.environ.get(f"{name}_FILE"):
        try:
            return Path(path).read_text().strip()
        except OSError as error:
            raise InputError(f"{name}_FILE names {path}, which cannot be read: {error.strerror}.") from error
    return default


def flag(name: str, default: bool = False) -> bool:
    value = text(name).lower()
    if value in ("1", "true", "yes", "on"):
        return True
    if value in ("0", "false", "no", "off"):
        return False
    if value:
        raise InputError(f"{name} must be true or false, not {value!r}.")
    return default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()
