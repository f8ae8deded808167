import pytest

from games.interface import InputError
from games.registry import find_game, installed_games


def test_an_installed_game_is_found_by_its_slug():
    assert find_game("planet-wars") in installed_games()


def test_an_unknown_game_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'chess'.*planet-wars"):
        find_game("chess")
