"""C and C++. A Makefile or CMakeLists.txt is a program, so the header folders that it would name are worked out."""

import posixpath
import re
from collections import defaultdict
from itertools import islice

from workers.building.projects.project import Project
from workers.building.projects.tree import Tree, beside, is_leftover
from workers.building.repairs import extension_of

HEADERS = ("h", "hh", "hpp", "hxx", "inl")
MAX_FOLDERS = 30
MAX_INCLUDES = 50_000
_INCLUDE = re.compile(rb'#[ \t]*+include[ \t]*+["<]([^">\n]{1,240})[">]')


def project(tree: Tree, entry: str) -> Project:
    """The folders are searched after the system's, so a header called time.h or math.h shadows nothing."""
    own = sorted(tree.files, key=lambda path: (is_leftover(path), -_shared_depth(path, entry), path.count("/"), path))
    folders_holding: dict[str, list[str]] = defaultdict(list)
    for path in own:
        if extension_of(path) in HEADERS:
            parts = path.split("/")
            for cut in range(len(parts)):
                folders_holding["/".join(parts[cut:])].append("/".join(parts[:cut]))
    code = (path for path in own if extension_of(path) in (*HEADERS, "c", "cc", "cpp", "cxx", "c++"))
    includes = ((path, found[1]) for path in code for found in _INCLUDE.finditer(tree.files[path]))
    searched = [posixpath.dirname(entry), "include"]
    for path, spelling in islice(includes, MAX_INCLUDES):
        name = spelling.decode(errors="replace")
        if name not in folders_holding or beside(path, name) in tree.files or len(searched) > MAX_FOLDERS:
            continue
        if not any(posixpath.join(folder, name) in tree.files for folder in searched):
            searched.append(folders_holding[name][0])
    return Project(options=[word for folder in searched[2:] for word in ("-idirafter", f"./{folder}")])


def _shared_depth(path: str, entry: str) -> int:
    return posixpath.commonprefix([path, entry]).count("/")
