"""An upload's files, and the questions that every kind of project asks of them."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from workers.building.languages import Language
from workers.building.repairs import extension_of

KIT_FOLDERS = {"example_bots", "examples", "tools", "maps", "test", "tests", "node_modules", "visualizer"}
UNIT_TEST = re.compile(r"(?:^|/)(?:(?i:tests?)[_.]|Test[A-Z])[^/]*$|(?:_(?i:(?:unit)?tests?)|Tests?|\.test)\.\w+$")
_VENDOR_MARK = re.compile(r"((?:.*/)?vendor/)modules\.txt|(.*/)[^/]+/\.cargo-checksum\.json")
_PACKAGE = re.compile(r"(?m)^[ \t]*+package\s++([\w.]{1,500}+)")
MAX_MANIFESTS = 50
MAX_MANIFEST_BYTES = 1024 * 1024
"""For all those of one kind. Those nearest the top are read."""
# Every branch also matches to the end of its line or file, so that one left open is not scanned again and again.
_COMMENT_OR_STRING = re.compile(
    r'''//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?''', re.DOTALL
)


@dataclass(frozen=True)
class Tree:
    files: Mapping[str, bytes]
    languages: Mapping[str, Language]
    _manifests: dict[str, list[str]] = field(default_factory=dict)
    _mains: dict[str, bool] = field(default_factory=dict)
    _packages: dict[str, str] = field(default_factory=dict)

    def text(self, path: str) -> str:
        return self.files.get(path, b"").decode(errors="replace")

    def under(self, folders: Iterable[str], *extensions: str) -> list[str]:
        """The files in these folders, at any depth. The top is ""."""
        starts = tuple(posixpath.join(folder, "") for folder in folders)
        found = (path for path in self.files if path.startswith(starts))
        return sorted(path for path in found if not extensions or extension_of(path) in extensions)

    def is_bundled(self, path: str) -> bool:
        """It is a dependency's. A folder called vendor counts only if Go or Cargo filled it."""
        return path.startswith(self._vendor_folders) or bool({"node_modules", "site-packages"} & set(path.split("/")))

    @cached_property
    def _vendor_folders(self) -> tuple[str, ...]:
        marks = (_VENDOR_MARK.fullmatch(path) for path in self.files)
        return tuple(sorted({mark[1] or mark[2] for mark in marks if mark})[:MAX_MANIFESTS])

    def manifests(self, pattern: str) -> list[str]:
        """The files whose names match, nearest the top first, without those of bundled dependencies."""
        if pattern not in self._manifests:
            found = (path for path in self.files if re.fullmatch(pattern, posixpath.basename(path)))
            own = (path for path in found if not self.is_bundled(path))
            nearest = sorted(own, key=lambda path: (path.count("/"), path))[:MAX_MANIFESTS]
            before = accumulate((len(self.files[path]) for path in nearest), initial=0)
            pairs = zip(nearest, before, strict=False)
            self._manifests[pattern] = [path for path, size in pairs if size < MAX_MANIFEST_BYTES]
        return self._manifests[pattern]

    def nearest(self, pattern: str, entry: str) -> str | None:
        """The manifest of the project that a file belongs to."""
        above = [path for path in self.manifests(pattern) if is_inside(entry, posixpath.dirname(path))]
        return max(above, key=lambda path: path.count("/"), default=None)

    def has_main(self, path: str) -> bool:
        if path not in self._mains:
            languages = (each for each in self.languages.values() if extension_of(path) in each.extensions)
            main = next((each.main for each in languages), None)
            self._mains[path] = bool(main and main.search(text := self.text(path)) and main.search(code_of(text)))
        return self._mains[path]

    def package_of(self, path: str) -> str:
        """Of a Java or Kotlin source. It is read once, however many manifests claim it."""
        if path not in self._packages:
            found = _PACKAGE.search(code_of(self.text(path)))
            self._packages[path] = found[1] if found else ""
        return self._packages[path]


def is_leftover(path: str) -> bool:
    return bool(KIT_FOLDERS & set(path.lower().split("/")[:-1]) or UNIT_TEST.search(path))


def is_inside(path: str, folder: str) -> bool:
    return path.startswith(posixpath.join(folder, ""))


def beside(manifest: str, relative: str) -> str:
    """A path that a manifest gives. It is only ever looked up among the upload's files, so it may lead anywhere."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(manifest), relative.replace("\\", "/")))
    return "" if path == "." else path


def code_of(text: str) -> str:
    """Source in a language of C's family, without its comments and strings."""
    return _COMMENT_OR_STRING.sub(" ", text)


def without_comments(text: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda found: " " if found[0].startswith("/") else found[0], text)
