import shutil
from pathlib import Path

import pytest

from games.interface import InputError
from games.registry import find_game
from orchestrator import catalogue
from orchestrator.errors import Invalid
from orchestrator.infra import storage
from orchestrator.models import GameBundle

pytestmark = pytest.mark.django_db
EXAMPLE = Path(__file__).parents[2] / "examples/light-cycles"


def changed(tmp_path, old, new):
    folder = Path(shutil.copytree(EXAMPLE, tmp_path / "game"))
    (folder / "game.toml").write_text((folder / "game.toml").read_text().replace(old, new))
    return find_game(str(folder))


def test_a_kept_game_outlives_its_folder_and_the_newest_is_in_force(tmp_path):
    for game in (find_game(str(EXAMPLE)), find_game(str(EXAMPLE)), changed(tmp_path, "400", "9")):
        catalogue.store_game(game)
    shutil.rmtree(tmp_path / "game")

    assert GameBundle.objects.count() == 2
    assert catalogue.game_named("light-cycles").max_turns == 9
    assert [game.slug for game in catalogue.all_games()].count("light-cycles") == 1


def test_a_name_from_a_page_is_never_a_path():
    with pytest.raises(InputError, match="no game called"):
        catalogue.game_named(str(EXAMPLE))


def test_a_folder_cannot_replace_an_installed_game(tmp_path):
    with pytest.raises(Invalid, match="another game called planet-wars"):
        catalogue.store_game(changed(tmp_path, "Light Cycles", "Planet Wars"))


def test_a_configured_game_travels_to_any_worker_with_its_referees_language(monkeypatch):
    monkeypatch.setenv("RINGSIDE_GAMES", str(EXAMPLE))

    assert storage.load_blob(catalogue.game_ref("light-cycles").bundle)
    assert catalogue.match_needs("light-cycles", ["c"]) == "language:c,language:python"


def test_robocode_waits_for_a_worker_with_the_engine_and_says_how_to_install_it():
    needs = catalogue.build_needs("robocode", "")

    assert needs == "game:robocode"
    assert "apt install robocode" in catalogue.advice_for(needs)
