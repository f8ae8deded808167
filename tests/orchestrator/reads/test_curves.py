from collections import Counter

import pytest

from orchestrator.access import SYSTEM, VISITOR
from orchestrator.competitions import embargo
from orchestrator.reads import curves
from orchestrator.reads.competitions import scope_of
from tests.factories import make_competition, play_all
from tests.seasons import random_games, store

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("seats", [2, 3])
def test_curves_equal_the_games_whether_read_by_round_by_block_or_by_seat(monkeypatch, seats):
    games = random_games(rounds=25, seats=seats)
    scope = store(games)
    for most_points, step in ((100, 1), (5, 10), (2, 20)):
        monkeypatch.setattr(curves, "MAX_POINTS", most_points)
        for opponent, map_name, first in [(o, m, f) for o in ("", "ann") for m in ("", "north") for f in (None, 3)]:
            against, on = scope.entries(opponent) if opponent else (), scope.map(map_name) if map_name else None
            history, expected = curves.history(scope, on, against=against, first=first), Counter()
            for game in games:
                for seat, other in ((seat, other) for seat in game.seats for other in game.seats if seat is not other):
                    if opponent in ("", other.bot) and map_name in ("", game.map) and game.round >= history.first:
                        point = next(at for at, last in enumerate(history.rounds) if game.round <= last)
                        expected[seat.bot, point] += (seat.rank < other.rank) + (seat.rank == other.rank) / 2

            read = {(bot, at): earned for bot, points in history.points.items() for at, earned in enumerate(points)}
            assert (history.step, history.rounds[-1]) == (step, 25)
            assert Counter(read) == expected


def test_a_block_that_is_partly_hidden_shows_only_its_released_rounds(monkeypatch):
    monkeypatch.setattr(curves, "MAX_POINTS", 1)
    stage = make_competition(("alice", "bob"), rounds=4, hidden=True)
    play_all()
    for round_ in stage.round_set.all()[:2]:
        embargo.release(round_)

    assert curves.history(scope_of(VISITOR, "cup")).games == {"alice": [2], "bob": [2]}
    assert curves.history(scope_of(SYSTEM, "cup")).games == {"alice": [4], "bob": [4]}
