"""Source jobs: a worker unpacks some uploads, and answers with something that it has computed from their files.

    POST source-jobs/<id>/claim                    -> SourceOrder
    POST source-attempts/<id>/renew
    POST source-attempts/<id>/report  SourceReport    in a parcel
    POST source-attempts/<id>/fail    Failure

A job's purpose says what is computed. Each purpose is a feature of its own, so a worker is offered only those that it
knows. To add one, name it in SOURCE_PURPOSES, and give it a function in source_jobs.py on each side.
"""

import posixpath
from typing import Any

from pydantic import Field

from workers.contract import MB, Digest, Limits, Message

FILES = "files"
"""The purpose that the editor uses: one upload's files, as `SourceFiles`."""
MAX_TEXT_BYTES = MB // 2
"""A larger file is carried along, and cannot be edited."""
MAX_TOTAL_TEXT_BYTES = 8 * MB


class SourceRef(Message):
    key: str
    """Names it in the answer."""
    digest: Digest | None
    """None if the site's store has lost it."""
    filename: str
    limits: Limits


class SourceOrder(Message):
    attempt: str
    lease_seconds: float
    purpose: str
    sources: list[SourceRef]
    settings: dict[str, Any] = {}
    """The purpose's own."""


class SourceReport(Message):
    answer: dict[str, Any]
    """In the purpose's own form."""


class SourceFile(Message):
    path: str = Field(min_length=1, max_length=1000)
    digest: Digest
    """Of a file in the parcel."""


class SourceFiles(Message):
    folder: str = Field("", max_length=1000)
    """The folder that wrapped them all, if there was one. A bot may import it by name."""
    files: list[SourceFile] = []
    error: str = ""
    """Why the upload cannot be unpacked."""


def text_of(content: bytes) -> str | None:
    """None unless it is text of a size to edit. Encoding the result as UTF-8 gives the same bytes."""
    if len(content) > MAX_TEXT_BYTES or b"\0" in content:
        return None
    try:
        return content.decode()
    except UnicodeDecodeError:
        return None


def is_plain_path(path: str) -> bool:
    """It stays inside its folder, and is spelt in the one way that it can be."""
    return posixpath.normpath(f"/{path}") == f"/{path}" and path[:1] not in ("", "/") and "\0" not in path
