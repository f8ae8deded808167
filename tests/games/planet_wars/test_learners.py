import json

from games.planet_wars.game import GAME
from workers.contract import Limits

SHORT = Limits(max_turns=12)


def next_choice(arena, tmp_path, bot, history):
    """The game that the bot adds to this history of games against greedy."""
    memory = tmp_path / "greedy.json"
    memory.write_text(json.dumps(history))
    arena.play(arena.house(bot), arena.house("greedy"), GAME.maps()[0], limits=SHORT, learning=[tmp_path, None])
    *kept, added = json.loads(memory.read_text())
    assert kept == history
    return added


def test_the_bandit_tries_an_untried_opening_before_it_trusts_a_winning_one(arena, tmp_path):
    history = [{"opening": name, "won": True} for name in ("rush", "land-grab", "steady")]

    assert next_choice(arena, tmp_path, "bandit", history)["opening"] == "turtle"


def test_the_bandit_settles_on_the_opening_that_wins(arena, tmp_path):
    history = [{"opening": name, "won": name == "land-grab"} for name in ("rush", "land-grab", "turtle", "steady")]

    assert next_choice(arena, tmp_path, "bandit", history)["opening"] == "land-grab"


def test_per_map_repeats_what_won_here_whatever_happened_elsewhere(arena, tmp_path):
    history = [{"map": "andromeda", "rush": "late", "won": True}, {"map": "vela", "rush": "late", "won": False}]

    assert next_choice(arena, tmp_path, "per-map", history)["rush"] == "late"


def test_per_map_does_not_repeat_a_rush_that_it_no_longer_has(arena, tmp_path):
    history = [{"map": "andromeda", "rush": "renamed", "won": True}]

    assert next_choice(arena, tmp_path, "per-map", history)["rush"] != "renamed"


def test_per_map_switches_after_a_loss_even_from_a_rush_with_a_good_record(arena, tmp_path):
    history = [{"map": "andromeda", "rush": "late", "won": won} for won in (True, True, False)]

    assert next_choice(arena, tmp_path, "per-map", history)["rush"] != "late"


def test_per_map_opens_with_its_prior_choice_for_an_opponent_that_it_was_prepared_for(arena):
    logs = [
        arena.play(arena.house("per-map"), arena.house(name), GAME.maps()[0], limits=SHORT).report.seats[0].log
        for name in ("rush", "greedy")
    ]

    assert "the two-planet rush" in logs[0]
    assert "the all-in rush" in logs[1]


def test_a_learner_records_the_result_that_the_referee_gave(arena, tmp_path):
    ranks = [
        arena.play(arena.house("per-map"), arena.house(name), GAME.maps()[0], learning=[tmp_path, None])
        .report.seats[0]
        .rank
        for name in ("random", "rulebook")
    ]

    assert ranks == [1, 2]
    assert [json.loads((tmp_path / f"{name}.json").read_text())[0]["won"] for name in ("random", "rulebook")] == [
        True,
        False,
    ]
