import random
from collections import Counter, defaultdict

import pytest

from orchestrator.competitions import embargo, planning
from orchestrator.formats.fixtures import Fixture
from orchestrator.matches import corrections, lifecycle, tallies
from orchestrator.models import BlockTally, EntryTally, Match, PairTally, PlaceTally, Round, RoundTally, Stage
from tests.factories import make_competition, play, tick

pytestmark = pytest.mark.django_db


KEYS = {
    PairTally: ("entry_id", "opponent_id", "map_id", "released"),
    EntryTally: ("entry_id", "map_id", "position", "released"),
    RoundTally: ("entry_id", "round_id", "map_id", "place"),
    PlaceTally: ("entry_id", "map_id", "place", "released"),
    BlockTally: ("entry_id", "opponent_id", "block", "released"),
}
FAULT_COLUMNS = {"crash": "crashes", "timeout": "timeouts", "illegal": "illegals", "memory": "memory_overruns"}


def without_zeros(rows):
    kept = {key: {column: total for column, total in sums.items() if total} for key, sums in rows.items()}
    return {key: sums for key, sums in kept.items() if sums}


def stored(stage):
    """Every column of every tally, and the rounds' counts."""
    rows = {}
    for model, key_columns in KEYS.items():
        for row in model.objects.filter(stage=stage).values():
            del row["id"], row["stage_id"]
            key = [row.pop(column) for column in key_columns]
            rows[model, *key] = row
    for row in Round.objects.filter(stage=stage).values("id", "matches", "done", "void"):
        rows[Round, row.pop("id")] = row
    return without_zeros(rows)


def recount(stage):
    """What `stored` should hold, counted from the matches with none of the tallies' code."""
    rows = defaultdict(Counter)
    for match in stage.matches.all():
        rows[Round, match.round_id]["matches"] += 1
        if match.state in ("done", "void"):
            rows[Round, match.round_id][match.state] += 1
        if match.state == "done":
            for seat in match.seats.all():
                recount_seat(rows, match, seat)
    return without_zeros(rows)


def recount_seat(rows, match, seat):
    entry = seat.entry_id
    released = match.round.released
    block = (match.round.number - 1) // 10
    opponents = list(match.seats.exclude(pk=seat.pk))
    own = rows[EntryTally, entry, match.map_id, seat.position, released]
    in_round = rows[RoundTally, entry, match.round_id, match.map_id, seat.rank]
    in_block = rows[BlockTally, entry, entry, block, released]

    for opponent in opponents:
        result = outcome(seat.rank, opponent.rank)
        total = seat.score + opponent.score
        pair = rows[PairTally, entry, opponent.entry_id, match.map_id, released]
        pair[result] += 1
        pair["share"] += round(1_000_000 * seat.score / total) if total else 500_000
        for sums in (own, in_round, in_block, rows[BlockTally, entry, opponent.entry_id, block, released]):
            sums["points"] += {"wins": 2, "draws": 1, "losses": 0}[result]
            sums["pairs"] += 1
    for place in seat.places:
        rows[PlaceTally, entry, match.map_id, place, released]["rounds"] += 1
    if not seat.places and len(opponents) > 1:
        rows[PlaceTally, entry, match.map_id, seat.rank, released]["rounds"] += 1

    in_round["games"] += 1
    own["games"] += 1
    own[outcome(seat.rank, min(opponent.rank for opponent in opponents))] += 1
    if seat.fault:
        own[FAULT_COLUMNS[seat.fault]] += 1
    own["turns"] += match.turns
    own["mean_turn_us"] += round(seat.mean_ms * 1000)
    own["longest_turn_us"] += round(seat.max_ms * 1000)
    own["rounds_first"] += seat.rounds_first
    own["rounds_played"] += seat.rounds_played


def outcome(rank, other_rank):
    if rank == other_rank:
        return "draws"
    return "wins" if rank < other_rank else "losses"


def play_at_random(match, rng):
    places = [rng.randrange(3) for _ in match.seats.all()]
    faults = [None, None, "crash", "timeout", "illegal", "memory"]
    seats = [{"fault": rng.choice(faults), "score": rng.randrange(4)} for _ in places]
    rounds = rng.choice([0, 3])
    for seat in seats:
        seat["turn_ms"] = [rng.random(), rng.random()]
        seat["places"] = [rng.randint(1, len(seats)) for _ in range(rounds)]
        seat["rounds_first"] = seat["places"].count(1)
        seat["rounds_played"] = rounds
    play(match, [1 + sum(other < place for other in places) for place in places], seats=seats, turns=rng.randrange(99))


@pytest.mark.parametrize("seed", range(6))
def test_tallies_and_their_rebuild_equal_a_plain_recount_whatever_the_order_of_results_rulings_and_releases(seed):
    rng = random.Random(seed)
    stage = make_competition(["a", "b", "c", "d"], rounds=1)
    Stage.objects.update(hidden=True, planned_rounds=8)  # The next three rounds span two blocks.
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
    expected = recount(stage)
    assert {model for model, *_ in expected} == {*KEYS, Round}
    assert stored(stage) == expected

    PairTally.objects.update(wins=99)
    Round.objects.update(done=99)
    tallies.rebuild(stage)

    assert stored(stage) == expected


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
