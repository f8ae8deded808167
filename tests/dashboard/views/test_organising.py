"""The organiser's pages supply what the next step needs, and leave out what does not apply."""

import pytest
from django.urls import reverse

from games.registry import find_game
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import bot_settings, extensions, grades, stages
from orchestrator.commands.practice import start_practice
from orchestrator.commands.rulings import disqualify
from orchestrator.competitions import fitting, scope
from orchestrator.errors import Invalid
from orchestrator.matches import lifecycle
from orchestrator.models import Bot, Match, Ruling, RuntimeInstall, Stage, Version
from orchestrator.reads.from_file import open_to_latecomers
from orchestrator.reads.grades import Scheme
from orchestrator.reads.stages import pins
from orchestrator.reads.standings import latest_standings
from tests.courses import accept, actor, gauntlet, hours_pass, load
from tests.events import enter, upload
from tests.factories import build, claim, make_bot, make_competition, make_user, make_worker, play, play_all, tick
from tests.support.toys import play_toys, toy_cup
from tests.support.visits import signed_in, words

pytestmark = pytest.mark.django_db

NEW = {"name": "Cup", "registration": "open", "is_public": "on", "bundled": ["orion", "lyra", "vela"]}


@pytest.fixture
def admin():
    return signed_in(make_user("admin", is_superuser=True))


def test_a_competition_can_begin_as_a_gauntlet_against_the_ticked_house_bots(admin):
    chosen = NEW | {"format": "gauntlet", "continuous": "on"}
    refused = words(admin.post("/competitions/new/", chosen))
    assert "Nothing was saved" in refused
    assert "Choose at least one bot" in refused

    summary = words(admin.post("/competitions/new/", chosen | {"house_bots": ["rush", "greedy"]}, follow=True))

    stage = Stage.objects.get()
    assert (stage.against, stage.continuous) == (["house:rush", "house:greedy"], True)
    assert "6 rounds · 12 matches for each bot · against rush, greedy" in summary
    assert "at least two bots" not in summary
    assert "Let it win" not in words(admin.get(reverse("manage-bots", args=["cup"])))


def test_a_box_that_belongs_to_another_format_is_ignored(admin):
    admin.post("/competitions/new/", NEW | {"format": "ladder", "continuous": "on", "house_bots": ["rush"]})

    stage = Stage.objects.get()
    assert (stage.continuous, stage.against, stage.competition.entrants.get().reference_only) == (False, [], False)


def test_a_round_robin_says_how_many_matches_it_would_play(admin):
    make_competition(maps=3, start=False, rounds=None)

    assert "6 rounds · 18 matches with today’s bots" in words(admin.get(reverse("manage-stages", args=["cup"])))


def test_a_game_is_installed_by_an_administrators_first_competition_and_nobody_elses(admin, dice, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    organiser = signed_in(make_user(is_organiser=True))
    chosen = NEW | {"bundled": [find_game("dice").maps()[0].name]}

    summary = words(organiser.post("/competitions/new/?game=dice", chosen, follow=True))
    assert ("Not installed" in summary, "Working bots" in summary) == (True, True)
    assert "ringside doctor" not in summary
    assert not RuntimeInstall.objects.exists()

    assert "Installing" in words(admin.post("/competitions/new/?game=dice", chosen | {"name": "Next"}, follow=True))
    assert RuntimeInstall.objects.get().runtime == dice.id


def test_only_a_competition_that_has_maps_has_tabs_for_them(admin):
    maps = make_competition(maps=1).competition.maps
    links = ['href="/c/cup/maps/"', 'href="/c/cup/manage/maps/"', 'name="map"']

    assert all(link in admin.get("/c/cup/manage/rulings/").text for link in links)
    maps.update(name="default")
    assert all(link in admin.get("/c/cup/manage/rulings/").text for link in links)
    maps.update(text="")
    assert not any(link in admin.get("/c/cup/manage/rulings/").text for link in links)


def test_a_game_without_maps_is_played_in_secret_by_one_button(admin):
    admin.post("/competitions/new/?game=openspiel/connect_four", NEW | {"bundled": ["default"]})
    address = reverse("manage-secret-maps", args=["cup", 1])
    assert 'name="bundled" value="default">Play it as a secret map' in admin.get(address).text

    after = admin.post(address, {"bundled": "default"}, follow=True)

    assert ("1 secret map" in words(after), "Play it as" in words(after)) == (True, False)


def test_people_are_named_and_found_as_the_roster_has_them(admin):
    make_competition([], start=False)
    load("id,name\n1,Ann Alder\n2,Bo Birch\n3,Cy Cedar\n")
    accept("x1", "1")
    accept("x2", "2")

    found = words(admin.get(reverse("manage-people", args=["cup"]), {"q": "alder"}))

    assert ("x1" in found, "Ann Alder" in found, "x2" in found) == (True, True, False)
    assert "Students joined 2 of 3" in words(admin.get(reverse("manage", args=["cup"])))


def test_a_late_version_that_has_yet_to_play_is_not_taken_for_a_missing_one(admin):
    gauntlet(["alice"])
    extensions.set_late_policy(SYSTEM, "cup", 1, 1, 10)
    grades.set_scheme(SYSTEM, "cup", 1, Scheme(rules=[{"points": 10, "score": 50}]))
    hours_pass(2)
    play_all()
    enter("bob", make_user("bob"))

    def pages():
        routes = ("manage", "manage-grades", "manage-grades-person")
        return " ".join(words(admin.get(reverse(route, args=["cup"]), {"username": "bob"})) for route in routes)

    signs = ["Late uploads Until", "Yet to play", "1 person has a late version", "It plays once its time is up"]
    waiting = pages()
    assert [sign for sign in [*signs, "No bot", "Every stage has finished"] if sign in waiting] == signs
    assert open_to_latecomers(SYSTEM, "cup") == ["Gauntlet"]

    hours_pass(24)
    play_all()
    over = pages()
    assert not any(sign in over for sign in signs)
    assert ("1 day late" in over, "Every stage has finished" in over) == (True, True)
    assert open_to_latecomers(SYSTEM, "cup") == []


@pytest.mark.parametrize(("house", "after"), [(["house:rush"], ["house:rush"]), ([], ["house:random"])])
def test_a_clone_leaves_out_a_retired_reference_and_its_rule(house, after):
    olga = make_user("olga", is_organiser=True)
    make_competition([], organiser=olga, start=False)
    model = make_bot("model", olga)
    stages.change_stage(actor("olga"), "cup", 1, stages.StageSettings(format="gauntlet", against=["model", *house]))
    rules = [{"points": 1, "against": name, "score": 50} for name in ["model", *house]]
    grades.set_scheme(SYSTEM, "cup", 1, Scheme(rules=rules))
    bot_settings.retire_bot(actor("olga"), model.public_id)
    browser = signed_in(olga)

    assert "marking rules out: model." in words(browser.get(reverse("manage-archive", args=["cup"])))
    browser.post(reverse("manage-clone", args=["cup"]), {"name": "Next"})

    copy = Stage.objects.get(competition__slug="next")
    assert copy.against == after
    assert [rule["against"] for rule in (copy.marking or {"rules": []})["rules"]] == house


@pytest.mark.usefixtures("toys")
def test_the_archive_offers_the_games_own_records_once_there_are_some(admin):
    toy_cup("high_bid", bots=2, rounds=1)
    link = 'href="/c/cup/records.bids"'

    assert link not in admin.get(reverse("manage-archive", args=["cup"])).text
    play_toys()
    assert link in admin.get(reverse("manage-archive", args=["cup"])).text


def give_up(match):
    for _ in range(3):
        lifecycle.fail(make_worker(), claim(match).attempt, "The referee crashed.")
    return reverse("match", args=[match.public_id])


def test_a_match_that_was_given_up_tells_organisers_why_and_a_trial_its_author_too(admin):
    match = make_competition().matches.first()
    author = signed_in(Bot.objects.get(name="alice").owner)
    address = give_up(match)
    assert "The referee crashed." in words(admin.get(address))
    assert "The referee crashed." not in words(author.get(address))

    build(upload("alice", ready=False))
    tick()
    for house in Version.objects.filter(state="queued"):
        build(house)
    tick()
    trial = give_up(Match.objects.get(kind="trial", state="ready"))
    assert "The referee crashed." in words(author.get(trial))


def test_the_projector_has_a_column_for_draws_once_there_are_some(client):
    first, second = make_competition().matches.order_by("pk")[:2]

    play(first)
    assert "Score W L" in words(client.get("/c/cup/present/"))
    play(second, lambda order: (1, 1))
    assert "Score W D L" in words(client.get("/c/cup/present/"))


@pytest.mark.parametrize("format", ["ladder", "round-robin"])
def test_on_a_large_stage_a_disqualified_bot_loses_its_rating_before_the_next_fit(monkeypatch, format):
    monkeypatch.setattr(scope, "LARGE", 3)
    monkeypatch.setattr(fitting, "LARGE", 3)
    make_competition(["alice", "bob", "carol", "dave"], format=format)
    play_all(limit=6)
    fitting.Fitter().turn()

    def alice():
        rows = latest_standings(scope.scope_of(SYSTEM, "cup")).rows
        return next(row for row in rows if row.player.name == "alice")

    assert alice().rating
    disqualify(SYSTEM, "cup", "alice", "Why not")
    assert (alice().totals.games, alice().rating) == (0, None)


def lack_a_compiler_for(house_bot):
    """As the only worker leaves a bot when it has found out the language."""
    make_worker()
    Version.objects.filter(bot__name=house_bot).update(state="queued", language="cpp")


def test_a_gauntlet_says_why_its_house_bot_is_not_built_and_cannot_begin_without_it(admin):
    admin.post("/competitions/new/", NEW | {"format": "gauntlet", "house_bots": ["champion"]})
    enter("alice")
    lack_a_compiler_for("champion")
    stages.start_stage(SYSTEM, "cup")

    assert "the tools for cpp" in {pin.name: pin.obstacle for pin in pins(SYSTEM, "cup", 1)}["champion"]
    with pytest.raises(Invalid, match="play against have been built"):
        stages.stop_waiting(SYSTEM, "cup", 1)
    assert not Ruling.objects.exists()


def test_a_practice_match_says_why_its_house_bot_is_not_built(admin):
    bot = make_bot("mine")
    start_practice(viewer_of(bot.owner), bot.public_id, ["house:champion"])
    lack_a_compiler_for("champion")

    page = words(admin.get(reverse("match", args=[Match.objects.get(kind="practice").public_id])))

    assert "champion must be built first. No worker has the tools for cpp." in page
