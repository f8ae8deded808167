"""A file for someone to save."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass

from games.errors import InputError
from orchestrator.infra import storage


class LostFile(InputError):
    """The viewer may have this file, but the store has lost it."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} is missing from this site’s storage, or is damaged. An administrator can restore it from a backup."
        )


@dataclass(frozen=True)
class Download:
    filename: str
    content: bytes


def stored_file(digest: str, what: str) -> bytes:
    """`what` starts the sentence that says that it is lost."""
    content = storage.load_intact_blob(digest)
    if content is None:
        raise LostFile(what)
    return content


def zipped(folder: str, files: Mapping[str, bytes]) -> Download:
    """A zip, since every desktop opens one, that unpacks into one folder."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in sorted(files.items()):
            member = zipfile.ZipInfo(f"{folder}/{path}")
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return Download(f"{folder}.zip", packed.getvalue())
