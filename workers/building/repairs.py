"""Repairs to an upload's files. Each says what it did in `repairs`, which the author sees."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from games.errors import InputError
from games.plurals import listed
from games.text import BYTE_ORDER_MARKS, decode_text
from workers.building.archives import environment_of, environments_in, folders_of
from workers.building.languages import Language

SETTINGS = "bot.toml"
RESERVED = ("read", "write")
INCLUDE = r'#[ \t]*include[ \t]*"([^"\n]{1,240})"'
PAPERWORK = re.compile(r"(?i)(readme|licen[cs]e|copying|\.git)[^/]*$|[^/]*\.(md|pdf|docx?)$")
BUNDLED = re.compile(r"(?:^|/)(?:vendor|node_modules|site-packages)/")
"""Where tools put the code of dependencies."""
_NAMES_ITS_ENCODING = re.compile(rb"(?:.*\n)?[ \t]*#.*coding[:=] *(?!utf-?8)\w", re.I)
# UTF-16 without its mark is a source file that its author must save again, not a binary to pass on.
_WIDE_TEXT = re.compile(rb"\0?(?:[^\0]\0){3}")


def extension_of(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


@dataclass(frozen=True)
class Unwrapping:
    files: dict[str, bytes]
    folder: str
    """The wrapper, with its slash. It is empty if there was none."""
    outside: list[str]

    def repairs(self, kept: str) -> list[str]:
        """`kept` is the folder that the files were put back in."""
        opened = self.folder[: len(self.folder) - len(kept)] if self.folder.endswith(kept) else self.folder
        left_out = f", leaving out {listed(self.outside)}" if self.outside else ""
        repairs = [f"Unwrapped the folder {opened}{left_out}."] if opened else []
        if not self.folder.endswith(kept):
            repairs.append(f"Put the files in a folder, {kept}, since they import each other as a package.")
        return repairs


def unwrapped(files: dict[str, bytes]) -> Unwrapping:
    wrapper = ""
    outside: list[str] = []
    while True:
        tops = {"".join(path.partition("/")[:2]) for path in files if not PAPERWORK.match(path)}
        if len(tops) != 1 or not (top := tops.pop()).endswith("/"):
            break
        outside += [path for path in files if not path.startswith(top)]
        files = {path.removeprefix(top): data for path, data in files.items() if path.startswith(top)}
        wrapper += top
    return Unwrapping(files, wrapper, outside)


def without_environments(files: dict[str, bytes], repairs: list[str]) -> dict[str, bytes]:
    """Python's virtual environments go, unless the bot reaches into one for its packages."""
    environments = environments_in(files)
    if not environments:
        return files
    own = {path: data for path, data in files.items() if not environment_of(path, environments)}
    names = [posixpath.basename(folder) for folder in environments]
    signs = [b"site-packages", *(f"{name}/".encode() if name else b"bin/" for name in names)]
    if any(sign in data for path, data in own.items() if not PAPERWORK.match(path) for sign in signs):
        return files
    repairs.append(f"Dropped {listed(sorted({environment_of(path, environments) or '' for path in files} - {''}))}.")
    return own


def drop_txt(files: dict[str, bytes], languages: Mapping[str, Language], repairs: list[str]) -> None:
    """Notepad saves MyBot.py as MyBot.py.txt, and Windows hides the difference. Beside a real bot, it is data."""
    extensions = {each for language in languages.values() for each in language.extensions}
    if any(extension_of(path) in extensions or path.lower() in (SETTINGS, "mybot", "main") for path in files):
        return
    taken = folders_of(files)
    renamed = [
        path
        for path in sorted(files)
        if extension_of(path) == "txt" and extension_of(path[:-4]) in extensions and path[:-4] not in taken
    ]
    for path in renamed:
        files[path[:-4]] = files.pop(path)
    if renamed:
        repairs.append(f"Took .txt off the end of {listed(renamed)}.")


def clean_text(files: dict[str, bytes], languages: Mapping[str, Language], repairs: list[str]) -> None:
    """Sources and scripts become UTF-8 with LF line ends. Data files and binaries stay as they are."""
    extensions = {each for language in languages.values() for each in language.extensions + language.other_extensions}
    changed = []
    for path, data in files.items():
        is_script = not extension_of(path) and data.removeprefix(b"\xef\xbb\xbf").startswith(b"#!")
        if not (extension_of(path) in extensions or is_script or path.lower() == SETTINGS):
            continue
        try:
            clean = _cleaned(path, data)
        except InputError:
            if BUNDLED.search(path):
                continue  # A library's test data is not its user's to save again.
            raise
        if clean != data:
            files[path] = clean
            changed.append(path)
    if changed:
        repairs.append(f"Converted to UTF-8 with Unix line ends: {listed(sorted(changed))}.")


def _cleaned(path: str, data: bytes) -> bytes:
    """Raises InputError for text that cannot be read."""
    if data.startswith(b"PK\x03\x04"):
        return data
    if not data.startswith(BYTE_ORDER_MARKS):
        if b"\0" in data and not _WIDE_TEXT.match(data):
            return data  # A binary, or a script that carries one.
        if _NAMES_ITS_ENCODING.match(data):
            return data.replace(b"\r\n", b"\n")  # Only its line ends are ours to fix.
    text = decode_text(data, path).rstrip("\x1a")
    return data if "\0" in text else text.encode()


def without_reserved(files: Mapping[str, bytes], repairs: list[str]) -> dict[str, bytes]:
    tops = {path.split("/")[0] for path in files}
    if taken := [f"{name}/" for name in RESERVED if name in tops]:
        repairs.append(f"Left out {listed(taken)}: Ringside provides read/ and write/.")
    return {path: data for path, data in files.items() if path.split("/")[0] not in RESERVED}


def lower_extensions(files: dict[str, bytes], entry: str, language: Language, repairs: list[str]) -> str:
    """Compilers judge a file by its extension, and heed its case. Returns the entry's new name."""
    renamed = {}
    taken = files.keys() | folders_of(files)
    for path in sorted(files):
        proper = f"{posixpath.splitext(path)[0]}.{extension_of(path)}"
        if extension_of(path) in language.extensions and proper not in taken and proper not in files:
            files[proper] = files.pop(path)
            renamed[path] = proper
    if renamed:
        repairs.append(f"Put extensions in lower case: {listed(list(renamed))}.")
    return renamed.get(entry, entry)


def match_includes(files: dict[str, bytes], language: Language, repairs: list[str]) -> None:
    """Windows and macOS find Board.h by the name board.h, and Windows takes backslashes too."""
    by_folded_name = {path.lower(): path for path in files}
    respelled = set()

    def respell(line: re.Match[bytes], folder: str) -> bytes:
        name = line[1].decode(errors="replace")
        meant = posixpath.normpath(posixpath.join(folder, name.replace("\\", "/")))
        is_right = meant in files and "\\" not in name
        found = by_folded_name.get(meant.lower())
        if is_right or not found:
            return line[0]
        respelled.add(found)
        return b'#include "%s"' % posixpath.relpath(f"/{found}", f"/{folder}").encode()

    for path, data in files.items():
        if "h" in language.other_extensions and extension_of(path) in language.extensions + language.other_extensions:
            files[path] = re.sub(INCLUDE.encode(), partial(respell, folder=posixpath.dirname(path)), data)
    if respelled:
        repairs.append(f"Spelled #include lines as the files are named: {listed(sorted(respelled))}.")


def name_after_class(files: dict[str, bytes], entry: str, language: Language, repairs: list[str]) -> str:
    """A download saved as "MyBot (1).java" does not compile under that name. Returns the entry's new name."""
    if not language.named_after or not entry:
        return entry
    if found := language.named_after.search(files[entry].decode(errors="replace")):
        proper = posixpath.join(posixpath.dirname(entry), f"{found[1]}.{extension_of(entry)}")
        if proper not in files.keys() | folders_of(files) and len(proper.encode()) < 250:
            repairs.append(f"Renamed {entry} to {proper}, after its class.")
            files[proper] = files.pop(entry)
            return proper
    return entry
