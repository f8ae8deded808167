"""How a match's writes join a bot's learning data. The site and `ringside play` both follow these rules."""

from collections.abc import Collection, Mapping
from typing import TypeVar

File = TypeVar("File")

MB = 1024 * 1024


def lay_over(files: Mapping[str, File], writes: Mapping[str, File]) -> dict[str, File]:
    """A path cannot be both a file and a folder: whichever was written later stays."""
    new_folders = {folder for path in writes for folder in _folders(path)}
    kept = {}
    for path, file in files.items():
        under_a_new_file = any(folder in writes for folder in _folders(path))
        if path not in new_folders and not under_a_new_file:
            kept[path] = file
    return {**kept, **writes}


def _folders(path: str) -> list[str]:
    return [path[:index] for index, character in enumerate(path) if character == "/"]


def quota_problem(sizes: Collection[int], max_files: int, max_mb: int) -> str:
    """Why files of these sizes cannot be a bot's learning data, or nothing."""
    if len(sizes) > max_files:
        overrun = f"would have {len(sizes):,} files, and the limit is {max_files:,}"
    elif sum(sizes) > max_mb * MB:
        overrun = f"would be {sum(sizes):,} bytes, and the limit is {max_mb} MB"
    else:
        return ""
    return f"Nothing from this match was kept: the learning data {overrun}."
