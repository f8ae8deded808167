"""Java and Kotlin projects: their sources, resources and jars, and the class that has `main`."""

import posixpath
import re
from itertools import islice

from games.errors import InputError
from workers.building.projects import gradle, maven
from workers.building.projects.jvm_module import Module
from workers.building.projects.project import Needs, Project
from workers.building.projects.tree import Tree, beside, code_of, is_leftover
from workers.building.repairs import extension_of

MANIFEST = f"{maven.MANIFEST}|{gradle.MANIFEST}"
CLASSES = ".classes"
"""On the class path of both languages."""
MAX_TOKENS = 200_000
_TOKEN = re.compile(r"[{}]|(?<![.\w])(?:class|enum|interface|record)\s++([\w$]++)|\b(void)\s++main\s*+\(")


def entries(tree: Tree, manifest: str) -> list[str]:
    """Raises InputError for a project that is not a program."""
    module = _read(tree, manifest)
    sources = tree.under(module.source_folders, "java", "kt")
    is_alone = len(tree.manifests(MANIFEST)) == 1
    if is_alone and not sources:
        # A script may work out its folders in ways that cannot be read.
        sources = [path for path in tree.under([beside(manifest, ".")], "java", "kt") if not is_leftover(path)]
    mains = [path for path in sources if tree.has_main(path)]
    if is_alone and sources and not mains:
        raise InputError(
            f"{manifest} describes a project, but none of its sources has a main method. A bot is a program of its "
            "own, which reads standard input: add a class with public static void main(String[] arguments)."
        )
    wanted = {name.partition("$")[0].removesuffix("Kt").lower() for name in module.main_classes}
    return [path for path in mains if _qualified(tree, path, _stem(path)).lower() in wanted] or mains


def cannot_start(tree: Tree, entry: str) -> bool:
    """A class that extends another may inherit its main."""
    return not re.search(r"\bmain\b|\bextends\b", code_of(tree.text(entry)))


def project(tree: Tree, entry: str) -> Project:
    values = {}
    if extension_of(entry) == "java" and (name := _main_class(tree.text(entry), _stem(entry))):
        values["class"] = _qualified(tree, entry, name)
    if not (manifest := tree.nearest(MANIFEST, entry)):
        return Project(values=values)
    modules = _with_siblings(tree, manifest)
    folders = [folder for module in modules for folder in module.source_folders]
    if extension_of(entry) == "java":
        sources = [path for path in tree.under(folders, "java") if _stem(path) != "module-info"]
    else:
        # kotlinc names the main class only when there is just one.
        sources = [path for path in tree.under(folders, "kt", "java") if not tree.has_main(path)]
    jars = tree.under([beside(manifest, "lib"), beside(manifest, "libs"), "libs"], "jar")
    jars += [path for module in modules for path in module.jars if path in tree.files]
    files = {f"lib/{posixpath.basename(path)}": tree.files[path] for path in jars}
    bundled = [posixpath.basename(path) for path in tree.under([""], "jar")]
    missing = _missing(modules, bundled)
    advice = "Put their jars in lib/."
    if manifest.endswith(".xml"):
        advice = (
            "Run `mvn dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=lib`, and send lib/ too."
        )
    needs = Needs(manifest, missing, advice, "package [\\w.]+ does not exist|(?i:unresolved reference)")
    return Project(
        sources=list(dict.fromkeys([entry, *sources])),
        values=values,
        files={path: data for path, data in (files | _resources(tree, modules)).items() if path not in tree.files},
        needs=needs if missing else None,
    )


def _read(tree: Tree, manifest: str) -> Module:
    return (maven if manifest.endswith(".xml") else gradle).read_module(tree, manifest)


def _with_siblings(tree: Tree, manifest: str) -> list[Module]:
    """The module, and those of the same upload that it depends on."""
    modules = [_read(tree, manifest)]
    if not modules[0].dependencies:
        return modules
    others = {module.name: module for module in (_read(tree, path) for path in tree.manifests(MANIFEST))}
    others.pop(modules[0].name, None)
    for module in modules:
        names = (dependency.rpartition(":")[2] for dependency in module.dependencies)
        modules += [others.pop(name) for name in names if name in others]
    return modules


def _missing(modules: list[Module], jars: list[str]) -> list[str]:
    had = {re.sub(r"(-\d.*)?\.jar$", "", jar) for jar in jars} | {module.name for module in modules}
    wanted = (dependency for module in modules for dependency in module.dependencies)
    return [each for each in wanted if each.rpartition(":")[2] not in had and "kotlin-stdlib" not in each]


def _resources(tree: Tree, modules: list[Module]) -> dict[str, bytes]:
    """Each is copied once, however many folders claim it."""
    folders = {folder for module in modules for folder in module.resource_folders}
    files = {}
    for path in tree.under(folders):
        folder = posixpath.dirname(path)
        while folder not in folders:
            folder = posixpath.dirname(folder)
        files[f"{CLASSES}/{path.removeprefix(folder).lstrip('/')}"] = tree.files[path]
    return files


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _qualified(tree: Tree, path: str, name: str) -> str:
    package = tree.package_of(path)
    return f"{package}.{name}" if package else name


def _main_class(text: str, stem: str) -> str | None:
    """The class that has main, as `java` names it. None if the file's own class has one, or may inherit one."""
    code = code_of(text)
    if re.search(rf"\bclass\s+{re.escape(stem)}\s+extends\b", code):
        return None
    blocks: list[str | None] = []
    declared = None
    found = []
    for token in islice(_TOKEN.finditer(code), MAX_TOKENS):
        if token[0] == "{":
            blocks.append(declared)
            declared = None
        elif token[0] == "}":
            del blocks[-1:]
        elif token[1]:
            declared = token[1][:100]
        elif 0 < len(blocks) < 5 and all(blocks):
            found.append("$".join(filter(None, blocks)))
    return min(found, key=lambda name: name.count("$")) if found and stem not in found else None
