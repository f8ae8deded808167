"""Keeps a backup made by this release, which test_releases.py then opens with every later one.

Run it as a release is made, and never again for that release: python -m tests.ringside.backup.keep_release
To try it, name another folder to write to. It needs sandboxes, and the package index for chess and one small package.
"""

import json
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.ringside.faults.league import outcome_in, write_league
from tests.support.stack import Running, environment_for, python_in, ringside
from tests.support.waiting import eventually

RELEASES = Path(__file__).with_name("releases")
ROOT = Path(__file__).parents[3]
FOLDER_GAMES = {
    "knapsack": """
        bots = ["house:greedy"]
        stages = [{ format = "solo", generated_secret_maps = 1 }]
    """,
    "light-cycles": """
        bots = ["house:wanderer", "house:hugger", "house:roomy", { path = "house:hugger", name = "twin" }]
        limits = { max_turns = 8 }
        stages = [{ rounds = 1 }]
    """,
}


def call_in(site, module, function):
    """Of a module beside this one, inside the site."""
    code = f"from tests.ringside.backup.{module} import {function}; print(json.dumps({function}()))"
    return python_in({**site, "PYTHONPATH": str(ROOT)}, code)


def write_competitions(folder):
    yield write_league(folder, rounds=2)
    for game, rest in FOLDER_GAMES.items():
        file = folder / f"{game}.toml"
        file.write_text(f'name = "{game}"\ngame = "{ROOT / "examples" / game}"\n{rest}')
        yield file


def play_everything(folder):
    running = Running(folder / "data", "up", "--port", 0, "--slots", 2, RINGSIDE_RUNTIMES=str(folder / "runtimes"))
    try:
        eventually(lambda: "Ctrl-C" in running.output or running.process.poll() is not None, 600, "the site")
        for file in write_competitions(folder):
            played = running.command("run", file)
            assert played.returncode == 0, played.stderr
        call_in(running.environment, "sample_site", "fill")
    finally:
        running.stop()


def main(target):
    backup = target / f"{version('ringside')}.tgz"
    if backup.exists():
        sys.exit(f"{backup} is kept already. Set the new version in pyproject.toml, and run `make setup`.")
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # Under root, bots run as nobody, and read the runtime.
        play_everything(folder)
        site = environment_for(folder / "data", RINGSIDE_RUNTIMES=str(folder / "no-runtimes"))
        expected = outcome_in(site) | {"contents": call_in(site, "contents", "contents")}
        ringside(site, "backup", backup, check=True)
        backup.with_suffix(".json").write_text(json.dumps(expected) + "\n")
    empty = [table for table, rows in expected["contents"]["rows"].items() if not rows]
    print(f"Wrote {backup} ({backup.stat().st_size // 1000} kB). Empty tables: {', '.join(empty)}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else RELEASES)
