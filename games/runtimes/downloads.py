"""Downloading one pinned file, from conda-forge or from the index of Python packages."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from games.runtimes import conda
from games.runtimes.index import Index, IndexFailure, Listed, configured_index
from games.runtimes.pins import Distribution, Package
from games.runtimes.unpacking import TooLarge

SECONDS = 3600


def download(wanted: Package | Distribution, target: Path, on_bytes: Callable[[int], None] | None = None) -> None:
    """The pin's checksum is what counts, whatever the index says. Raises IndexFailure."""
    if isinstance(wanted, Package):
        try:
            index = Index((conda.channel_address(),))
        except conda.FetchFailed as failure:
            raise IndexFailure(f"conda-forge cannot be reached: {failure}.") from None
        listed = Listed(wanted.file, url=f"{index.addresses[0]}/{wanted.subdir}/{wanted.file}")
    else:
        index = configured_index()
        by_name = {each.file: each for each in index.files_of(wanted.name)}
        if wanted.file not in by_name:
            raise IndexFailure(f"The package index does not list {wanted.file}.")
        listed = by_name[wanted.file]
    try:
        index.download(replace(listed, sha256=wanted.sha256), target, wanted.size, SECONDS, on_bytes)
    except TooLarge:
        raise IndexFailure(f"The package index has a {wanted.file} that is larger than the pinned one.") from None
