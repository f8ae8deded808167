"""Where a Python bot's imports lead. Its code is never parsed here: Python's parser is not safe on hostile text."""

import posixpath
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

MAX_IMPORTS = 5000
MAX_SOURCE_BYTES = 4 * 1024 * 1024
"""Both count over all the files that are read."""
_LONG_STRING = re.compile(r'''""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)''', re.DOTALL)
_IMPORT = re.compile(r"(?m)^([ \t]*+)(?:from[ \t]++([\w.]{1,200}+)[ \t]++)?import[ \t]++(?:\(\s*+)?([\w.*, \t]{1,300})")


@dataclass(frozen=True)
class Imports:
    roots: set[str]
    """The folders that must be on the search path. The top is ""."""
    own_roots: set[str]
    """Those of them from which the entry's own folder is imported by name."""
    package_root: str | None
    """Where the entry's package starts, if it imports relatively."""
    sets_its_own_path: bool


def imports_of(files: Mapping[str, bytes], entry: str) -> Imports:
    """Follows the imports that are sure to run, looking beside the entry, then above it, then in src/."""
    above = _ancestors(entry)
    search = [*above, *(posixpath.join(folder, "src") for folder in above)]
    roots = set()
    own_roots = set()
    levels = 0
    sets_its_own_path = False
    reached = [entry]
    imports_left = MAX_IMPORTS
    bytes_left = MAX_SOURCE_BYTES
    for path in reached:
        content = files[path][:bytes_left]
        bytes_left -= len(content)
        text = content.decode(errors="replace")
        sets_its_own_path |= "sys.path" in text
        for module in islice(_imported(text), imports_left):
            imports_left -= 1
            name = module.lstrip(".")
            dots = len(module) - len(name)
            if dots:
                folders = _ancestors(path)[dots - 1 : dots]
                levels = max(levels, dots) if path == entry else levels
            else:
                folders = [] if name.partition(".")[0] in sys.stdlib_module_names else search
            for folder in folders:
                if not (found := module_file(files, folder, name)):
                    continue
                if not dots:
                    roots.add(folder)
                    if posixpath.join(folder, name.partition(".")[0]) in above:
                        own_roots.add(folder)
                if found not in reached:
                    reached.append(found)
                break
    package_root = above[min(levels, len(above) - 1)] if levels else None
    return Imports(roots, own_roots, package_root, sets_its_own_path)


def module_file(files: Mapping[str, bytes], folder: str, name: str) -> str | None:
    stem = posixpath.join(folder, name.replace(".", "/"))
    return next((path for path in (f"{stem}/__init__.py", f"{stem}.py") if path in files), None)


def _ancestors(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def _imported(text: str) -> Iterator[str]:
    """`from a import b` gives a and a.b, since b may be a module."""
    code = _LONG_STRING.sub("", text)
    is_guarded = bool(re.search(r"\btry\s*:|TYPE_CHECKING|\belse\s*+:\s*+(?:from|import)\b", code))
    names_its_package = "__package__" in code
    for found in _IMPORT.finditer(code):
        indent, source, names = found.groups()
        is_relative = bool(source) and source.startswith(".")
        if (indent and (is_guarded or is_relative)) or (names_its_package and (indent or is_relative)):
            continue
        if source:
            yield source
        for name in re.findall(r"(?:^|,)\s*([\w.]+)", names):
            yield f"{source}.{name}" if source and source.strip(".") else f"{source or ''}{name}"
