import random

import pytest

from orchestrator.access import VISITOR
from orchestrator.competitions import embargo
from orchestrator.errors import Invalid, NotFound
from orchestrator.reads import matches
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.matches import Selection
from tests.factories import make_competition, play
from tests.seasons import NAMES, random_games, store

pytestmark = pytest.mark.django_db


def fits(match, wanted):
    """The meaning of a selection, spelt out match by match."""
    if wanted.map and match.map != wanted.map.name:
        return False
    if not (wanted.first_round or 1) <= match.round <= (wanted.last_round or match.round):
        return False
    opponents = [seat for seat in match.seats if seat.name in {player.name for player in wanted.opponent}]

    def result(seat):
        best = min(other.rank for other in (opponents or match.seats) if other is not seat)
        return "win" if seat.rank < best else "draw" if seat.rank == best else "loss"

    return any(
        (not wanted.bot or seat.name == wanted.bot[0].name)
        and (not wanted.opponent or (opponents and seat not in opponents))
        and wanted.seat in (None, seat.position)
        and (not wanted.fault or (seat.fault and wanted.fault in ("any", seat.fault)))
        and wanted.result in ("", result(seat))
        for seat in match.seats
    )


@pytest.mark.parametrize("seats", [2, 3])
def test_any_mix_of_filters_pages_through_exactly_its_matches_and_counts_them(seats):
    scope, rng = store(random_games(seats=seats)), random.Random(seats)
    everything = matches.lines(scope.row.matches.order_by("-pk"))

    def sometimes(*options, otherwise=None):
        return rng.choice(options) if rng.random() < 0.35 else otherwise

    for _ in range(120):
        wanted = Selection(
            *(sometimes(*map(scope.entries, NAMES), otherwise=()) for _ in range(2)),
            map=sometimes(*scope.maps),
            first_round=sometimes(None, 2, 5, 9),
            last_round=sometimes(None, 1, 4, 9),
            result=sometimes(*matches.RESULTS, otherwise=""),
            fault=sometimes("any", "crash", "memory", otherwise=""),
            seat=sometimes(0, 1),
        )
        pages = [matches.page(scope, wanted, 9)]
        while pages[-1].older:
            pages.append(matches.page(scope, wanted, 9, pages[-1].older))
        expected = [match for match in everything if fits(match, wanted)]
        assert [match for page in pages for match in page.matches] == expected, wanted
        assert pages[0].total in (None, len(expected)), wanted


def test_a_download_past_the_limit_is_refused_rather_than_cut_short(monkeypatch):
    scope = store(random_games(rounds=2))
    monkeypatch.setattr(matches, "MAX_AT_ONCE", 6)
    monkeypatch.setattr(matches, "BATCH", 4)
    assert len(list(matches.every(scope, Selection(last_round=1)))) == 6
    with pytest.raises(Invalid, match="at most 6 matches"):
        matches.every(scope, Selection())


def test_a_released_round_is_listed_in_schedule_order_and_a_hidden_match_is_no_cursor():
    stage = make_competition(hidden=True)
    for match in stage.matches.order_by("-pk"):
        play(match)
    embargo.release(stage.round_set.first())
    scope, schedule = scope_of(VISITOR, "cup"), list(stage.matches.order_by("pk").values_list("public_id", flat=True))

    assert [match.id for match in matches.recent(scope, 10)] == schedule[2::-1]
    assert matches.page(scope, Selection(first_round=2), 10).matches == []
    with pytest.raises(NotFound):
        matches.page(scope, Selection(), 10, before=schedule[-1])
