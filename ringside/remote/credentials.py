"""Which site to talk to, and the token for it. A token is only ever sent to the site that it was given for."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import urlsplit

import platformdirs

from games.errors import InputError
from ringside.config import environment

LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass
class Logins:
    current: str = ""
    tokens: dict[str, str] = field(default_factory=dict)
    """By site."""


def file() -> Path:
    return platformdirs.user_config_path("ringside") / "logins.json"


def load() -> Logins:
    try:
        return Logins(**json.loads(file().read_bytes()))
    except FileNotFoundError:
        return Logins()
    except OSError as error:
        raise InputError(f"{file()} cannot be read: {error.strerror}.") from None
    except (ValueError, TypeError):
        raise InputError(f"{file()} is damaged. Delete it, and run `ringside login` again.") from None


def save(logins: Logins) -> None:
    try:
        file().parent.mkdir(parents=True, exist_ok=True)
        # A temporary file is made readable by its owner alone.
        with NamedTemporaryFile("w", dir=file().parent, delete=False) as fresh:
            json.dump(vars(logins), fresh, indent=2)
        os.replace(fresh.name, file())
    except OSError as error:
        raise InputError(f"The token cannot be saved in {file()}: {error.strerror}.") from None


def site_address(typed: str | None) -> str:
    """The site named, from the address of any of its pages; or else the one last logged in to."""
    typed = (typed or "").strip() or load().current
    if not typed:
        raise InputError("Which site? Run `ringside login ADDRESS` first, or give --site or RINGSIDE_SITE.")
    try:
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        scheme = parts.scheme or ("http" if parts.hostname in LOOPBACK else "https")
        usable = scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        usable = False
    if not usable or not typed.isprintable() or " " in typed:
        raise InputError(f"{typed!r} is not a site's address. It should look like https://bots.example.org.")
    return f"{scheme}://{parts.netloc.lower()}"


def token_for(site: str) -> str:
    named = environment.text("RINGSIDE_SITE")
    given = environment.text("RINGSIDE_TOKEN") if not named or site_address(named) == site else ""
    return checked(given or load().tokens.get(site, ""))


def checked(token: str) -> str:
    token = token.strip().lstrip("\ufeff")
    if not (token.isascii() and token.isprintable()):
        raise InputError("That is not a token: it holds characters that none has. Copy it again.")
    return token
