from dataclasses import replace

import pytest

from games.registry import find_game
from orchestrator.formats import pairs

GAME = find_game("planet-wars")


def test_each_pair_shares_a_map_that_no_other_pair_has():
    settings = [pairs.setting(GAME, 1, ordinal) for ordinal in range(20)]

    assert settings[::2] == settings[1::2]
    assert len({game_map.text for game_map, _ in settings}) == 10


def test_a_game_with_no_generator_takes_its_own_maps_in_turn_with_fresh_seeds():
    settings = [pairs.setting(replace(GAME, generate_map=None), 1, ordinal) for ordinal in range(0, 40, 2)]

    assert [game_map for game_map, _ in settings] == 2 * list(GAME.maps())
    assert len({seed for _, seed in settings}) == 20


@pytest.mark.parametrize("ranks", [(1, 2), (1, 1), (2, 1, 3), (1, 2, 3, 4), (1, 2, 4, 3)])
def test_an_advantage_of_seat_cancels_within_a_pair(ranks):
    assert pairs.points(0, ranks) + pairs.points(1, ranks) == 1


def test_the_candidate_has_the_first_seat_in_the_first_game():
    assert [pairs.points(0, (1, 2)), pairs.points(1, (1, 2)), pairs.points(0, (1, 3, 2, 4))] == [1, 0, 1]
