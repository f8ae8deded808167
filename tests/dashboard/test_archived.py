"""Life goes on for the bots and people of an archived competition, and none of it shows in its pages."""

import re
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from selectolax.lexbor import LexborHTMLParser

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.bots import versions
from orchestrator.commands import accounts, archiving, bot_settings, deadlines, entering, membership, stages, teams
from orchestrator.errors import Invalid
from orchestrator.models import ArchivedRoster, Bot, Match, Team, User
from orchestrator.reads.marks import mark_sheet
from tests.courses import mark_by
from tests.events import FOUR, add_stage, in_an_hour, upload
from tests.factories import make_bot, make_competition, make_user, play_all
from tests.support.routes import Caller, all_routes

pytestmark = pytest.mark.django_db

RECORD = re.compile(r"(/c|/api/v1/competitions)/{slug}.*|(/m|/api/v1/matches)/{match_id}.*|/")
NOT_THE_RECORD = re.compile(r".*/(operations|manage/(bots|archive))/?")
"""Workers, disk use, and the organiser's list of how the bots stand today."""
EACH_TIME = re.compile(rb'(name="csrfmiddlewaretoken" value|data-csrf)="\w+"|>[^<]*</time>')
CHANGES = """
    main form:is([method=post], [action*="/rulings/"]) button:not([disabled], [disabled] *),
    main :not(nav) > a:is([href*="/rulings/"], [href$="/enter/"], [href$="/stages/new/"])
"""


def actor(name):
    return viewer_of(User.objects.get(username=name))


def bot_id(name):
    return Bot.objects.get(name=name).public_id


def give(name, team):
    bot_settings.change_bot(actor(name), bot_id(name), name=name, description="", is_public=True, team=team)


@pytest.fixture
def organiser():
    """Of a league and a final, archived. Alice shares her bot with Mate, Idle has none, and Broken's never worked."""
    organiser = make_user("organiser", is_organiser=True)
    make_competition(FOUR, organiser=organiser, rounds=1, start=False)
    add_stage(format="single-elimination", take=3, follows_on=True)
    give("alice", teams.create_team(actor("alice"), "Owls"))
    teams.join_team(viewer_of(make_user("mate")), Team.objects.get().join_code)
    membership.add_members(SYSTEM, "cup", make_user("idle").username)
    broken = make_bot("broken", make_user("broken"), ready=False)
    entering.enter_bot(actor("broken"), "cup", broken.public_id)
    versions.settle(broken.versions.get(), "failed")
    stages.start_stage(SYSTEM, "cup")
    mark_by({"points": 1, "place": 1, "zero_at": 5})
    play_all()
    archiving.set_archived(SYSTEM, "cup", True)
    return organiser


def life_goes_on():
    owls = Team.objects.get()
    teams.remove_from_team(actor("alice"), owls.public_id, "mate")
    teams.join_team(actor("idle"), Team.objects.get().join_code)
    give("bob", teams.create_team(actor("bob"), "Crows"))
    accounts.update_profile(actor("carol"), organisation="Uni", country="Peru")
    upload("broken")
    upload("carol")
    for name in ("alice", "dave"):
        bot_settings.retire_bot(actor(name), bot_id(name))


def pages(caller):
    match = Match.objects.filter(kind="stage").earliest("pk")
    values = {"slug": ["cup"], "number": [1, 2], "stage": [1, 2], "handle": ["alice", "bob", "carol"]}
    values |= {"other": ["dave"], "match_id": [match.public_id], "map_id": [match.map.public_id]}
    found = {}
    for route in all_routes():
        is_record = RECORD.fullmatch(route.template) and not NOT_THE_RECORD.fullmatch(route.template)
        if is_record and set(route.parameters) <= set(values):
            for path in route.paths(values):
                answer = caller.ask("GET", path)
                if answer.status == 200:
                    found[path] = EACH_TIME.sub(b"", answer.body)
    return found


def test_no_page_of_an_archived_competition_changes_with_its_bots_teams_and_people(organiser):
    caller = Caller(organiser)
    before = pages(caller)

    life_goes_on()

    after = pages(caller)
    assert {"/c/cup/standings/", "/c/cup/bracket/", "/c/cup/manage/marks.csv", "/c/cup/manage/people/"} <= set(before)
    assert [path for path in before if before[path] != after[path]] == []


@pytest.mark.parametrize("is_played", [True, False])
def test_an_archived_competition_offers_nothing_that_it_would_refuse(organiser, is_played):
    slug = "cup"
    if not is_played:
        slug = archiving.clone(viewer_of(organiser), "cup", "Mug", carry_over=True)
        deadlines.reschedule(SYSTEM, slug, 1, deadline=in_an_hour(), starts_at=None, ends_at=None)
        archiving.set_archived(SYSTEM, slug, True)
    values = {"slug": [slug], "number": [1, 2], "match_id": [Match.objects.filter(kind="stage")[0].public_id]}
    routes = [route for route in all_routes() if route.template.startswith(("/c/", "/m/"))]
    paths = [path for route in routes if set(route.parameters) <= set(values) for path in route.paths(values)]
    caller = Caller(organiser)
    offered = set()

    for path in paths:
        page = LexborHTMLParser(caller.ask("GET", path).body.decode(errors="replace"))
        offered |= {control.text().split(" for ")[0].strip() for control in page.css(CHANGES)}

    on_archive = {"Reopen the competition", "Clone the competition", "Save the policy", "Make the static site"}
    assert offered == {*on_archive, "Compare the bots", "Reset link"}


def test_a_bot_in_an_archived_record_keeps_its_name_until_that_is_reopened(organiser):
    def rename():
        bot_settings.change_bot(actor("bob"), bot_id("bob"), name="robert", description="", is_public=True, team="")

    with pytest.raises(Invalid, match="record of Cup, which is archived"):
        rename()
    archiving.set_archived(SYSTEM, "cup", False)
    rename()

    assert "robert" in [mark.bot for mark in mark_sheet(SYSTEM, "cup").marks]


def test_reopening_takes_no_mark_from_someone_who_left_a_team_meanwhile(organiser):
    life_goes_on()

    archiving.set_archived(SYSTEM, "cup", False)

    marks = {mark.username: (mark.bot, mark.note.partition(" ")[0]) for mark in mark_sheet(SYSTEM, "cup").marks}
    assert [marks["mate"], marks["idle"]] == [("alice", "left"), ("alice", "joined")]


def test_an_upgrade_gives_what_was_already_archived_the_same_roster(organiser):
    kept = ArchivedRoster.objects.values("credits", "people").get()
    ArchivedRoster.objects.all().delete()

    migration = import_module("orchestrator.migrations.0005_rosters_removals_and_submissions")
    migration.keep_rosters(apps, SimpleNamespace(connection=connection))

    assert ArchivedRoster.objects.values("credits", "people").get() == kept
