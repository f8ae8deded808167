"""Runs the engine on a match's two bots, or reads a replay that it is given, and reports what the replay says."""

import json
import subprocess
import sys
from pathlib import Path

from replays import Unreadable, read_matches

FROM_THE_KIT = ("engine.jar", "game-configs.json")
RECORD_PIECE = 1_000_000


def order(do: str, **details: object) -> None:
    print(json.dumps({"do": do, **details}, separators=(",", ":")), flush=True)


def run_engine(commands: list[str]) -> str:
    """The replay that it wrote."""
    for name in FROM_THE_KIT:
        if not Path(name).is_file():
            sys.exit(f"{name} is missing. Copy it from your own Terminal starter kit into this game's folder.")
    earlier = set(Path().glob("replays/*.replay"))
    Path("replays").mkdir(exist_ok=True)
    engine = ["java", "-Xmx1500m", "-jar", "engine.jar", "work", *commands]
    status = subprocess.run(engine, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode
    written = set(Path().glob("replays/*.replay")) - earlier
    if not written:
        sys.exit(f"The engine ended with status {status}, and wrote no replay. Check `replaySave` in its settings.")
    return written.pop().read_text(encoding="utf-8", errors="replace")


def main() -> None:
    start = json.loads(sys.stdin.buffer.readline())
    try:
        matches = read_matches(start["record"] if "record" in start else run_engine(start["commands"]))
    except Unreadable as problem:
        sys.exit(str(problem))
    for match in matches:
        for frame in match.frames:
            order("frame", frame=frame)
        for at in range(0, len(match.text), RECORD_PIECE):
            order("record", text=match.text[at : at + RECORD_PIECE])
        order("finish", **match.result, more=match is not matches[-1])


if __name__ == "__main__":
    main()
