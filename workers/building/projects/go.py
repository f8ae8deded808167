"""go.mod. Go builds the entry's package, so build tags and vendor/ count."""

import posixpath
import re

from workers.building.languages import Recipe
from workers.building.projects.manifests import read_text
from workers.building.projects.project import Needs, Project
from workers.building.projects.tree import Tree, beside, is_leftover

MANIFEST = r"go\.mod"
# An older Go refuses a module for its version alone, though most of them would compile.
BUILD = r"""
top=$PWD
cd "$1"
if go list -m 2>&1 | grep -qE 'invalid go version|requires go ?>=|unknown (directive|block type)'; then
    have=$(go env GOVERSION | sed -E 's/^go([0-9]+\.[0-9]+).*/\1/')
    echo "warning: go.mod asks for a newer Go than this site's, so it is built as Go $have"
    find "$top" -type f '(' -name go.mod -o -name go.work -o -name modules.txt ')' -exec sed -i -E \
        -e "s/^(## explicit; |## |[[:space:]]*)go[[:space:]]+[0-9][0-9a-z.]*/\1go $have/" \
        -e '/^(tool|godebug|ignore) *\(/,/^\)/d' -e '/^(toolchain|tool|godebug|ignore) /d' {} +
fi
go build "$3" -ldflags=-w -o "$top/MyBot.bin" "$2"
"""
_REQUIRED = re.compile(r"(?m)^[ \t]*+(?:require[ \t]++)?([\w.~/-]++)[ \t]++v\d\S*+[ \t]*+(?://(?! *indirect).*)?$")
_REPLACED_BY_A_FOLDER = re.compile(r"(?m)^[ \t]*+(?:replace[ \t]++)?([\w.~/-]++)[^=\n]*+=>[ \t]*+\.")


def entries(tree: Tree, manifest: str) -> list[str]:
    """One file for each main package, or just the module's own if it is one."""
    top = posixpath.dirname(manifest)
    sources = (path for path in tree.under([top], "go") if not is_leftover(path) and not tree.is_bundled(path))
    mains = [path for path in sources if tree.has_main(path)]
    mains.sort(key=lambda path: not _is_constrained(tree, path))
    by_package = {posixpath.dirname(path): path for path in mains if "build ignore" not in tree.text(path)}
    return [by_package[top]] if top in by_package else sorted(by_package.values())


def cannot_start(tree: Tree, entry: str) -> bool:
    return not re.search(r"\bpackage\s+main\b", tree.text(entry))


def project(tree: Tree, entry: str) -> Project:
    if not (manifest := tree.nearest(MANIFEST, entry)):
        return Project()
    text = read_text(tree, manifest)
    top = posixpath.dirname(manifest)
    folder = posixpath.dirname(entry)
    is_vendored = beside(manifest, "vendor/modules.txt") in tree.files
    bundled = set(_REPLACED_BY_A_FOLDER.findall(text))
    bundled.update(re.findall(r"(?m)^# (\S+)", tree.text(beside(manifest, "vendor/modules.txt"))))
    missing = [module for module in _REQUIRED.findall(text) if module not in bundled]
    advice = "Run `go mod vendor`, and send the vendor/ folder too."
    sign = "GOPROXY=off|missing go.sum entry|inconsistent vendoring|cannot find module|no required module"
    package = f"./{folder.removeprefix(top).lstrip('/')}"
    mode = "-mod=vendor" if is_vendored else "-mod=readonly"
    recipe = Recipe(command=["sh", "-ec", BUILD, "go", f"./{top}", package, mode], label=f"$ go build {package}")
    # Tags could leave the entry out of its package, and start another file's main in its place.
    rivals = [path for path in tree.under([folder], "go") if posixpath.dirname(path) == folder and path != entry]
    is_ambiguous = _is_constrained(tree, entry) and any(map(tree.has_main, rivals))
    return Project(
        recipes=[] if is_ambiguous else [recipe],
        files={manifest: text.encode()},
        needs=Needs(manifest, missing, advice, sign) if missing else None,
    )


def _is_constrained(tree: Tree, path: str) -> bool:
    by_name = path.endswith(("_windows.go", "_darwin.go"))
    return by_name or bool(re.search(r"(?m)^//(?:go:| \+)build [^!]", tree.text(path)))
