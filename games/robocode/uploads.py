"""From an upload (Java source, class files or a packaged jar) to one robot's classes and data.

The result holds nothing that the engine would act on by itself: no manifest, team, inner jar or second robot's
properties. `battle.py` packs it afresh for each seat.
"""

import posixpath
import re
from collections.abc import Mapping

from games.interface import Built, InputError
from games.machine import Job, Machine
from games.robocode.classfiles import ABSTRACT, PUBLIC, JavaClass, ancestors, read_class
from games.robocode.installation import find_installation
from games.text import decode_text
from games.toml import read_toml

ROBOTS = {f"robocode/{kind}Robot" for kind in ("", "Advanced", "Junior", "Team", "RateControl")} | {
    f"robocode/robotinterfaces/I{kind}Robot" for kind in ("Basic", "Advanced", "Junior", "Team", "Interactive", "Paint")
}
TRUSTED = ("java/", "kotlin/", "robocode", "net/sf/robocode")
"""The engine either ignores a robot's classes with these names, or loads them outside its security manager."""
CLASSES = ".classes"
MAX_NAME_LENGTH = 32
JAVAC = ["javac", "-J-Xmx{heap_mb}m", "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8"]
_NAME = r"[^\W\d]\w*"


def build(upload: Mapping[str, bytes], filename: str, machine: Machine) -> Built:
    repairs: list[str] = []
    settings = _settings(upload)
    files = dict(upload)
    packaged = False
    if "sample" in settings:
        files = _sample(settings["sample"])
        packaged = True
    elif jars := _jars(upload):
        if len(jars) > 1:
            raise InputError(f"{filename} holds {len(jars)} jars: {', '.join(jars[:8])}. Upload one robot at a time.")
        files = dict(machine.unpack(upload[jars[0]], jars[0]))
        packaged = True
    if teams := _ending(files, ".team"):
        repairs.append(f"Left out the team {teams[0]}: battles here are of single robots.")
    if _ending(files, ".java") and not (packaged and _ending(files, ".class")):
        files = _compiled(files, machine, repairs)
    found = {path: each for path in _ending(files, ".class") if (each := read_class(files[path]))}
    found = {path: each for path, each in found.items() if re.fullmatch(r"[\w$-]+(/[\w$-]+)*", each.name)}
    if reserved := [path for path, each in found.items() if each.name.startswith(TRUSTED)]:
        names = sorted({found.pop(path).name.split("/")[0] for path in reserved})
        repairs.append(f"Left out classes under {', '.join(names)}: those names belong to Java and to Robocode.")
    classes = {each.name: each for each in found.values()}
    main = _choose_robot(classes, files, filename, settings.get("entry"))
    _check_robot(main, classes)
    own = {f"{each.name}.class": files[path] for path, each in found.items()}
    return Built({**_resources(files, main), **own}, main.replace("/", "."), repairs)


def _ending(files: Mapping[str, bytes], *endings: str) -> list[str]:
    return sorted(path for path in files if path.lower().endswith(endings))


def _jars(files: Mapping[str, bytes]) -> list[str]:
    """Beside sources or classes, a jar is a library or an old build."""
    return [] if _ending(files, ".java", ".class") else _ending(files, ".jar")


def _settings(files: Mapping[str, bytes]) -> dict[str, str]:
    paths = [path for path in files if posixpath.basename(path).lower() == "bot.toml"]
    table = read_toml(files[min(paths, key=len)], "bot.toml") if paths else {}
    for key, value in table.items():
        if key not in ("entry", "sample", "language") or not isinstance(value, str):
            raise InputError(f'bot.toml: `{key}` means nothing to a robot. Name its class: entry = "my.Robot"')
    return table


def _sample(name: str) -> dict[str, bytes]:
    robots = find_installation().robots
    folder = robots / "sample"
    paths = [*folder.glob(f"{name}.class"), *folder.glob(f"{name}$*.class")] if re.fullmatch(_NAME, name) else []
    if not paths:
        raise InputError(f"The installed Robocode has no sample robot called {name[:60]!r}.")
    return {path.relative_to(robots).as_posix(): path.read_bytes() for path in paths}


def _compiled(files: Mapping[str, bytes], machine: Machine, repairs: list[str]) -> dict[str, bytes]:
    sources: dict[str, bytes] = {}
    for path in _ending(files, ".java"):
        text = decode_text(files[path], path).rstrip("\x1a")
        if re.search(r"(?m)^\s*import\s+(static\s+)?(org\.junit|junit|org\.testng)\.", text):
            repairs.append(f"Left out the unit test {path}.")
            continue
        public = re.search(rf"(?m)^public\s+(?:(?:final|abstract|strictfp)\s+)*class\s+({_NAME})", text)
        proper = posixpath.join(posixpath.dirname(path), f"{public[1]}.java") if public else f"{path[:-5]}.java"
        if proper != path and proper not in files and proper not in sources and len(proper.encode()) < 250:
            repairs.append(f"Renamed {path} to {proper}, after its class.")
            path = proper
        sources[path] = text.encode()
    if not sources:
        return dict(files)
    engine = find_installation()
    listing = "".join('"./{}"\n'.format(path.replace('"', '\\"')) for path in sources).encode()
    command = [*JAVAC, "-g", "-proc:none", "-cp", engine.jar, "-d", CLASSES, "@.sources"]
    built = machine.compile(Job("java", command, {**sources, ".sources": listing}, engine.mounts))
    # Class files beside the source are from some earlier build.
    kept = {path: data for path, data in files.items() if not path.lower().endswith(".class")}
    return kept | {path: data for path, data in built.items() if path.startswith(f"{CLASSES}/")}


def _choose_robot(
    classes: Mapping[str, JavaClass], files: Mapping[str, bytes], filename: str, entry: str | None
) -> str:
    robots = [
        name
        for name, each in sorted(classes.items())
        if each.flags & (PUBLIC | ABSTRACT) == PUBLIC and "$" not in name and ancestors(name, classes) & ROBOTS
    ]
    if not robots:
        raise InputError(
            f"There is no robot in {filename}. Ringside looks for a public class that extends Robot, AdvancedRobot or "
            f"JuniorRobot, as source or in a jar, and found {', '.join(sorted(classes or files)[:8])}."
        )
    shown = ", ".join(name.replace("/", ".") for name in robots[:8])
    if entry is not None:
        wanted = "/" + re.sub(r"[.\\]", "/", re.sub(r"(?i)\.(java|class)$", "", entry.strip())).lower()
        named = [name for name in robots if wanted.endswith(f"/{name.lower()}") or f"/{name.lower()}".endswith(wanted)]
        if len(named) != 1:
            raise InputError(f"bot.toml names {entry[:100]!r}, but the robots in {filename} are: {shown}.")
        return named[0]
    extended = {parent for name in robots for parent in ancestors(name, classes)}
    described = [f"/{path}" for path in _ending(files, ".properties")]
    words = {"mybot", *re.split(r"[^a-z0-9]+", filename.lower())}
    for preferred in (
        [name for name in robots if any(path.endswith(f"/{name}.properties") for path in described)],
        [name for name in robots if posixpath.basename(name).lower() in words],
        [name for name in robots if name not in extended],
    ):
        robots = [name for name in preferred if name in robots] or robots
    if len(robots) > 1:
        advice = f'Remove all but one, or name it in bot.toml: entry = "{robots[0].replace("/", ".")}"'
        raise InputError(f"More than one robot in {filename}: {shown}. {advice}")
    return robots[0]


def _check_robot(main: str, classes: Mapping[str, JavaClass]) -> None:
    parts = main.split("/")
    if "robocode/BorderSentry" in ancestors(main, classes):
        raise InputError(f"{parts[-1]} is a BorderSentry, which guards a battle and cannot compete in one.")
    for part in (parts[0], parts[-1]):
        if len(part) > MAX_NAME_LENGTH:
            raise InputError(
                f"Robocode takes names of at most {MAX_NAME_LENGTH} characters, and {part[:80]} is longer."
            )


def _resources(files: Mapping[str, bytes], main: str) -> dict[str, bytes]:
    """Its starting data, its own properties, and whatever else lies in its top package."""
    folder, name = posixpath.split(main)
    kept = {}
    for path, data in files.items():
        before, found, rest = f"/{path}".partition(f"/{name}.data/")
        if found and ".data/" not in before + "/":
            kept[f"{main}.data/{rest}"] = data
        elif posixpath.basename(path) == f"{name}.properties":
            kept[f"{main}.properties"] = data
        elif folder and ".data/" not in path.lower():
            top = folder.split("/")[0]
            _, found, rest = f"/{path}".partition(f"/{top}/")
            if found and not path.lower().endswith((".java", ".class", ".jar", ".zip", ".properties", ".team", ".dll")):
                kept[f"{top}/{rest}"] = data
    return kept
