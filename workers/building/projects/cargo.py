"""Cargo.toml. Cargo itself builds the project, offline."""

import json
import posixpath
import re
from contextlib import suppress
from typing import Any

import orjson

from games.errors import InputError
from workers.building.languages import Recipe
from workers.building.projects.manifests import MAX_ITEMS, read_toml, strings, table
from workers.building.projects.project import Needs, Project
from workers.building.projects.tree import Tree, beside, is_inside

MANIFEST = r"Cargo\.toml"
CHECKSUMS = ".cargo-checksum.json"
BUILD = """
if ! command -v cargo >/dev/null; then
    echo 'error: this site has rustc but not cargo. An organiser adds it with `ringside languages install rust`.'
    exit 1
fi
top=$PWD work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$1"
shift
CARGO_HOME=$work/home CARGO_PROFILE_RELEASE_STRIP=debuginfo \\
    cargo build --release --offline --ignore-rust-version --target-dir "$work/target" "$@"
find "$work/target" -maxdepth 3 -type f -path "*/release/$2" -exec cp {} "$top/MyBot.bin" ';'
[ -f "$top/MyBot.bin" ]
"""


def entries(tree: Tree, manifest: str) -> list[str]:
    document = read_toml(tree, manifest)
    binaries = _binaries(tree, manifest, document)
    default = strings(table(document, "package").get("default-run"))
    return [path for path, name in binaries.items() if name in default] or list(binaries)


def project(tree: Tree, entry: str) -> Project:
    manifest = tree.nearest(MANIFEST, entry)
    if not manifest or not (name := _binaries(tree, manifest, read_toml(tree, manifest)).get(entry)):
        return Project()
    folder = posixpath.dirname(manifest)
    packages = _with_path_dependencies(tree, manifest)
    crates = [path for path in tree.files if posixpath.basename(path) == CHECKSUMS]
    options = ["--bin", name]
    if crates and not any(b"replace-with" in data for path, data in tree.files.items() if ".cargo/config" in path):
        vendor = posixpath.relpath(f"/{beside(crates[0], '..')}", f"/{folder}")
        options += ["--config", 'source.crates-io.replace-with="bundled"']
        options += ["--config", f"source.bundled.directory={_toml(vendor)}"]
    files = {path: _without_file_checksums(tree.files[path]) for path in crates}
    files |= _trimmed(tree, manifest, packages)
    vendored = {re.sub(r"-\d+\.\d.*", "", posixpath.basename(posixpath.dirname(path))) for path in crates}
    missing = [crate for crate in _crates_of(packages) if crate not in vendored]
    advice = "Run `cargo vendor`, and send the vendor/ folder too."
    sign = "no matching package|offline|failed to (load source|get|select)"
    label = f"$ cargo build --release --offline --bin {name}"
    return Project(
        recipes=[Recipe(command=["sh", "-ec", BUILD, "cargo", f"./{folder}", *options], label=label)],
        files=files,
        needs=Needs(manifest, missing, advice, sign) if missing else None,
    )


def _binaries(tree: Tree, manifest: str, document: dict[str, Any]) -> dict[str, str]:
    """Each program's main file, and its name."""
    found = dict.fromkeys([beside(manifest, "src/main.rs")], table(document, "package").get("name"))
    folder = beside(manifest, "src/bin")
    for path in tree.under([folder], "rs"):
        found[path] = path.removeprefix(f"{folder}/").removesuffix(".rs").removesuffix("/main")
    declared = document.get("bin")
    for binary in map(table, declared[:MAX_ITEMS] if isinstance(declared, list) else []):
        for path in strings(binary.get("path")):
            found = {other: name for other, name in found.items() if name != binary.get("name")}
            found[beside(manifest, path)] = binary.get("name")
    return {
        path: name
        for path, name in found.items()
        if path in tree.files and isinstance(name, str) and re.fullmatch(r"\w[\w-]{0,99}", name)
    }


def _with_path_dependencies(tree: Tree, manifest: str) -> dict[str, dict[str, Any]]:
    """The manifests that take part in the build: this one, its workspace's, and those that it reaches by path."""
    known = tree.manifests(MANIFEST)
    found = {path: read_toml(tree, path) for path in known if is_inside(manifest, posixpath.dirname(path))}
    todo = list(found)
    while todo:
        path = todo.pop()
        wanted = table(found[path], "dependencies") | table(found[path], "build-dependencies")
        for dependency in (wanted | table(found[path], "workspace", "dependencies")).values():
            for folder in strings(table(dependency).get("path")):
                if (other := beside(path, f"{folder}/Cargo.toml")) in known and other not in found:
                    found[other] = read_toml(tree, other)
                    todo.append(other)
    return found


def _crates_of(packages: dict[str, dict[str, Any]]) -> list[str]:
    """The dependencies that come from a registry or from git."""
    shared: dict[str, Any] = {}
    for document in packages.values():
        shared |= table(document, "workspace", "dependencies")
    crates = []
    for document in packages.values():
        for name, dependency in (table(document, "dependencies") | table(document, "build-dependencies")).items():
            details = table(shared.get(name)) if table(dependency).get("workspace") else table(dependency)
            if "path" not in details:
                crates += strings(details.get("package", name))
    return crates


def _trimmed(tree: Tree, manifest: str, packages: dict[str, dict[str, Any]]) -> dict[str, bytes]:
    """Cargo wants the crates of every test and of every other member of a workspace, even when it builds neither."""
    files = {}
    for path, document in packages.items():
        for section in (document, *map(table, table(document, "target").values())):
            section.pop("dev-dependencies", None)
        workspace = table(document, "workspace")
        if "members" in workspace and is_inside(manifest, posixpath.dirname(path)):
            member = posixpath.relpath(f"/{posixpath.dirname(manifest)}", f"/{posixpath.dirname(path)}")
            workspace["members"] = [] if member in strings(workspace.get("exclude")) else [member]
            workspace.pop("default-members", None)
        try:
            # Cargo reads only UTF-8, so a manifest that Windows saved otherwise is written again too.
            if document != read_toml(tree, path) or "\ufffd" in tree.text(path):
                files[path] = "".join(f"{_toml(key)} = {_toml(value)}\n" for key, value in document.items()).encode()
        except RecursionError:
            raise InputError(f"{path} is not valid TOML: its tables nest too deeply.") from None
    return files


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _without_file_checksums(content: bytes) -> bytes:
    """Repairs to line ends, and the dropping of editors' folders, would fail them."""
    with suppress(orjson.JSONDecodeError):
        if len(content) < 2**20 and (package := strings(table(orjson.loads(content)).get("package"))):
            return orjson.dumps({"files": {}, "package": package[0]})
    return b'{"files": {}, "package": null}'
