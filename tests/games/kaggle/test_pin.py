"""Naming another version, here a small wheel of our own on an index on loopback."""

import json
import os
import subprocess
import sys

import pytest

from games.errors import InputError
from games.kaggle import pin
from games.kaggle.catalogue import FOLDER_VARIABLE

COMMON = {
    "configuration": {
        "properties": {
            "episodeSteps": {"type": "integer", "default": 1000},
            "actTimeout": {"type": "number", "default": 6},
        }
    },
    "state": {"properties": {"observation": {"properties": {"remainingOverageTime": {"default": 12}}}}},
}
TUG = {"agents": [2, 3], "configuration": {"actTimeout": 2, "rope": {"type": "integer", "default": 9}}}


@pytest.fixture
def wheel(index, monkeypatch, tmp_path):
    """Ringside's own lock is swapped for one of the package alone."""
    files = {
        "schemas.json": json.dumps(COMMON),
        "envs/tug_of_war/tug_of_war.json": json.dumps(TUG),
        "envs/tug_of_war/tug_of_war.py": "raise SystemExit('never run outside a sandbox')\nagents = {'lazy': print}",
        "envs/tug_of_war/README.md": "# Tug\n\nPull harder.",
    }
    (tmp_path / "runtime.lock").write_text(
        '[kaggle]\nrequirements = ["kaggle-environments==1.0"]\nplatforms = ["any"]\n'
        'files.any = [\n    { name = "kaggle-environments", version = "1.0" },\n]\n'
    )
    monkeypatch.setattr(pin, "HERE", tmp_path)
    return index.wheel("kaggle-environments", "9.0", {f"kaggle_environments/{path}": files[path] for path in files})


def with_pin(folder, script):
    environment = os.environ | {FOLDER_VARIABLE: str(folder)}
    script = f"from games.registry import find_game\ngame = find_game('kaggle/tug_of_war')\n{script}"
    return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)


def test_a_game_that_is_new_in_another_version_needs_only_the_pin(wheel, tmp_path):
    assert pin.write_pin("9.0", tmp_path / "pin", wheel.sha256.upper()) == ["tug_of_war"]

    shown = "game.title, game.allowed_seats, game.turn_seconds, game.all_options({})['rope'], *game.house_bots"
    ended = with_pin(tmp_path / "pin", f"print({shown}, game.runtime.summary, game.rules[:12])")

    assert ended.stdout == "Tug Of War [2, 3] 2 9 random lazy kaggle-environments 9.0 Pull harder.\n", ended.stderr


def test_a_wheel_with_another_digest_is_not_installed(wheel, tmp_path):
    with pytest.raises(InputError, match=f"is {wheel.sha256}, not 0000"):
        pin.write_pin("9.0", tmp_path / "pin", "0" * 64)

    assert not (tmp_path / "pin").exists()
    assert not (tmp_path / "runtimes").exists()


def test_a_folder_with_no_pin_says_how_to_write_one(tmp_path):
    assert "python -m games.kaggle.pin VERSION" in with_pin(tmp_path, "").stderr
