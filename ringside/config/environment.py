"""Settings read from environment variables, with errors that name the variable."""

import os
import zoneinfo
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from games.errors import InputError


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


def number(name: str, default: int, least: int = 0) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def address(name: str, *schemes: str) -> str:
    """A URL. It may hold a password, so no message repeats it."""
    value = text(name)
    try:
        parts = urlsplit(value)
        _ = parts.port
    except ValueError:
        raise InputError(f"{name} is not a valid address. In a password, write / ? # as %2F %3F %23.") from None
    if value and not (parts.scheme in schemes and "://" in value):
        raise InputError(f"{name} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}")
    return value


def time_zone(name: str) -> str:
    if not (value := text(name)):
        return "UTC"
    for zone in zoneinfo.available_timezones():
        if zone.lower() == value.lower():
            return zone
    raise InputError(f"{name} must be a time zone such as Europe/Paris, not {value!r}.")


def log_level(name: str) -> str:
    value = text(name, "warning")
    if value.lower() not in ("debug", "info", "warning", "error"):
        raise InputError(f"{name} must be debug, info, warning or error, not {value!r}.")
    return value.upper()


def require_extra(name: str, module: str, extra: str) -> None:
    if not find_spec(module):
        raise InputError(f"{name} needs Ringside's `{extra}` extra. In a checkout: pip install '.[{extra}]'")
