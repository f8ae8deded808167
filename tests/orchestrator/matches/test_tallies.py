import random
from collections import Counter

import pytest

from orchestrator.competitions import embargo, planning
from orchestrator.formats.fixtures import Fixture
from orchestrator.matches import corrections, lifecycle, tallies
from orchestrator.models import EntryTally, Match, PairTally, Round, Stage
from tests.factories import make_competition, play, tick

pytestmark = pytest.mark.django_db


def stored(stage):
    """Every tally that is not all zeros, and the rounds' counts."""
    rows = {
        (table.model.__name__, row[: len(table.key)]): row[len(table.key) :]
        for table in (tallies.PAIRS, tallies.ENTRIES, tallies.ROUNDS, tallies.PLACES, tallies.BLOCKS)
        for row in table.model.objects.filter(stage=stage).values_list(*table.key, *table.sums)
        if any(row[len(table.key) :])
    }
    return rows, list(Round.objects.filter(stage=stage).values_list("matches", "done", "void"))


def play_at_random(match, rng):
    places = [rng.randrange(3) for _ in match.seats.all()]
    faults = [None, None, "crash", "timeout", "illegal", "memory"]
    seats = [{"fault": rng.choice(faults), "score": rng.randrange(4), "turn_ms": [rng.random()]} for _ in places]
    for seat in seats:
        seat["places"] = [rng.randint(1, len(seats)) for _ in range(3)]
    play(match, [1 + sum(other < place for other in places) for place in places], seats=seats, turns=rng.randrange(99))


@pytest.mark.parametrize("seed", range(6))
def test_tallies_equal_a_rebuild_whatever_the_order_of_results_rulings_and_releases(seed):
    rng = random.Random(seed)
    stage = make_competition(["a", "b", "c", "d"], rounds=1)
    Stage.objects.update(hidden=True)
    stage.refresh_from_db()
    entries = list(stage.entries.values_list("pk", flat=True))
    for _ in range(3):
        groups = [tuple(rng.sample(entries, rng.randint(2, 4))) for _ in range(4)]
        planning.store_round(stage, [Fixture(n, rng.choice(stage.map_ids), seats) for n, seats in enumerate(groups)])

    for _ in range(60):
        lifecycle.unblock_stage(stage)
        match = rng.choice(list(stage.matches.order_by("pk")))
        if match.state == "ready":
            play_at_random(match, rng)
        elif rng.random() < 0.15:
            embargo.release(match.round)
        else:
            rule = rng.choice([corrections.rerun, corrections.restore, lambda matches: corrections.void(matches, None)])
            rule(Match.objects.filter(pk=match.pk))
    incremental = stored(stage)

    PairTally.objects.update(wins=99)
    Round.objects.update(done=99)
    tallies.rebuild(stage)

    assert incremental == stored(stage)
    games = Counter(stage.matches.filter(state="done").values_list("seats__entry", flat=True))
    assert games.total() > 0
    for entry in entries:
        assert sum(EntryTally.objects.filter(entry=entry).values_list("games", flat=True)) == games[entry]


def test_a_melee_counts_first_place_as_a_win_and_each_pair_by_rank():
    stage = make_competition(["a", "b", "c"], rounds=1)
    a, b, c = stage.entries.all()
    planning.store_round(stage, [Fixture(0, stage.map_ids[0], (a.pk, b.pk, c.pk))])
    tick()

    play(stage.matches.get(round__number=2), (2, 1, 2), seats=[{"score": 10}, {"score": 30}, {"score": 10}])

    rows = EntryTally.objects.order_by("position").values_list("wins", "draws", "losses", "points", "pairs")
    assert list(rows) == [(0, 0, 1, 1, 2), (1, 0, 0, 4, 2), (0, 0, 1, 1, 2)]
    assert PairTally.objects.get(entry=a, opponent=c).draws == 1
    assert PairTally.objects.get(entry=b, opponent=a).share == 75 * 10_000
