"""A plug-in game whose referee and launched bots need a runtime. Its pin is kept beside its metadata."""

import json
import os
from dataclasses import asdict, replace
from importlib.metadata import distribution
from pathlib import Path

import pytest

from games import registry
from games.interface import Game, GameMap, HouseBot, Launch, Outcome, SeatFault, SeatOutcome
from games.machine import Referee
from games.runtimes.pins import Pin

REFEREE = b"import dice\nprint(dice.VERSION)\n"


def launch(submission):
    if "agent.py" in submission.files:
        return Launch(submission.files, "python", "agent.py", uses_runtime=True)
    return None


def game_with(pin):
    """A match's ending is the version of `dice` that its referee saw, and then what each bot said."""
    referee = Referee({"main.py": REFEREE}, 256, relays=False, runtime=pin)

    def said(seat):
        seat.send("speak\n")
        try:
            return seat.receive(30)[0]
        except SeatFault as fault:
            return fault.detail

    def play(match):
        words = [match.machine.start_referee(referee).read(30).decode().strip(), *map(said, match.seats)]
        return Outcome([SeatOutcome(1, 0) for _ in match.seats], 1, " | ".join(words), ["", ""])

    house = {"random": HouseBot([Path(__file__).with_name("toy_house") / "random"], "")}
    plain = Game("dice", "Dice", "Roll them.", "", 2, 2, 30, 1, play, lambda: [GameMap("table", "")], str)
    return replace(plain, runtime=pin, launcher=launch, house_bots=house)


def __getattr__(name):
    if name != "GAME":
        raise AttributeError(name)
    return game_with(Pin.from_json(json.loads(distribution("dice-game").read_text("pin.json"))))


@pytest.fixture
def dice(index, tmp_path, monkeypatch):
    """The game is known to this process and any that it starts. Gives its pin; the runtime is not installed."""
    pin = index.runtime("dice")
    (package := tmp_path / "plug-ins/dice_game-1.0.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: dice-game\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[ringside.games]\ndice = {__name__}:GAME\n")
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(package.parent), str(Path(__file__).parents[2])]))
    (package / "pin.json").write_text(json.dumps(asdict(pin)))
    registry._plug_ins.cache_clear()
    yield pin
    registry._plug_ins.cache_clear()
