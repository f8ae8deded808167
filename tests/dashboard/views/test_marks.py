import pytest

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.bots import versions
from orchestrator.commands import bot_settings, entering, membership, rulings, stages, teams
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Competition, Team, User
from tests.events import FOUR, add_stage, in_an_hour, two_hours_pass, upload
from tests.factories import make_bot, make_competition, make_user, play_all
from tests.seasons import csv_rows
from tests.support.visits import signed_in

pytestmark = pytest.mark.django_db


def test_the_marks_have_a_row_for_each_teammate_and_absentee_and_places_pass_over_bots_that_cannot_win():
    organiser = make_user("organiser", is_organiser=True)
    make_competition(FOUR, organiser=organiser, rounds=1, hidden=True)
    add_stage(format="single-elimination", name="Final", take=2, eligible_only=True, follows_on=True)
    alice, bob = Bot.objects.filter(name__in=["alice", "bob"]).order_by("name")
    entering.set_eligible(SYSTEM, "cup", alice.public_id, False)
    teams.create_team(viewer_of(bob.owner), "=Owls")
    teams.join_team(viewer_of(make_user("mate")), Team.objects.get().join_code)
    Bot.objects.filter(pk=bob.pk).update(team=Team.objects.get())
    membership.add_members(SYSTEM, "cup", make_user("idle").username)
    rulings.disqualify(SYSTEM, "cup", "dave", "Copied code.")
    play_all()

    rows = csv_rows(signed_in(organiser), "/c/cup/manage/marks.csv")

    shown = ["Username", "Team", "Bot", "Status", "1. Round robin: place", "1. Round robin: score %", "2. Final: place"]
    assert [[row[title] for title in shown] for row in rows] == [
        ["alice", "", "alice", "not eligible", "", "100.0", ""],
        ["bob", "'=Owls", "bob", "", "1", "50.0", "1"],
        ["carol", "", "carol", "", "2", "0.0", "2"],
        ["dave", "", "dave", "disqualified", "", "", ""],
        ["idle", "", "", "no entry", "", "", ""],
        ["mate", "'=Owls", "bob", "", "1", "50.0", "1"],
    ]


def team_of(bot, *mates):
    owner = viewer_of(bot.owner)
    team = teams.create_team(owner, "Owls")
    bot_settings.change_bot(owner, bot.public_id, name=bot.name, description="", is_public=True, team=team)
    for mate in mates:
        teams.join_team(viewer_of(make_user(mate)), Team.objects.get().join_code)
    return team


def test_the_marks_tell_of_what_changed_after_the_deadline_and_a_teammate_cannot_take_one_away():
    organiser = make_user("organiser", is_organiser=True)
    make_competition(["alice", "bob"], organiser=organiser, rounds=1, deadline=in_an_hour(), start=False)
    alice = Bot.objects.get(name="alice")
    team = team_of(alice, "ousted", "wavering")
    slow = make_bot("slow", make_user("slow"), ready=False)
    entering.enter_bot(viewer_of(slow.owner), "cup", slow.public_id)
    versions.settle(slow.versions.get(), "failed")
    two_hours_pass()
    upload("slow")
    stages.start_stage(SYSTEM, "cup")
    play_all()

    for name in ("ousted", "wavering"):
        teams.remove_from_team(viewer_of(alice.owner), team, name)
    for person in (User.objects.get(username="wavering"), make_user("rider")):
        teams.join_team(viewer_of(person), Team.objects.get().join_code)

    rows = csv_rows(signed_in(organiser), "/c/cup/manage/marks.csv")
    assert [
        (row["Username"], row["Status"], row["Note"].partition(" on ")[0], row["1. Round robin: place"]) for row in rows
    ] == [
        ("alice", "", "", "1"),
        ("bob", "", "", "2"),
        ("ousted", "", "left", "1"),
        ("rider", "", "joined", "1"),
        ("slow", "too late", "", ""),
        ("wavering", "", "", "1"),
    ]


def test_joining_a_team_gains_nobody_a_second_bot():
    make_competition(["alice", "bob"], start=False)
    Competition.objects.update(bots_per_owner=1)
    alice, bob = Bot.objects.filter(name__in=["alice", "bob"]).order_by("name")
    team_of(alice)
    code = Team.objects.get().join_code

    with pytest.raises(Invalid, match="bob has no place left"):
        teams.join_team(viewer_of(bob.owner), code)
    assert not bob.owner.teams.exists()
    entering.withdraw_bot(viewer_of(bob.owner), "cup", bob.public_id)
    assert teams.join_team(viewer_of(bob.owner), code) == "Owls"
