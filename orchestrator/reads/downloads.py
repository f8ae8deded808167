"""A file for someone to save."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Download:
    filename: str
    content: bytes


def zipped(folder: str, files: Mapping[str, bytes]) -> Download:
    """A zip, since every desktop opens one, that unpacks into one folder."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in sorted(files.items()):
            member = zipfile.ZipInfo(f"{folder}/{path}")
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return Download(f"{folder}.zip", packed.getvalue())
