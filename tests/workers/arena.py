"""Uploads made in memory, and short matches against a bot that does nothing."""

import ctypes
import io
import os
import subprocess
import tarfile
import tempfile
import zipfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from games.registry import find_game
from workers.building.build_host import BuildHost
from workers.building.languages import load_languages
from workers.cache import Cache
from workers.contract import GameRef, Limits, MatchOrder, SeatOrder
from workers.local import Upload, build_bot, play_bots
from workers.sandbox import cleanup
from workers.sandbox.host import find_host

LANGUAGES = load_languages()
GAME = find_game("planet-wars")
MAP = GAME.maps()[0]
IDLE_SHELL = 'while read -r line; do [ "$line" = go ] && echo go; done; exit 0\n'
IDLE_PYTHON = 'import sys\nfor line in sys.stdin:\n    if line.strip() == "go":\n        print("go", flush=True)\n'
IDLE_C = """#include <stdio.h>
int main(void) {
    char line[999];
    while (fgets(line, sizeof line, stdin))
        if (line[0] == 'g') { puts("go"); fflush(stdout); }
    return 0;
}
"""
IDLE_JAVA = """public class MyBot {
    public static void main(String[] arguments) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        while (in.hasNextLine()) if (in.nextLine().equals("go")) System.out.println("go");
    }
}
"""
BOTS = {path.name: path.read_text() for path in (Path(__file__).parent / "bots").glob("*.py")}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zip_of(files, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tar_of(files, compression=""):
    """A value may be a TarInfo, for what is not a file."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                archive.addfile(content)
            else:
                member = tarfile.TarInfo(name)
                member.size = len(as_bytes(content))
                archive.addfile(member, io.BytesIO(as_bytes(content)))
    return packed.getvalue()


def special(kind, target=""):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


def built(build_host, files, name="bot"):
    return build_bot(build_host, Upload(name, f"{name}.zip", zip_of(files)))


def order_for(build_host, script=IDLE_SHELL, read=None, **limits):
    seat = SeatOrder(name="bot", program=built(build_host, {"run.sh": script}).program, environment={}, read=read or {})
    return MatchOrder(
        attempt="one",
        lease_seconds=30,
        game=GameRef(slug=GAME.slug),
        map_name=MAP.name,
        map_text=MAP.text,
        seed=1,
        limits=Limits(**limits),
        seats=[seat, seat],
    )


def sample(name, **data):
    """One of bots/, with data files beside it."""
    return {"MyBot.py": BOTS[f"{name}.py"], "turns.py": BOTS["turns.py"], **data}


def match(build_host, files, opponent=None, learning=(), **limits):
    bots = [built(build_host, files), built(build_host, opponent or {"run.sh": IDLE_SHELL}, "opponent")]
    return play_bots(build_host, GAME, bots, MAP, 1, Limits(**{"max_turns": 3, **limits}), learning).report


def seat(build_host, files, **limits):
    """The first seat's report, from a match in which its opponent came to no harm."""
    report = match(build_host, files, **limits)
    assert report.seats[1].fault is None, report.seats[1]
    return report.seats[0]


def plays(build_host, files, **limits):
    """Its log, from a match without a fault."""
    report = seat(build_host, files, **limits)
    assert report.fault is None, f"{report.detail}\n{report.log}"
    return report.log


def plays_with(build_host, runtimes, files):
    return plays(BuildHost(build_host.host, build_host.cache, LANGUAGES, runtimes=runtimes), files)


def user_id(build_host):
    return os.geteuid()


def beside_busy_loops(build_host, seconds):
    """The loops and the match share one core."""
    seat(build_host, sample("computes", seconds=seconds), max_turns=1)
    allowed = os.sched_getaffinity(0)
    with ExitStack() as held:
        os.sched_setaffinity(0, {min(allowed)})
        held.callback(os.sched_setaffinity, 0, allowed)
        for _ in range(4):
            loop = ["/bin/bash", "-c", "while ((SECONDS < 60)); do :; done"]
            held.callback(held.enter_context(subprocess.Popen(loop, cwd="/")).kill)
        return seat(build_host, sample("computes", seconds=seconds), turn_seconds=0.1, max_turns=5)


def leave_root():
    """In a process of its own. Python itself may be unreadable afterwards, so everything is used once first."""
    if os.geteuid() == 0:
        with tempfile.TemporaryDirectory() as folder:
            match(BuildHost(find_host(), Cache(Path(folder))), sample("idle"), learning=[Path(folder, "none"), None])

        cleanup.dismiss()
        os.setgroups([])
        os.setgid(54321)
        os.setuid(54321)
        ctypes.CDLL(None).prctl(4, 1, 0, 0, 0)  # PR_SET_DUMPABLE, as after a sign-in.
        os.environ["PATH"] = "/usr/bin:/bin"
    os.environ["RINGSIDE_CGROUPS"] = "off"


@cache
def _build_host_in(folder):
    return BuildHost(find_host(), Cache(Path(folder)), LANGUAGES)


def in_own_build_host(folder, function, *arguments, **options):
    return function(_build_host_in(folder), *arguments, **options)
