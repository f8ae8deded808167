"""Playing a battle: each robot in a jar of its own, and the driver around the engine, all in one sandbox."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

import orjson

from games.interface import Fault, Guest, HostFailure, InputError, Match, Outcome
from games.machine import Job, Machine
from games.robocode import battlefields
from games.robocode.installation import Installation, find_installation
from games.robocode.record import Record
from games.robocode.uploads import JAVAC
from games.seeds import derive_seed

DRIVER = Path(__file__).with_name("driver")
MB = 1024 * 1024
ENGINE_MB = 384
"""For the JVM itself, beside the heap that the robots share."""
PATIENCE_SECONDS = 120
JAVA = [
    "java",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+DisableExplicitGC",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
    # A Java with no security manager (24 and later) refuses to start with this, which is what we want.
    "-Djava.security.manager=allow",
    # Without the first of these the engine crashes, and exits with status 0.
    "--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED",
    "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
    "--add-opens=java.desktop/sun.awt=ALL-UNNAMED",
]
ENGINE_WAIT_NANOS = 3000
"""The engine's own clock runs on wall time, so it is set to hardly wait at all. driver/Clock.java does the waiting."""


def play(match: Match) -> Outcome:
    assert match.machine, "an engine needs a sandbox of its own"
    try:
        engine = find_installation()
        driver = _driver(match.machine, engine)
    except InputError as error:
        raise HostFailure(f"Robocode cannot run here. {error}") from None
    barred: dict[int, tuple[Fault, str]] = {}
    while True:
        record = _fight(match, match.machine, engine, driver, barred)
        if record.finished:
            return record.outcome()
        barred[record.memory_hog()] = Fault.MEMORY, f"used more than the battle's {match.memory_mb} MB of memory"


def _driver(machine: Machine, engine: Installation) -> dict[str, bytes]:
    sources = {path.name: path.read_bytes() for path in sorted(DRIVER.glob("*.java"))}
    command = [*JAVAC, "-nowarn", "-proc:none", "-cp", engine.jar, "-d", "driver", *sources]
    built = machine.compile(Job("java", command, sources, engine.mounts))
    return {path: content for path, content in built.items() if path.endswith(".class")}


def _fight(
    match: Match, machine: Machine, engine: Installation, driver: dict[str, bytes], barred: dict[int, tuple[Fault, str]]
) -> Record:
    field = battlefields.parse(match.map.text)
    playing = {seat: guest for seat, guest in enumerate(match.guests) if seat not in barred}
    settings = f"robocode.cpu.constant={ENGINE_WAIT_NANOS}\nrobocode.robot.filesystem.quota={match.learning_mb * MB}\n"
    files = {**driver, "config/robocode.properties": settings.encode()}
    files |= {f"robots/{seat}.jar": _jar(guest) for seat, guest in playing.items()}
    folders = {seat: f"saved/{seat}/own/{guest.entry.split('.')[-1]}.data" for seat, guest in playing.items()}
    seed = derive_seed(match.seed, "robocode")
    command = [
        *JAVA,
        f"-Xmx{match.memory_mb}m",
        f"-DRANDOMSEED={seed}",
        "-cp",
        f"{engine.jar}:driver",
        "ringside.Battle",
    ]
    process = machine.start(
        Job(
            "java",
            command,
            files,
            engine.mounts,
            saves={folders[seat]: _starting_data(guest) for seat, guest in playing.items()},
            memory_mb=match.memory_mb + ENGINE_MB,
            processes=64 + 8 * len(playing),
        )
    )
    # Robots can read the command line, so who is playing goes by standard input.
    names = _names(match.guests)
    rules = (field.width, field.height, field.rounds, match.max_turns, round(match.turn_seconds * 1e9), len(names))
    lines = [" ".join(map(str, rules))]
    lines += [f"{seat} {_path(guest)} {names[seat]}" for seat, guest in playing.items()]
    process.write("\n".join([*lines, "", ""]).encode())
    record = Record(match, field, barred)
    # The longest silence is a round's start, when each robot has 150 turns' time.
    patience = PATIENCE_SECONDS + 150 * match.turn_seconds * len(playing)
    try:
        while not (record.finished or record.out_of_memory) and (line := process.read(patience)) is not None:
            record.add(orjson.loads(line))
    except (HostFailure, orjson.JSONDecodeError) as error:
        raise HostFailure(f"Robocode failed. {error}") from None
    ended = process.post_mortem()
    if record.finished:
        for seat, guest in playing.items():
            guest.writes, guest.write_problem = process.saved(folders[seat])
    elif "OutOfMemoryError" not in ended and not record.out_of_memory:
        raise HostFailure(f"Robocode stopped before the battle was over. {ended}")
    return record


def _path(guest: Guest) -> str:
    return guest.entry.replace(".", "/")


def _names(guests: Sequence[Guest]) -> list[str]:
    """What robots call each other. The handle takes the place of the version, so two uploads of one class differ."""
    hidden = any(guest.known_as != guest.handle for guest in guests)
    names = [f"{'hidden.Robot' if hidden else guest.entry} {guest.known_as}" for guest in guests]
    return [f"{name} ({seat + 1})" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def _starting_data(guest: Guest) -> dict[str, bytes]:
    """The engine would put a jar's data back over what was learned, so that is kept out of the jar."""
    prefix = f"{_path(guest)}.data/"
    packaged = {path.removeprefix(prefix): data for path, data in guest.files.items() if path.startswith(prefix)}
    # A robot can reach no folder inside its own, and a folder might clash with a file's name.
    return {path: data for path, data in {**packaged, **guest.read}.items() if "/" not in path}


def _jar(guest: Guest) -> bytes:
    described = f"{_path(guest)}.properties"
    properties = f"robot.classname={guest.entry}\nrobot.version={guest.handle}\n".encode("ascii", "backslashreplace")
    # The engine treats data files as it did in the version that a robot was packaged by.
    if made_by := re.search(rb"(?m)^robocode\.version *= *(\d{1,3}(\.\d{1,3}){1,3})", guest.files.get(described, b"")):
        properties += b"robocode.version=" + made_by[1] + b"\n"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as jar:
        for path, content in {**guest.files, described: properties}.items():
            if ".data/" not in path:
                jar.writestr(path, content)
    return packed.getvalue()
