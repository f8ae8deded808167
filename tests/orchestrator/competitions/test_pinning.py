from datetime import timedelta

import pytest
from django.utils import timezone

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.bots import versions
from orchestrator.commands import bot_settings, deadlines, entering, membership, rulings, stages
from orchestrator.commands.starting_data import set_starting_data
from orchestrator.competitions import pinning
from orchestrator.competitions import stages as stage_life
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Entrant, Ruling, Stage
from orchestrator.reads import stages as reads
from orchestrator.reads.rulings import preview_undo
from tests.events import HOUR, add_stage, enter, fresh, in_an_hour, pinned, two_hours_pass, upload
from tests.factories import make_competition, make_ready, play_all, tick

pytestmark = pytest.mark.django_db


@pytest.fixture
def stage():
    return make_competition(rounds=1, deadline=in_an_hour(), follows_on=True, start=False)


def move_deadline(to, reason=""):
    deadlines.reschedule(SYSTEM, "cup", 1, deadline=to, starts_at=None, ends_at=None, reason=reason)


def test_nothing_starts_before_the_deadline(stage):
    tick()

    assert fresh(stage).state == "pending"
    with pytest.raises(Invalid, match="before its deadline"):
        stages.start_stage(SYSTEM, "cup")


def test_an_upload_received_in_time_counts_however_late_its_build_ends(stage):
    upload("alice", ready=False)
    two_hours_pass()
    upload("bob", ready=False)

    assert play_all() == 0
    assert fresh(stage).state == "starting"
    make_ready()
    tick()
    assert pinned(stage) == {"alice": 2, "bob": 1, "carol": 1}


def test_a_last_upload_that_fails_leaves_the_one_before_pinned(stage):
    broken = upload("alice", ready=False)
    two_hours_pass()
    upload("alice", ready=False)
    versions.settle(broken, "failed")
    make_ready()

    play_all()

    assert pinned(stage)["alice"] == 1


def test_nothing_done_after_the_deadline_changes_this_stage_or_the_next(stage):
    finals = add_stage(rounds=1, follows_on=True)
    upload("bob")
    late = enter("dave")
    two_hours_pass()
    Entrant.objects.filter(bot=late).update(entered_at=timezone.now())
    upload("alice")
    bob = Bot.objects.get(name="bob")
    bot_settings.select_version(viewer_of(bob.owner), bob.public_id, 1)

    assert pinning.version_for(fresh(finals), bob.entrants.get()).number == 2
    play_all()

    assert pinned(stage) == pinned(finals) == {"alice": 1, "bob": 2, "carol": 1}


def test_an_upload_that_is_still_being_stored_at_the_deadline_is_waited_for(stage, monkeypatch):
    monkeypatch.setattr("orchestrator.competitions.stages.GRACE", HOUR)
    Stage.objects.update(deadline=timezone.now())

    assert play_all() == 0
    assert fresh(stage).state == "starting"


def test_an_extension_goes_on_record_and_lets_a_late_upload_in(stage):
    Stage.objects.update(follows_on=False)
    two_hours_pass()
    upload("alice")

    move_deadline(in_an_hour(), "The lab was closed.")
    two_hours_pass()
    stages.start_stage(SYSTEM, "cup")
    tick()

    assert pinned(stage)["alice"] == 2
    ruling = Ruling.objects.get()
    assert ruling.summary.startswith("Extended the deadline of Round robin from ")
    assert ruling.reason == "The lab was closed."
    with pytest.raises(Invalid, match="entries are pinned"):
        move_deadline(in_an_hour())


def test_a_deadline_cannot_be_moved_into_the_past(stage):
    with pytest.raises(Invalid, match="in the past"):
        move_deadline(timezone.now() - HOUR)

    just_uploaded = upload("alice")
    move_deadline(timezone.now() - timedelta(seconds=50))
    assert fresh(stage).deadline >= just_uploaded.received_at


def test_a_new_stage_cannot_close_a_running_ladder_in_the_past_and_its_deadline_goes_on_record():
    make_competition(format="ladder")

    with pytest.raises(Invalid, match="in the past"):
        add_stage(deadline=timezone.now() - HOUR)
    add_stage(deadline=in_an_hour())

    assert Ruling.objects.get().summary.startswith("Set the deadline of Round robin")


def test_an_extension_at_the_very_moment_of_the_start_holds(stage, monkeypatch):
    two_hours_pass()
    looked = stage_life.obstacle

    def extend_after_looking(due):
        monkeypatch.undo()
        obstacle = looked(due)
        move_deadline(in_an_hour())
        return obstacle

    monkeypatch.setattr(stage_life, "obstacle", extend_after_looking)
    tick()

    assert fresh(stage).state == "pending"


def test_a_stage_starts_by_itself_at_its_time():
    stage = make_competition(starts_at=in_an_hour(), start=False)
    assert play_all() == 0

    two_hours_pass()

    assert play_all() == 6
    assert fresh(stage).state == "finished"


def test_the_organiser_can_stop_waiting_for_a_build_that_never_ends(stage):
    upload("alice", ready=False)
    two_hours_pass()
    play_all()

    stages.stop_waiting(SYSTEM, "cup", 1)

    assert pinned(stage) == {"alice": 1, "bob": 1, "carol": 1}
    assert Ruling.objects.get().kind == "start"


def test_the_organiser_sees_who_has_no_working_entry(stage):
    versions.settle(Bot.objects.get(name="bob").current, "failed")
    upload("carol", ready=False)

    assert [(pin.name, pin.version, pin.problem) for pin in reads.pins(SYSTEM, "cup", 1)] == [
        ("bob", None, "No working version"),
        ("carol", 2, "Still being built"),
        ("alice", 1, ""),
    ]


@pytest.mark.parametrize("by_owner", [True, False])
def test_a_withdrawal_after_the_deadline_can_be_undone_and_lets_nothing_late_in(stage, by_owner):
    bot = Bot.objects.get(name="alice")
    owner = viewer_of(bot.owner)
    two_hours_pass()
    if by_owner:
        entering.withdraw_bot(owner, "cup", bot.public_id)
    else:
        membership.remove_member(SYSTEM, "cup", "alice")
    upload("alice")
    with pytest.raises(Invalid, match="is pinned"):
        set_starting_data(owner, bot.public_id, [("late.py", b"pass")])
    withdrawal = Ruling.objects.get(summary="Withdrew alice.").public_id

    assert "entered again" in preview_undo(SYSTEM, "cup", withdrawal).notes[0]
    rulings.undo_ruling(SYSTEM, "cup", withdrawal)

    assert play_all() == 3
    assert pinned(stage) == {"alice": 1, "bob": 1, "carol": 1}
