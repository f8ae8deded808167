import pytest

from games.planet_wars.game import GAME
from workers.contract import Limits


@pytest.mark.parametrize("name", [name for name in GAME.house_bots if name not in ("futures-max", "champion")])
def test_a_house_bot_plays_the_same_game_every_time(arena, name):
    bots = arena.house(name), arena.house("greedy")
    limits = Limits(max_turns=30, turn_seconds=10)

    first, again = (arena.play(*bots, GAME.maps()[1], limits=limits) for _ in range(2))

    assert first.files[first.report.replay] == again.files[again.report.replay]
    assert first.report.seats[0].score > 0


def test_futures_max_plays_without_a_fault(arena):
    """Its games repeat only on a machine that is quick enough for all of its work."""
    bots = arena.house("futures-max"), arena.house("random")

    own = arena.play(*bots, GAME.maps()[1], limits=Limits(max_turns=6, turn_seconds=10)).report.seats[0]

    assert (own.fault, len(own.turn_ms)) == (None, 6)


@pytest.mark.parametrize(
    ("stronger", "weaker"), [("greedy", "random"), ("rulebook", "greedy"), ("futures", "rulebook")]
)
def test_the_house_bots_form_a_ladder_of_strength(arena, stronger, weaker):
    bots = arena.house(stronger), arena.house(weaker)

    ranks = [arena.play(*bots, game_map).report.seats[1].rank for game_map in GAME.maps()[:4]]

    assert ranks.count(2) >= 3


def test_futures_steals_a_planet_on_the_turn_after_the_enemy_has_paid_for_it(arena):
    owners = arena.owners_against_a_sleeper(
        arena.house("futures"), "P 0 0 1 20 1\nP 30 0 2 1 1\nP 3 0 0 50 5\nF 2 51 1 2 27 5\n"
    )

    assert [turn[2] for turn in owners[4:7]] == [0, 2, 1]


def test_futures_joins_two_planets_to_take_one_that_neither_could_alone(arena):
    owners = arena.owners_against_a_sleeper(
        arena.house("futures"), "P 0 0 1 20 0\nP 8 0 1 20 0\nP 3 0 0 30 5\nP 3 40 2 1 1\n"
    )

    assert [turn[2] for turn in owners[4:6]] == [0, 1]
