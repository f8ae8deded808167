"""Reading a requirements.txt. Only names and versions are taken from it: no address or option is ever followed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from workers.contract import NOT_INSTALLED

MAX_LINES = 300
MAX_LINE_LENGTH = 500
_COMMENT = re.compile(r"(^|\s)#.*")
_HASH = re.compile(r"\s--hash[= ](\w+):(\w+)")
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_FILE = re.compile(r"(?i)^[.~]|[/\\]|\.(whl|zip|tar\.gz|tgz|tar\.bz2)$")


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    requirement: Requirement | None = None
    hashes: frozenset[str] = frozenset()
    """If there are any, the SHA-256 of the package's file must be among them."""
    problem: str = ""
    """Why it has no requirement."""

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name) if self.requirement else ""

    @property
    def shown(self) -> str:
        """An address may hold a password."""
        return re.sub(r"[^ -~]|`", "?", _LOGIN.sub("", self.text[:2000])[:120])

    def refusal(self, manifest: str, reason: str) -> str:
        return f'{manifest}, line {self.number}: "{self.shown}" {NOT_INSTALLED} {reason}'


def read_requirements(text: str) -> list[Line]:
    lines: list[Line] = []
    for number, written in _joined_lines(text):
        hashes = frozenset(digest.lower() for kind, digest in _HASH.findall(written) if kind == "sha256")
        written = " ".join(_HASH.sub("", written).split())
        if len(lines) == MAX_LINES:
            return [*lines, Line(number, written, problem=f"Only the first {MAX_LINES} requirements are read.")]
        if written:
            lines.append(_line(number, written, hashes))
    return lines


def _joined_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments. A line that ends with a backslash goes on in the next."""
    first = 0
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        line = _COMMENT.sub("", line).rstrip()
        first = first or number
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield first, "".join(parts)
            first = 0
            parts = []


def _line(number: int, text: str, hashes: frozenset[str]) -> Line:
    by_name = "Packages are installed by name and version only, such as numpy==2.1.3."
    if text.startswith("-"):
        return Line(number, text, problem=f"pip's options are not followed. {by_name}")
    if "@" in text or _FILE.search(text.partition(";")[0]):
        return Line(number, text, problem=f"Addresses and files are not followed. {by_name}")
    try:
        if len(text) <= MAX_LINE_LENGTH:
            return Line(number, text, Requirement(text), hashes)
    except (InvalidRequirement, RecursionError):
        pass
    return Line(number, text, problem=f"It is not a requirement. {by_name}")
