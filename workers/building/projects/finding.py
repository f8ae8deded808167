"""Which kind of project an upload is, and which file its manifest says to start."""

import posixpath
import re
from dataclasses import replace
from types import ModuleType

from workers.building.projects import cargo, dotnet, go, headers, jvm, node, python
from workers.building.projects.project import Project
from workers.building.projects.tree import Tree, is_inside, is_leftover

KINDS: dict[str, ModuleType] = {
    "python": python,
    "java": jvm,
    "kotlin": jvm,
    "rust": cargo,
    "go": go,
    "javascript": node,
    "typescript": node,
    "csharp": dotnet,
}
"""By language. Each has a MANIFEST pattern, `entries(tree, manifest)` and `project(tree, entry)`."""
_CANNOT_START = {"python": python.cannot_start, "java": jvm.cannot_start, "go": go.cannot_start}
_TOOLING = re.compile(
    r"(?:^|/)(?:gradle/wrapper/.*|\.mvn/.*|\.\w+rc\.[cm]?js|[\w.-]+\.config\.[cm]?[jt]s|gulpfile\.js|.*\.d\.ts"
    r"|setup\.py|conftest\.py|build\.rs|Setup\.l?hs|(?:install|build|setup|package|submit|deploy|clean)\.sh)$"
)
_LAUNCH = re.compile(r"\s*(?:(?:exec|ruby|runghc|runhaskell|mono|java|kotlin|node|python3?)\s|\./[\w./-]+\s*$)")


def is_tooling(tree: Tree, path: str) -> bool:
    """It belongs to a build tool or to a dependency."""
    return bool(_TOOLING.search(path)) or tree.is_bundled(path)


def cannot_be_a_bot(tree: Tree, entry: str, slug: str) -> bool:
    if is_tooling(tree, entry):
        return not (slug == "shell" and _is_launcher(tree.text(entry)))
    return slug in _CANNOT_START and _CANNOT_START[slug](tree, entry)


def _is_launcher(script: str) -> bool:
    """Its last command starts a program, so it plays whatever it is called."""
    lines = [line for line in script.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    return bool(lines and _LAUNCH.match(re.split("&&|;", lines[-1])[-1]))


def declared_entries(tree: Tree, holding: list[str]) -> list[str]:
    """The programs of the projects nearest the top that have any, and hold these files. Raises InputError."""
    kinds = dict.fromkeys(kind for slug, kind in KINDS.items() if slug in tree.languages)
    manifests = [
        (path, kind)
        for kind in kinds
        for path in tree.manifests(kind.MANIFEST)
        if not is_leftover(path) and all(is_inside(each, posixpath.dirname(path)) for each in holding)
    ]
    for depth in sorted({path.count("/") for path, _ in manifests}):
        level = [(path, kind) for path, kind in manifests if path.count("/") == depth]
        if found := {entry for path, kind in level for entry in kind.entries(tree, path)}:
            return sorted(found)
    return []


def project_of(tree: Tree, entry: str, slug: str) -> Project:
    """Raises InputError for a manifest that cannot be read."""
    if slug == "shell" and tree.under([""], "py"):
        return Project(needs=python.needs(tree, entry))
    if entry and slug in ("c", "cpp"):
        return headers.project(tree, entry)
    project: Project = KINDS[slug].project(tree, entry) if entry and slug in KINDS else Project()
    # An organiser who changed how the language starts has a build of their own to go with it.
    if not {"./MyBot.bin", "{entry}"} & set(tree.languages[slug].run):
        return replace(project, recipes=())
    return project
