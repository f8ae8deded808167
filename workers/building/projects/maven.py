"""pom.xml. Maven downloads its own plug-ins, so it cannot run offline, and Ringside reads what it would."""

import re
from itertools import islice

from workers.building.projects.jvm_module import RESOURCE_FOLDER, SOURCE_FOLDERS, Module
from workers.building.projects.manifests import MAX_ITEMS, read_xml
from workers.building.projects.tree import Tree, beside

MANIFEST = r"pom\.xml"
MAX_VALUE_LENGTH = 300


def read_module(tree: Tree, manifest: str) -> Module:
    root = read_xml(tree, manifest)
    properties = {"basedir": ".", "project.basedir": ".", "project.groupId": root.findtext("groupId", "")}
    properties |= {each.tag: each.text or "" for each in root.iterfind("properties/*")}

    def filled(text: str | None) -> str:
        """Twice over, for a property that names another. The cuts keep one that names itself from growing."""
        value = (text or "").strip()[:MAX_VALUE_LENGTH]
        for _ in range(2):
            value = re.sub(r"\$\{([\w.-]+)\}", lambda name: properties.get(name[1], "")[:MAX_VALUE_LENGTH], value)
            value = value.strip()[:MAX_VALUE_LENGTH]
        return value

    def values(path: str) -> list[str]:
        return [filled(element.text) for element in islice(root.iterfind(path), MAX_ITEMS)]

    sources = values("build/sourceDirectory") or list(SOURCE_FOLDERS)
    sources += [folder for folder in values(".//sources/source") + values(".//sourceDir") if "test" not in folder]
    dependencies = [
        f"{filled(each.findtext('groupId'))}:{filled(each.findtext('artifactId'))}"
        for each in islice(root.iterfind("dependencies/dependency"), MAX_ITEMS)
        if filled(each.findtext("scope")) not in ("test", "system")
    ]
    resources = values("build/resources/resource/directory") or [RESOURCE_FOLDER]
    return Module(
        name=filled(root.findtext("artifactId")),
        source_folders=[beside(manifest, folder) for folder in sources],
        resource_folders=[beside(manifest, folder) for folder in resources],
        main_classes=values(".//mainClass") + values(".//Main-Class") + values("properties/exec.mainClass"),
        dependencies=dependencies,
        jars=[beside(manifest, path) for path in values("dependencies/dependency/systemPath")],
    )
