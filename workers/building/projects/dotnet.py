"""*.csproj. `dotnet build` wants NuGet, so the project's sources go straight to the compiler."""

import posixpath
import re
from fnmatch import translate
from xml.etree.ElementTree import Element

from workers.building.projects.manifests import MAX_ITEMS, read_xml
from workers.building.projects.project import Needs, Project
from workers.building.projects.tree import Tree, beside

MANIFEST = r".+\.csproj"
MAX_PATTERNS = 20
MAX_STARS = 5
_GENERATED = re.compile(r"(?:^|/)(?:bin|obj)/|AssemblyInfo\.cs$")


def entries(tree: Tree, manifest: str) -> list[str]:
    root = read_xml(tree, manifest)
    is_library = root.findtext("PropertyGroup/OutputType", "").strip().lower() not in ("exe", "winexe")
    if is_library or "Microsoft.NET.Test.Sdk" in _items(root, "PackageReference"):
        return []
    sources = _sources(tree, manifest, root)
    mains = [path for path in sources if tree.has_main(path)]
    if chosen := root.findtext("PropertyGroup/StartupObject", "").strip().rpartition(".")[2][:200]:
        declaration = re.compile(rf"\b(?:class|struct|record)\s+{re.escape(chosen)}\b")
        mains = [path for path in mains if declaration.search(tree.text(path))] or mains
    # A program of top-level statements has no Main.
    return mains or [path for path in sources if posixpath.basename(path) == "Program.cs"]


def project(tree: Tree, entry: str) -> Project:
    if not (manifest := tree.nearest(MANIFEST, entry)):
        return Project()
    known = tree.manifests(MANIFEST)
    reached = [manifest]
    sources = []
    packages = []
    usings = []
    files: dict[str, bytes] = {}
    for path in reached:
        root = read_xml(tree, path)
        references = {beside(path, name) for name in _items(root, "ProjectReference")}
        reached += [other for other in known if other in references and other not in reached]
        sources += _sources(tree, path, root)
        packages += _items(root, "PackageReference")
        usings += _usings(root)
        libraries = (beside(path, (hint.text or "").strip()) for hint in root.iter("HintPath"))
        files |= {f"lib/{posixpath.basename(each)}": tree.files[each] for each in libraries if each in tree.files}
    sources = [path for path in dict.fromkeys(sources) if path != entry and not tree.has_main(path)]
    if usings:
        files[".usings.cs"] = "".join(usings).encode()
        sources.append(".usings.cs")
    bundled = {posixpath.basename(path).lower() for path in (*tree.files, *files)}
    missing = [name for name in packages if f"{name.lower()}.dll" not in bundled]
    needs = Needs(manifest, missing, "Put each package's .dll in lib/.", "CS0246|CS0234|CS0103")
    return Project(sources=[entry, *sources], files=files, needs=needs if missing else None)


def _items(root: Element, tag: str, attribute: str = "Include") -> list[str]:
    values = (element.get(attribute, "") for element in root.iterfind(f"ItemGroup/{tag}"))
    return [item.strip() for value in values for item in value.split(";") if item.strip()]


def _sources(tree: Tree, manifest: str, root: Element) -> list[str]:
    """A project of today takes every source in its folder. An older one lists them."""
    top = posixpath.dirname(manifest)
    is_sdk_style = root.get("Sdk") is not None or root.find("Sdk") is not None
    found = []
    if is_sdk_style and root.findtext("PropertyGroup/EnableDefaultCompileItems", "").strip().lower() != "false":
        others = (posixpath.dirname(other) for other in tree.manifests(MANIFEST))
        nested = set(tree.under(folder for folder in others if len(folder) > len(top)))
        found = [path for path in tree.under([top], "cs") if path not in nested]
    removed = set(_matching(found, manifest, _items(root, "Compile", "Remove")))
    found = [path for path in found if path not in removed]
    if included := _items(root, "Compile"):
        found += _matching(tree.under([""], "cs"), manifest, included)
    return [path for path in dict.fromkeys(found) if not _GENERATED.search(path.removeprefix(top))]


def _matching(paths: list[str], manifest: str, items: list[str]) -> list[str]:
    names = {beside(manifest, item).lower() for item in items}
    patterns = sorted(name for name in names if 0 < name.count("*") <= MAX_STARS and len(name) < 240)[:MAX_PATTERNS]
    glob = re.compile("|".join(translate(pattern.replace("**/", "*")) for pattern in patterns) or "$")
    return [path for path in paths if path.lower() in names or glob.match(path.lower())]


def _usings(root: Element) -> list[str]:
    lines = []
    for using in root.findall("ItemGroup/Using[@Include]")[:MAX_ITEMS]:
        static = "static " if using.get("Static", "").lower() == "true" else ""
        alias = f"{using.get('Alias')} = " if using.get("Alias") else ""
        lines.append(f"global using {static}{alias}{using.get('Include')};\n")
    return lines
