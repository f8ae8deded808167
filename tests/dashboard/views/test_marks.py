import pytest

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import entering, membership, rulings, teams
from orchestrator.models import Bot, Team
from tests.events import FOUR, add_stage
from tests.factories import make_competition, make_user, play_all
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
