"""build.gradle and build.gradle.kts. They are programs, and are never run: only their usual lines are read."""

import posixpath
import re

from workers.building.projects.jvm_module import RESOURCE_FOLDER, SOURCE_FOLDERS, Module
from workers.building.projects.manifests import MAX_ITEMS, read_text
from workers.building.projects.tree import Tree, beside, without_comments

MANIFEST = r"build\.gradle(\.kts)?"
_STRING = re.compile(r"""["']([^"'\n]{1,240})["']""")
_MAIN_CLASS = re.compile(r"""(?:\bmainClass(?:Name)?|Main-Class["']\]?)(?:\.set|\sto\b|[\s=:,(]){1,20}["']([\w.$]+)""")
_FOLDERS = re.compile(r"(test\W{1,40})?\b(java|kotlin|resources)\W{1,40}(?:setS|s)rcDirs?\b([^\n};]{0,500})")
_DEPENDENCY = re.compile(r"\b(?:implementation|api|compile|compileOnly|runtimeOnly)\b[ \t(]+([^\n;]{1,500})")


def read_module(tree: Tree, manifest: str) -> Module:
    script = without_comments(read_text(tree, manifest))
    sources = list(SOURCE_FOLDERS)
    resources = [RESOURCE_FOLDER]
    for of_tests, kind, rest in _FOLDERS.findall(script)[:MAX_ITEMS]:
        if not of_tests:
            folders = [folder for folder in _STRING.findall(rest)[:8] if "test" not in folder.lower()]
            (resources if kind == "resources" else sources).extend(folders)
    declared = _DEPENDENCY.findall(script)[:MAX_ITEMS]
    named = (name for line in declared for name in _STRING.findall(line))
    return Module(
        name=posixpath.basename(posixpath.dirname(manifest)),
        source_folders=[beside(manifest, folder) for folder in sources],
        resource_folders=[beside(manifest, folder) for folder in resources],
        main_classes=_MAIN_CLASS.findall(script)[:MAX_ITEMS],
        dependencies=[name for line in declared if (name := _dependency(line))],
        jars=[beside(manifest, name) for name in named if name.endswith(".jar")],
    )


def _dependency(line: str) -> str | None:
    quoted = _STRING.findall(line)
    if line.startswith(("files", "fileTree", "kotlin", "platform")):
        return None
    if catalogued := re.match(r"libs\.[\w.]+", line):
        return catalogued[0]
    if line.startswith("group"):
        return ":".join(quoted[:2])
    if line.startswith("project") and quoted:
        return str(quoted[0].rpartition(":")[2])
    return ":".join(quoted[0].split(":")[:2]) if quoted and ":" in quoted[0] else None
