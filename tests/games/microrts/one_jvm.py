"""The engine as its makers run it, with both bots in one JVM. That JVM is in a sandbox."""

import json
from contextlib import ExitStack, contextmanager
from pathlib import Path

from games.machine import Job
from games.microrts.maps import RUNTIME, read_board
from workers.contract import Limits
from workers.playing.machine import GameMachine

COMMAND = """
path="$RINGSIDE_RUNTIME/microrts.jar:.:*"
javac -J-XX:TieredStopAtLevel=1 -cp "$path" *.java && exec java -XX:+UseSerialGC -Xmx512m -cp "$path" OneJvm
"""


def bot(name, folder="", **properties):
    return {"class": name, "folder": folder, "properties": {key: str(value) for key, value in properties.items()}}


@contextmanager
def one_jvm(build_host, files):
    """Gives `play(map text, bot, bot)`. `files` are the bots' jars and sources."""
    files = {**files, "OneJvm.java": Path(__file__).with_name("OneJvm.java").read_bytes()}
    with ExitStack() as held:
        job = Job("java", ["sh", "-c", COMMAND], files, runtime=RUNTIME)
        process = GameMachine(build_host, Limits(), held, lambda: None).start(job)

        def play(map_text, *bots):
            board = read_board(map_text)
            order = {"map": board.to_xml(), "cycles": board.usual_cycles, "bots": bots}
            process.write(json.dumps(order).encode() + b"\n")
            line = process.read(250)
            assert line, process.post_mortem()
            return json.loads(line)

        yield play
