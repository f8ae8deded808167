import pytest

from orchestrator.infra import storage
from orchestrator.matches import corrections
from orchestrator.matches.learning import Written, merge
from orchestrator.models import Competition, Match, Snapshot
from tests.factories import claim, make_competition, play, play_all, report, tick
from workers.contract import MB, Limits


def reads(order, name):
    seat = next(seat for seat in order.seats if seat.name == name)
    return {path: storage.load_blob(digest) for path, digest in seat.read.items()}


def matches_of(stage, name, number):
    return list(stage.matches.filter(round__number=number, seats__bot__name=name).order_by("ordinal"))


def play_writing(match, name, files):
    order = claim(match)
    report(order, (1, 2), writes=[files if seat.name == name else {} for seat in order.seats])


@pytest.fixture
def stage(db):
    return make_competition(["a", "b", "c", "d"], rounds=3, learning=True)


def test_writes_are_merged_in_schedule_order_not_finishing_order(stage):
    first, second, third = matches_of(stage, "a", 1)
    play_writing(third, "a", {"shared": b"third"})
    play_writing(second, "a", {"shared": b"second"})
    play_writing(first, "a", {"shared": b"first", "own": b"kept"})
    play_all(limit=3)
    tick()

    assert reads(claim(matches_of(stage, "a", 2)[0]), "a") == {"shared": b"third", "own": b"kept"}
    [clash] = Snapshot.objects.get(entry__entrant__handle="a", round_number=2).problems
    assert clash["matches"] == [first.public_id, second.public_id, third.public_id]


def test_a_match_waits_for_its_own_entries_and_no_others(stage):
    for match in stage.matches.filter(round__number=1):
        if {seat.bot.name for seat in match.seats.all()} != {"c", "d"}:
            play(match)
    tick()

    [ready] = stage.matches.filter(round__number=2, state="ready")
    assert {seat.bot.name for seat in ready.seats.all()} == {"a", "b"}


def test_a_rerun_reads_what_the_first_run_read_and_changes_no_sealed_snapshot(stage):
    for number in (1, 2, 3):
        for match in stage.matches.filter(round__number=number):
            play_writing(match, "a", {"round": str(number).encode()})
        if number < 3:
            tick()
    match = matches_of(stage, "a", 2)[-1]
    sealed = list(Snapshot.objects.filter(round_number=3).values_list("files", flat=True))

    corrections.rerun(Match.objects.filter(pk=match.pk))
    tick()
    order = claim(match)
    report(order, (1, 2), writes=[{"round": b"again"}] * 2)
    tick()

    assert reads(order, "a") == {"round": b"1"}
    assert list(Snapshot.objects.filter(round_number=3).values_list("files", flat=True)) == sealed


def test_the_last_rounds_writes_are_sealed_when_the_stage_ends(stage):
    play_all()

    assert Snapshot.objects.filter(round_number=4).count() == 4


def test_aliases_hide_opponents_names_and_stay_the_same(stage):
    Competition.objects.update(use_aliases=True)
    orders = [claim(match) for match in matches_of(stage, "a", 1)]

    known = [next(s for s in order.seats if s.name != "a").environment["RINGSIDE_OPPONENTS"] for order in orders]
    assert set(known) == {stage.competition.entrants.get(handle="a").alias}


def test_a_match_whose_writes_would_pass_the_quota_is_left_out_and_reported():
    snapshot = {"book": ["old", MB // 2]}
    writes = [Written("m1", {"big": ["x", MB]}), Written("m2", {"small": ["y", 10]}, problem="A link was dropped.")]

    files, problems = merge(snapshot, writes, Limits(learning_mb=1))

    assert set(files) == {"book", "small"}
    assert [problem["matches"] for problem in problems] == [["m1"], ["m2"]]
    assert "limit is 1 MB" in problems[0]["message"]


def test_a_file_replaces_a_folder_of_its_name_and_a_folder_a_file():
    files, _ = merge({"a/b": ["1", 1], "c": ["2", 1]}, [Written("m", {"a": ["3", 1], "c/d": ["4", 1]})], Limits())

    assert set(files) == {"a", "c/d"}


def test_writing_the_same_bytes_twice_is_no_clash():
    assert merge({}, [Written("m1", {"f": ["1", 1]}), Written("m2", {"f": ["1", 1]})], Limits())[1] == []
