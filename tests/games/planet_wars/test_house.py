import pytest

from games.planet_wars.game import GAME
from workers.contract import Limits


@pytest.mark.parametrize("name", GAME.house_bots)
def test_a_house_bot_plays_the_same_game_every_time(arena, name):
    bots = arena.house(name), arena.house("greedy")
    limits = Limits(max_turns=6 if name == "futures-max" else 30, turn_seconds=10)

    first, again = (arena.play(*bots, GAME.maps()[1], limits=limits) for _ in range(2))

    assert first.files[first.report.replay] == again.files[again.report.replay]
    assert first.report.seats[0].score > 0


@pytest.mark.parametrize(
    ("stronger", "weaker"), [("greedy", "random"), ("rulebook", "greedy"), ("futures", "rulebook")]
)
def test_the_house_bots_form_a_ladder_of_strength(arena, stronger, weaker):
    bots = arena.house(stronger), arena.house(weaker)

    ranks = [arena.play(*bots, game_map).report.seats[1].rank for game_map in GAME.maps()[:4]]

    assert ranks.count(2) >= 3
