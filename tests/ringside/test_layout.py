import re
from pathlib import Path

import pytest

from games.registry import BUILT_IN, BUILT_IN_FAMILIES

ROOT = Path(__file__).parents[2]
CORE = ("ringside", "dashboard", "orchestrator", "workers", "games", "templates", "static")
GAME_FOLDERS = [module.split(".")[1] for module in (*BUILT_IN.values(), *BUILT_IN_FAMILIES.values())]


def texts_in(*folders):
    for folder in folders:
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                yield path.relative_to(ROOT), path.read_text(errors="replace")


def may_name_games(path):
    """A game's own folder, the registry, and the demo's competition files."""
    is_a_games_own = path.parts[0] == "games" and path.parts[1] in (*GAME_FOLDERS, "registry.py")
    return is_a_games_own or (path.is_relative_to("ringside/competition_files") and path.suffix == ".toml")


@pytest.mark.parametrize("package", ["ringside", "dashboard", "orchestrator", "workers", "games"])
def test_a_top_package_has_at_most_ten_loose_modules(package):
    loose = sorted(path.name for path in (ROOT / package).glob("[!_]*.py"))

    assert 0 < len(loose) <= 10, loose


def test_the_core_names_no_game():
    names = re.compile("|".join(folder.replace("_", ".?") for folder in GAME_FOLDERS), re.IGNORECASE)
    core = {path: text for path, text in texts_in(*CORE) if not may_name_games(path)}

    assert Path("ringside/settings.py") in core
    assert [(str(path), found[0]) for path, text in core.items() if (found := names.search(f"{path} {text}"))] == []


@pytest.mark.parametrize("game", GAME_FOLDERS)
def test_a_game_uses_nothing_of_another_games_folder(game):
    others = re.compile(rf"\bgames[./](?:{'|'.join(set(GAME_FOLDERS) - {game})})\b")

    assert [str(path) for path, text in texts_in(f"games/{game}") if others.search(text)] == []
