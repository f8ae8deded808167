import gzip
import json
from dataclasses import replace

import pytest

from games.interface import GameMap
from games.matches.parameters import Parameters
from games.planet_wars.game import GAME
from games.planet_wars.generator import generate_map
from games.planet_wars.maps import MAX_PLANETS
from workers.contract import Limits


@pytest.fixture(scope="module")
def champion(arena):
    return arena.house("champion")


def thinking(bot, share):
    program = bot.program.model_copy(update={"parameters": Parameters(args=[str(share)])})
    return replace(bot, program=program)


def test_it_plays_the_same_game_for_the_same_seed_and_draws_its_outlook(arena, champion):
    bots = thinking(champion, 0.1), arena.house("greedy")
    limits = Limits(max_turns=12, turn_seconds=10)

    first, again = (arena.play(*bots, GAME.maps()[1], limits=limits) for _ in range(2))

    assert first.files[first.report.replay] == again.files[again.report.replay]
    assert "outlook" in first.report.seats[0].drawings


def test_it_keeps_to_a_shorter_turn(arena, champion):
    """It is asked for a hundred times its usual thinking, so only the clock can stop it."""
    limits = Limits(max_turns=3, turn_seconds=0.4)

    own = arena.play(thinking(champion, 100), arena.house("greedy"), GAME.maps()[1], limits=limits).report.seats[0]

    assert (own.fault, len(own.turn_ms)) == (None, 3)


def test_its_quick_player_alone_beats_rulebook(arena, champion):
    bots = thinking(champion, 0), arena.house("rulebook")

    assert [arena.play(*bots, generate_map(seed)).report.seats[1].rank for seed in range(3)] == [2, 2, 2]


def test_it_steals_a_planet_on_the_turn_after_the_enemy_has_paid_for_it(arena, champion):
    position = "P 0 0 1 20 1\nP 30 0 2 1 1\nP 3 0 0 50 5\nF 2 51 1 2 27 5\n"

    owners = arena.owners_against_a_sleeper(thinking(champion, 0), position)

    assert [turn[2] for turn in owners[4:7]] == [0, 2, 1]


def test_it_keeps_its_ships_where_an_enemy_that_waits_would_steal_the_planet(arena, champion):
    """Planet 10 of this map is cheap and rich, and three turns further from the enemy than from home."""
    limits = Limits(max_turns=3, turn_seconds=10)

    def targets(share):
        played = arena.play(arena.house("greedy"), thinking(champion, share), generate_map(6221), limits=limits)
        frames = json.loads(gzip.decompress(played.files[played.report.replay]))["frames"]
        return {fleet[3] for fleet in frames[1]["launched"] if fleet[0] == 2}

    assert 10 not in targets(0)
    assert 10 not in targets(1)


def test_it_counts_a_map_of_a_million_ships_in_larger_units(arena, champion):
    position = "P 0 0 1 900000 1000\nP 5 0 2 300000 1000\n"

    assert arena.owners_against_a_sleeper(thinking(champion, 0.02), position)[-1] == [1, 1]


@pytest.mark.parametrize(
    "position",
    ["P 0 0 1 0 0\nP 1 0 2 0 0\n", "P 0 0 1 50 5\nP 900 0 2 50 5\nP 450 0 0 1 5\nF 2 9 1 0 900 100\n"],
    ids=["no ships", "all out of reach"],
)
def test_it_has_no_fault_on_an_odd_map(arena, champion, position):
    played = arena.play(
        thinking(champion, 0.02), arena.house("rush"), GameMap("odd", position), limits=Limits(max_turns=5)
    )

    assert played.report.seats[0].fault is None


def test_it_has_no_fault_on_a_map_of_the_most_planets(arena, champion):
    position = "".join(f"P {n % 25} {n // 25} {n % 3} {20 + n % 7} {1 + n % 5}\n" for n in range(MAX_PLANETS))
    bots = thinking(champion, 1), thinking(champion, 0)

    played = arena.play(*bots, GameMap("dense", position), limits=Limits(max_turns=2, turn_seconds=2))

    assert played.report.turns == 2
