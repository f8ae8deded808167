from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.formats.bracket import bracket, next_games, places


def play_out(count, double, best_of=1, winner=min, absent=()):
    """Entries are numbered by seed."""
    seeds, games, fixtures = list(range(1, count + 1)), defaultdict(list), []
    while due := list(next_games(drawn := bracket(seeds, double, best_of, games, absent), seeds, 1)):
        assert len({entry for fixture in due for entry in fixture.seats}) == 2 * len(due)
        for fixture in due:
            games[fixture.series, frozenset(fixture.seats)].append(winner(fixture.seats))
        fixtures += due
    return drawn, places(drawn, seeds), fixtures


@given(st.integers(2, 33), st.booleans(), st.integers(1, 4), st.randoms(use_true_random=False))
def test_whatever_the_results_one_bot_is_left_and_the_rest_have_lost_enough(count, double, best_of, chance):
    drawn, placed, _ = play_out(count, double, best_of, lambda seats: chance.choice([*seats, None]))

    losses, (champion, *rest) = Counter(series.loser for series in drawn), placed
    assert champion == drawn[-1].winner
    assert losses[champion] <= double
    assert {losses[entry] for entry in rest} == {1 + double}
    assert list(placed.values())[:2] == [1, 2]


@given(st.integers(2, 33))
def test_the_best_seeds_have_the_byes_and_finish_in_order_if_there_is_no_upset(count):
    drawn, placed, _ = play_out(count, double=False)

    byes = sorted(series.winner for series in drawn if series.decided_by == "bye")
    assert byes == list(range(1, (1 << (count - 1).bit_length()) - count + 1))
    assert list(placed) == list(range(1, count + 1))
    assert list(placed.values())[:8] == [1, 2, 3, 3, 5, 5, 5, 5][:count]


def test_double_elimination_tells_more_places_apart():
    assert list(play_out(8, double=True)[1].values()) == [1, 2, 3, 4, 5, 5, 7, 7]


def test_the_final_is_played_again_only_if_the_unbeaten_bot_loses_it():
    winners = iter([1, 2, 2])

    assert [fixture.series for fixture in play_out(2, True)[2]] == ["W1.1", "F1"]
    drawn, placed, fixtures = play_out(2, True, winner=lambda _: next(winners))
    assert [fixture.series for fixture in fixtures] == ["W1.1", "F1", "F2"]
    assert (drawn[-1].winner, placed) == (2, {2: 1, 1: 2})


@pytest.mark.parametrize(
    ("best_of", "games", "winner", "decided_by"),
    [
        (3, [2, 2], 2, "games"),
        (3, [1, 2, 2], 2, "games"),
        (3, [2, None, None], 2, "games"),
        (5, [2, None, 2, None], 2, "games"),
        (2, [1, 2, 2], 2, "sudden death"),
        (1, [None, None, 2], 2, "sudden death"),
        (3, [2, 1, None, None, None], 1, "seeding"),
    ],
)
def test_a_series_ends_by_the_stated_rule_and_no_sooner(best_of, games, winner, decided_by):
    results = iter(games)

    (series,), _, fixtures = play_out(2, False, best_of, lambda _: next(results))

    assert (series.winner, series.decided_by) == (winner, decided_by)
    assert [fixture.seats for fixture in fixtures] == [(1, 2), (2, 1), (1, 2), (2, 1), (1, 2)][: len(games)]


@given(st.integers(3, 12), st.booleans(), st.sets(st.integers(1, 12), max_size=2))
def test_absent_bots_play_nothing_and_win_nothing(count, double, absent):
    drawn, _, fixtures = play_out(count, double, absent=absent)

    assert not absent & {drawn[-1].winner, *(entry for fixture in fixtures for entry in fixture.seats)}


def test_a_changed_result_redraws_what_followed_from_it():
    games = {("W1.1", frozenset((1, 4))): [4], ("W1.2", frozenset((2, 3))): [2], ("W2.1", frozenset((1, 2))): [1]}

    final = bracket([1, 2, 3, 4], False, 1, games)[-1]

    assert (final.players, final.games, final.is_due) == ((4, 2), (), True)
