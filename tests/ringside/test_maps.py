from dataclasses import replace

from games.interface import GameMap
from games.registry import find_game
from ringside.local.maps import choose_map


def test_a_game_with_no_generator_may_have_a_map_of_its_own_called_generated():
    own = GameMap("generated", "made beforehand")
    game = replace(find_game("planet-wars"), generate_map=None, maps=lambda: [GameMap("other", "x"), own])

    assert choose_map(game, "generated", 0) == own
