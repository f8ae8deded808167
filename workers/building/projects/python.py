"""Python packages, pyproject.toml and requirements.txt."""

import posixpath
import re

from workers.building.packages.requirements import read_requirements
from workers.building.projects.manifests import read_text, read_toml, strings, table
from workers.building.projects.project import Needs, Project
from workers.building.projects.python_imports import imports_of, module_file
from workers.building.projects.tree import Tree, beside, is_inside
from workers.building.repairs import RESERVED

MANIFEST = r"pyproject\.toml"
REQUIREMENTS = r"(?i)requirements\.txt"
_STARTS_ITSELF = re.compile(r"(?m)^(?:if|while|for|with)\b|^[\w.]++\(")
ON_PATH = 'PYTHONPATH="$0${PYTHONPATH:+:$PYTHONPATH}" exec "$@"'


def entries(tree: Tree, manifest: str) -> list[str]:
    return list(_scripts(tree, manifest))


def cannot_start(tree: Tree, entry: str) -> bool:
    """A main.py that only defines what the __main__.py beside it calls."""
    caller = tree.text(beside(entry, "__main__.py"))
    is_called = posixpath.basename(entry) == "main.py" and re.search(r"(?m)^(?:from|import) .*\bmain\b", caller)
    return bool(is_called) and not _STARTS_ITSELF.search(tree.text(entry))


def imported_folder(tree: Tree, entry: str, wrapper: str, filename: str) -> str:
    """The end of the wrapper that is no wrapper, since the bot imports it. A bare package is given a folder."""
    names = (wrapper or filename.partition(".")[0]).strip("/").split("/")
    folder = "".join(f"{name}/" if name.isidentifier() and name not in RESERVED else "bot/" for name in names)
    imports = imports_of({folder + path: data for path, data in tree.files.items()}, folder + entry)
    # The working folder is itself called bot, so a bot that puts its parent on the path finds that name there.
    if imports.sets_its_own_path and imports.package_root is None and folder.split("/")[-2] == "bot":
        return ""
    roots = [root for root in (*imports.own_roots, imports.package_root) if root is not None]
    outside = [posixpath.join(root, "") for root in roots if is_inside(folder, root)]
    return folder.removeprefix(min(outside, key=len, default=folder))


def project(tree: Tree, entry: str) -> Project:
    return Project(run=_command(tree, entry), needs=needs(tree, entry))


def needs(tree: Tree, entry: str) -> Needs | None:
    names: list[str] = []
    requirements = None
    if manifest := tree.nearest(REQUIREMENTS, entry):
        text = read_text(tree, manifest)
        if lines := read_requirements(text):
            requirements = text
            names = [line.shown for line in lines if not line.text.startswith("--")] or [lines[0].shown]
    if not names and (manifest := tree.nearest(MANIFEST, entry)):
        document = read_toml(tree, manifest)
        names = strings(table(document, "project").get("dependencies"))
        names += [name for name in table(document, "tool", "poetry", "dependencies") if name != "python"]
    names = [re.split(r"(?<=[\w\]])\s*(?:[=<>!~;@\\]|$)", name[:200])[0] for name in names]
    if not manifest or not names:
        return None
    advice = "To bundle a package, run `pip install --target . NAME` beside the entry file."
    if requirements is None:
        advice = f"Name them in a requirements.txt, which is installed where packages are turned on. {advice}"
    sign = r"(?m)^ModuleNotFoundError: No module named .*+\s*+\Z"
    return Needs(manifest, names, advice, sign, at_start=True, requirements=requirements)


def _scripts(tree: Tree, manifest: str) -> dict[str, tuple[str, str, str]]:
    """By each script's file: the folder that it is imported from, its module and its function."""
    document = read_toml(tree, manifest)
    found = {}
    for target in strings(table(document, "project", "scripts") | table(document, "tool", "poetry", "scripts")):
        if named := re.match(r"\s*([\w.]{1,200})\s*:\s*([\w.]{1,200})", target):
            for root in (beside(manifest, "."), beside(manifest, "src")):
                if path := module_file(tree.files, root, named[1]):
                    found[path] = (root, named[1], named[2])
    return found


def _command(tree: Tree, entry: str) -> list[str]:
    """Empty for a plain script."""
    folder = posixpath.dirname(entry)
    imports = imports_of(tree.files, entry)
    roots = imports.own_roots if imports.sets_its_own_path else imports.roots
    manifest = tree.nearest(MANIFEST, entry)
    script = _scripts(tree, manifest).get(entry) if manifest else None
    root = imports.package_root
    if root is None and folder not in imports.roots and not imports.sets_its_own_path:
        root = min(imports.own_roots, key=len, default=None)
    if script and not _STARTS_ITSELF.search(tree.text(entry)):
        root, module, function = script
        start = ["-c", f"import sys, {module} as bot; sys.exit(bot.{function}())"]
    elif root is not None:
        module = entry.removeprefix(root).lstrip("/").rpartition(".")[0].removesuffix("/__main__")
        start = ["-m", module.replace("/", ".")]
    elif roots - {folder}:
        start = ["{entry}"]
    else:
        return []
    run = [each for word in tree.languages["python"].run for each in (start if word == "{entry}" else [word])]
    path = dict.fromkeys(each or "." for each in (root, *sorted(roots)) if each is not None)
    # Python puts the working folder on the path by itself, except for a script.
    return run if list(path) == ["."] and root is not None else ["sh", "-c", ON_PATH, ":".join(path), *run]
