from dataclasses import replace
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.formats.swiss import NEIGHBOURS, SwissEntry, swiss, usual_rounds
from orchestrator.stats.scores import Record
from orchestrator.stats.swiss import SwissScore, swiss_scores


def history(count, rounds, seed):
    """Yields the entries before each round, the round, and the entries after it."""
    chance = Random(seed)
    entries = {entry: SwissEntry(entry, 0) for entry in range(count)}
    for number in range(1, rounds + 1):
        before = dict(entries)
        drawn = swiss(list(entries.values()), [7], number)
        for first, second in (fixture.seats for fixture in drawn.fixtures):
            points = chance.choice([0, 0.5, 1])
            for own, other, won, lead in ((first, second, points, 1), (second, first, 1 - points, -1)):
                one = entries[own]
                entries[own] = SwissEntry(own, one.points + won, one.met | {other}, one.seat_lead + lead, one.byes)
        if drawn.bye is not None:
            one = entries[drawn.bye]
            entries[drawn.bye] = replace(one, points=one.points + 1, byes=one.byes + 1)
        yield before, drawn, dict(entries)


def fewest_rematches(entries):
    """By trying every pairing."""
    if not entries:
        return 0
    if len(entries) % 2:
        least = min(one.byes for one in entries)
        return min(fewest_rematches([one for one in entries if one != out]) for out in entries if out.byes == least)
    first, *rest = entries
    return min((other.entry in first.met) + fewest_rematches([one for one in rest if one != other]) for other in rest)


@settings(max_examples=30)
@given(st.integers(2, 8), st.integers(0, 10**6))
def test_there_is_no_rematch_that_any_other_pairing_would_avoid(count, seed):
    for before, drawn, _ in history(count, count + 1, seed):
        rematches = sum(second in before[first].met for first, second in (one.seats for one in drawn.fixtures))
        assert rematches == fewest_rematches(list(before.values()))


@settings(max_examples=20)
@given(st.integers(12, 60), st.integers(0, 10**6))
def test_everyone_plays_once_a_round_with_balanced_seats_and_fair_byes(count, seed):
    for before, drawn, after in history(count, usual_rounds(count), seed):
        seated = [entry for fixture in drawn.fixtures for entry in fixture.seats]
        assert sorted(seated + ([drawn.bye] if count % 2 else [])) == list(range(count))
        assert all(second not in before[first].met for first, second in (one.seats for one in drawn.fixtures))
        assert all(abs(one.seat_lead) <= 2 and one.byes <= 1 for one in after.values())
        if count % 2:
            assert before[drawn.bye].points == min(one.points for one in before.values() if not one.byes)


def test_the_upper_half_of_those_level_on_points_meets_the_lower():
    entries = [SwissEntry(entry, points=entry < 4) for entry in range(9)]

    drawn = swiss(entries, [7], 1)

    assert [sorted(fixture.seats) for fixture in drawn.fixtures][:2] == [[0, 2], [1, 3]]
    assert drawn.bye == 8


def test_a_bot_that_has_met_all_its_neighbours_is_paired_further_down():
    count = 4 * NEIGHBOURS
    entries = [SwissEntry(0, count, frozenset(range(1, count - 1)))]
    entries += [
        SwissEntry(entry, count - entry, frozenset({0} if entry < count - 1 else ())) for entry in range(1, count)
    ]

    assert sorted(swiss(entries, [7], 1).fixtures[0].seats) == [0, count - 1]


def test_tie_breaks_weigh_the_opponents_points():
    won, drew, lost = Record(1, 0, 0), Record(0, 1, 0), Record(0, 0, 1)
    records = {(1, 2): won, (2, 1): lost, (1, 3): drew, (3, 1): drew}

    scores = swiss_scores([1, 2, 3], records, byes={2: 1, 3: 1})

    assert scores[1] == SwissScore(points=1.5, buchholz=2.5, sonneborn_berger=1.75, wins=1)
    assert scores[3] == SwissScore(points=1.5, buchholz=1.5, sonneborn_berger=0.75, byes=1)
