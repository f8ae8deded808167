"""Addresses that change when their content does, so that a browser may keep the content for good.

A static file's address holds one digest of its whole top folder: /static/DIGEST/js/site.js. So whatever a file finds by
a relative address (a module's imports, the editor's modes) has a digest too, and no file needs rewriting or collecting.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse

FOR_GOOD = "public, max-age=31536000, immutable"
DIGEST_LENGTH = 12
_HASHED = re.compile(rf"([0-9a-f]{{{DIGEST_LENGTH}}})/(.+)")


class HashedFolders(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        # Under DEBUG files are edited while the site runs.
        if settings.DEBUG or not name:
            return super().url(name)
        return super().url(f"{digest_for(name)}/{name}")


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]


def digest_for(name: str) -> str:
    """Of the top folder of a static file that exists."""
    return _folder_digest(name.partition("/")[0])


@cache
def _folder_digest(folder: str) -> str:
    """Worked out at first use, so the editor's 12 MB are read only on a site where somebody opens it."""
    digest = hashlib.sha256()
    for root in map(Path, finders.find(folder, find_all=True)):
        for file in sorted(filter(Path.is_file, [root, *root.rglob("*")])):
            digest.update(f"{file.relative_to(root)} {digest_of(file.read_bytes())}\n".encode())
    return digest.hexdigest()[:DIGEST_LENGTH]


def split_address(path: str) -> tuple[str, str]:
    """The digest in a static file's address, which may be empty, and the file's name."""
    rest = path.removeprefix(settings.STATIC_URL)
    hashed = _HASHED.fullmatch(rest)
    return (hashed[1], hashed[2]) if hashed else ("", rest)


def kept_by_digest(view: Callable[..., Any]) -> Callable[..., HttpResponse]:
    """For a file that is the same for everybody: it is kept for good if `?v=` names its content."""

    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response: HttpResponse = view(request, **arguments)
        if response.status_code == 200 and request.GET.get("v") == digest_of(response.content):
            response["Cache-Control"] = FOR_GOOD
        return response

    return answer
