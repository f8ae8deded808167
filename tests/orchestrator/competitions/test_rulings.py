import pytest

from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands import bot_settings, rulings
from orchestrator.competitions import planning
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.errors import Invalid
from orchestrator.matches import lifecycle
from orchestrator.models import Bot, Match
from orchestrator.reads import rulings as reads
from orchestrator.reads.match_details import match_detail
from tests.events import FOUR, add_stage, backwards, fresh, in_an_hour, pinned, table, two_hours_pass, upload
from tests.factories import claim, make_competition, make_ready, make_user, make_worker, play, play_all, report, tick

pytestmark = pytest.mark.django_db


@pytest.fixture
def plan_one_round_ahead(monkeypatch):
    monkeypatch.setattr(planning, "ROUNDS_AHEAD", 1)
    monkeypatch.setattr(planning, "MATCHES_AHEAD", 1)


@pytest.mark.parametrize(
    ("wanted", "count"),
    [
        (MatchFilter(stage=1), 6),
        (MatchFilter(bot="carol"), 4),
        (MatchFilter(map="map2"), 3),
        (MatchFilter(bot="carol", map="map2"), 2),
        (MatchFilter(worker="slow"), 1),
        (MatchFilter(fault="timeout"), 1),
        (MatchFilter(fault="timeout", bot="bob"), 1),
    ],
)
@pytest.mark.parametrize("action", ["rerun", "void"])
def test_a_ruling_changes_the_matches_of_its_preview_and_its_undo_changes_them_back(action, wanted, count):
    stage = make_competition(rounds=2)
    report(claim(Match.objects.earliest("pk"), "slow"), (1, 2), "slow", seats=[{}, {"fault": "timeout"}])
    play_all()
    before = table()

    assert reads.preview(SYSTEM, "cup", action, wanted).matches == count
    assert table() == before
    ruling = rulings.rule_on_matches(SYSTEM, "cup", action, wanted, "Because.")

    assert Match.objects.exclude(state="done").count() == count
    assert play_all(backwards) == (count if action == "rerun" else 0)
    assert table() != before
    assert reads.preview_undo(SYSTEM, "cup", ruling).matches == count

    rulings.undo_ruling(SYSTEM, "cup", ruling)
    assert play_all() == 0
    assert (table(), fresh(stage).state) == (before, "finished")


def test_a_failed_match_keeps_its_stage_open_until_it_is_rerun():
    stage = make_competition(rounds=1)
    for _ in range(3):
        lifecycle.fail(make_worker(), claim(Match.objects.earliest("pk")).attempt, "No sandbox.")
    play_all()
    assert fresh(stage).state == "running"

    rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(fault="failed", worker="worker"), "Mended.")

    assert play_all() == 1
    assert fresh(stage).state == "finished"
    assert not reads.record(SYSTEM, "cup")[0].can_be_undone


@pytest.mark.usefixtures("plan_one_round_ahead")
def test_a_disqualified_bot_loses_its_results_and_its_future_games_and_an_undo_gives_it_all_of_them():
    make_competition(FOUR, rounds=3, learning=True)
    play_all(limit=4)

    ruling = rulings.disqualify(SYSTEM, "cup", "alice", "Copied code.")
    play_all()
    assert table() == [("bob", 1, 6), ("carol", 2, 6), ("dave", 3, 6), ("alice", None, 0)]

    rulings.undo_ruling(SYSTEM, "cup", ruling)
    play_all()
    assert table() == [("alice", 1, 9), ("bob", 2, 9), ("carol", 3, 9), ("dave", 4, 9)]


def test_a_disqualified_bot_leaves_its_place_in_the_next_stage_to_another():
    make_competition(FOUR, rounds=1)
    final = add_stage(rounds=1, take=2, follows_on=True)

    rulings.disqualify(SYSTEM, "cup", "bob", "Copied code.")
    play_all()

    assert list(pinned(final)) == ["alice", "carol"]


def test_the_game_between_two_disqualified_bots_counts_only_when_both_are_cleared():
    make_competition(rounds=1)
    play_all()
    first, second = (rulings.disqualify(SYSTEM, "cup", name, "Shared code.") for name in ("alice", "bob"))

    rulings.undo_ruling(SYSTEM, "cup", first)
    assert table() == [("alice", 1, 1), ("carol", 2, 1), ("bob", None, 0)]

    rulings.undo_ruling(SYSTEM, "cup", second)
    assert table() == [("alice", 1, 2), ("bob", 2, 2), ("carol", 3, 2)]


@pytest.mark.usefixtures("plan_one_round_ahead")
def test_a_voided_map_is_not_scheduled_again():
    make_competition(rounds=4)

    rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(map="map1"), "It favours the first seat.")

    assert play_all() == 9
    assert set(Match.objects.filter(state="done").values_list("map__name", flat=True)) == {"map2"}


def test_a_cleared_bot_gets_no_results_back_on_a_map_that_was_voided_meanwhile():
    make_competition(rounds=2)
    play_all()
    disqualification = rulings.disqualify(SYSTEM, "cup", "alice", "Copied code.")
    voiding = rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(map="map1"), "It favours the first seat.")

    rulings.undo_ruling(SYSTEM, "cup", disqualification)
    assert table() == [("alice", 1, 2), ("bob", 2, 2), ("carol", 3, 2)]

    rulings.undo_ruling(SYSTEM, "cup", voiding)
    assert table() == [("alice", 1, 4), ("bob", 2, 4), ("carol", 3, 4)]


def test_an_undo_gives_a_closed_ladder_its_results_back_and_plays_nothing_past_the_deadline():
    make_competition(FOUR, format="ladder", deadline=in_an_hour())
    play_all(limit=3)
    played = set(Match.objects.filter(state="done"))
    ruling = rulings.disqualify(SYSTEM, "cup", "alice", "Copied code.")
    assert Match.objects.filter(state="void", finished_at=None).exists()
    two_hours_pass()
    tick()

    rulings.undo_ruling(SYSTEM, "cup", ruling)

    assert play_all() == 0
    assert set(Match.objects.filter(state="done")) == played


def test_a_stage_that_waits_for_a_build_does_not_take_its_best_from_a_table_that_is_being_played_again():
    make_competition(rounds=1)
    final = add_stage(rounds=1, take=2, follows_on=True)
    upload("alice", ready=False)
    play_all()
    assert fresh(final).state == "starting"

    rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(bot="alice"), "Wrong limits.")
    make_ready()
    play_all()

    assert list(pinned(final)) == ["alice", "bob"]


def test_everyone_may_read_why_a_match_was_voided_but_only_organisers_why_a_bot_was_disqualified():
    make_competition(rounds=1)
    play_all()
    first = Match.objects.filter(seats__bot__name="alice").earliest("pk").public_id
    last = Match.objects.exclude(seats__bot__name="alice").get().public_id
    rulings.disqualify(SYSTEM, "cup", "alice", "Copied code.")
    rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(match=last), "Wrong map.")

    assert [match_detail(VISITOR, match).void_reason for match in (first, last)] == ["", "Wrong map."]
    assert match_detail(SYSTEM, first).void_reason == "Copied code."


def test_a_rerun_leaves_alone_the_matches_of_a_retired_bot():
    make_competition(rounds=1)
    play_all()
    alice = Bot.objects.get(name="alice")
    bot_settings.retire_bot(viewer_of(alice.owner), alice.public_id)

    rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(stage=1), "Wrong limits.")

    assert play_all() == 1
    assert Match.objects.filter(state="done").count() == 3


def test_the_record_says_who_did_what_and_why():
    judge, other = make_user("judge"), make_user("other", is_superuser=True)
    make_competition(rounds=1).competition.organisers.add(judge)
    tick()
    play(Match.objects.earliest("pk"))

    ruling = rulings.rule_on_matches(viewer_of(judge), "cup", "void", MatchFilter(bot="bob"), " Wrong upload. ")
    rulings.undo_ruling(viewer_of(other), "cup", ruling, "It was right.")

    assert [(line.summary, line.reason, line.made_by, line.undone_by) for line in reads.record(SYSTEM, "cup")] == [
        ("Undid: Voided 2 matches of bob.", "It was right.", "other", ""),
        ("Voided 2 matches of bob.", "Wrong upload.", "judge", "other"),
    ]
    with pytest.raises(Invalid, match="already been undone"):
        rulings.undo_ruling(SYSTEM, "cup", ruling)


@pytest.mark.parametrize(
    ("wanted", "reason", "message"),
    [
        (MatchFilter(stage=1), " ", "Give a reason"),
        (MatchFilter(), "Why not.", "Choose the matches"),
        (MatchFilter(bot="zed"), "Why not.", "no bot called zed"),
        (MatchFilter(map="moon"), "Why not.", "no map called moon"),
        (MatchFilter(stage=7), "Why not.", "no stage 7"),
        (MatchFilter(fault="rude"), "Why not.", "A fault is one of"),
        (MatchFilter(fault="crash"), "Why not.", "No match fits"),
    ],
)
def test_a_ruling_that_makes_no_sense_is_refused_and_leaves_no_record(wanted, reason, message):
    make_competition()

    with pytest.raises(Invalid, match=message):
        rulings.rule_on_matches(SYSTEM, "cup", "void", wanted, reason)

    assert reads.record(SYSTEM, "cup") == []


def test_a_rerun_that_is_undone_while_its_bot_is_disqualified_stays_undone():
    make_competition(rounds=1)
    play_all()
    before = table()
    rerun = rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(stage=1), "A slow worker.")
    play_all(backwards)
    disqualification = rulings.disqualify(SYSTEM, "cup", "alice", "Copied code.")

    rulings.undo_ruling(SYSTEM, "cup", rerun)
    assert table() == [("bob", 1, 1), ("carol", 2, 1), ("alice", None, 0)]
    rulings.undo_ruling(SYSTEM, "cup", disqualification)

    assert play_all() == 0
    assert table() == before


def test_a_ladder_that_closes_during_a_rerun_waits_for_those_results_and_plays_nothing_else():
    ladder = make_competition(FOUR, format="ladder", deadline=in_an_hour())
    play_all(limit=5)
    before = table()
    rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(stage=1), "A slow worker.")
    two_hours_pass()

    assert play_all() == 5
    assert fresh(ladder).state == "finished"
    assert table() == before
