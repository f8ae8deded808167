"""Pages say what is so: about maps, counts, champions, seats and lost files."""

import re
from html import unescape

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.urls import reverse

from games.registry import find_game
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import entering, membership
from orchestrator.infra import storage
from orchestrator.models import Attempt, Bot, Competition, Map, Match, Seat, User
from orchestrator.reads.downloads import LostFile, stored_file
from ringside.cli import play as play_command
from tests import events
from tests.factories import change_settings, make_bot, make_competition, make_user, play, play_all
from tests.support.api import Api
from tests.support.visits import signed_in, upload, words
from workers.contract import MatchReport, SeatReport

pytestmark = pytest.mark.django_db

BUNDLED = find_game("planet-wars").maps()
NEW = {"name": "Cup", "registration": "open", "is_public": "on", "bundled": [each.name for each in BUNDLED]}


@pytest.fixture
def organiser():
    return signed_in(make_user("olga", is_organiser=True))


def own_map(name):
    return upload(BUNDLED[0].text.encode(), f"{name}.txt")


def create(client, **typed):
    return client.post(reverse("competition-new"), NEW | typed, follow=True)


def token_on(page):
    return re.search('name="kept_token" value="([^"]+)"', page.text)[1]


def test_a_short_stage_plays_the_uploaded_maps_and_names_those_that_it_will_not_reach(organiser):
    page = create(organiser, rounds=2, files=[own_map("mine"), own_map("yours")], generated=1)
    warning = words(page).partition("will not play")[2]
    events.enter("alice")
    events.enter("bob")
    organiser.post(re.search('action="([^"]*start/)"', organiser.get("/c/cup/manage/").text.replace("\n", ""))[1])
    play_all()

    assert BUNDLED[0].name in warning
    assert "mine" not in warning
    assert set(Match.objects.filter(kind="stage").values_list("map__name", flat=True)) == {"mine", "yours"}
    assert "will not play" not in words(organiser.get("/c/cup/manage/"))


def test_a_refused_form_keeps_its_files_and_a_bad_one_can_be_unticked(organiser):
    first = create(organiser, name="", files=[own_map("mine"), upload(b"nonsense", "bad.txt")])
    second = create(organiser, kept=["mine.txt", "bad.txt"], kept_token=token_on(first))
    assert not Competition.objects.exists()

    create(organiser, bundled=[], kept=["mine.txt"], kept_token=token_on(second), files=[own_map("more")])

    assert list(Map.objects.values_list("name", flat=True)) == ["mine", "more"]


def test_kept_files_are_nobody_elses_and_their_loss_is_told(organiser):
    again = {"kept": ["mine.txt"], "kept_token": token_on(create(organiser, name="", files=[own_map("mine")]))}

    assert "Choose them again" in words(create(signed_in(make_user(is_organiser=True)), **again))
    cache.clear()
    assert "Choose them again" in words(create(organiser, **again))
    assert not Competition.objects.exists()


def test_a_card_counts_the_matches_of_every_stage_and_the_bots_that_played(client):
    make_competition(events.FOUR, rounds=1, start=True)
    events.add_stage(format="single-elimination", take=2, follows_on=True)
    play_all()
    Bot.objects.filter(name="dave").get().entrants.update(withdrawn_at=events.in_an_hour())

    assert "4 bots · 7 matches played" in words(client.get("/"))


def test_an_organisers_card_counts_no_hidden_match():
    olga = make_user(is_organiser=True)
    make_competition(organiser=olga, hidden=True)
    play_all()

    assert "3 bots · 0 matches played" in words(signed_in(olga).get("/"))


@pytest.mark.parametrize(
    ("stage", "feat"), [({"format": "single-elimination"}, "won the final"), ({"rounds": 1}, "is first in the table")]
)
def test_when_a_guest_comes_first_the_pages_say_who_has_the_title(client, stage, feat):
    make_competition(("alice", "bob"), **stage)
    entering.set_eligible(SYSTEM, "cup", Bot.objects.get(name="alice").public_id, False)
    assert "cannot win the title." not in words(client.get("/c/cup/"))
    play_all()

    for address in ("/c/cup/", "/c/cup/present/"):
        said = f"alice {feat}, but is a guest and cannot win the title. bob is the best-placed bot that can."
        assert said in words(client.get(address))


def test_a_winner_whose_hue_is_zero_colours_its_banner(client):
    make_competition(("alice", "bob"), format="single-elimination")
    Bot.objects.update(hue=0)
    play_all()

    assert 'class="champion hue-0"' in client.get("/c/cup/bracket/").text


def test_the_presenter_says_that_a_bracket_is_over_when_its_replays_have_gone(client):
    make_competition(("alice", "bob"), format="single-elimination")
    play_all()
    Attempt.objects.update(has_replay=False)

    assert "Every match has been played" in words(client.get("/c/cup/present/"))


def test_a_private_competition_is_not_called_open_to_everyone():
    olga = make_user(is_organiser=True)
    make_competition(organiser=olga, start=False)
    assert "Open to everyone." in words(signed_in(olga).get("/"))

    change_settings(is_public=False)

    assert "Enter with a join code." in words(signed_in(olga).get("/"))


def test_an_organiser_is_warned_of_hidden_results_on_the_pages_of_a_bot_a_pair_and_a_map():
    olga = make_user(is_organiser=True)
    make_competition(organiser=olga, hidden=True)
    play_all()

    for page in ("bots/alice", "bots/alice/v/bob", f"maps/{Map.objects.first().public_id}"):
        assert "You see every round." in words(signed_in(olga).get(f"/c/cup/{page}/"))


def test_an_assistant_is_told_why_they_cannot_reset_a_password():
    olga = make_user(is_organiser=True)
    make_competition(organiser=olga)
    assistant = make_user("assistant")
    membership.add_organiser(viewer_of(olga), "cup", "assistant")

    assert "You cannot reset passwords" in words(signed_in(assistant).get("/c/cup/manage/people/"))
    assert "You cannot reset passwords" not in words(signed_in(olga).get("/c/cup/manage/people/"))


def test_two_versions_of_one_bot_are_told_apart_on_the_page_and_in_the_command():
    match = make_competition(("alice", "bob")).matches.first()
    play(match, ranks=(1, 2))
    newer = events.upload("alice")
    alice = newer.bot
    Seat.objects.filter(match=match, position=0).update(bot=alice, version=newer, entry=None)
    Seat.objects.filter(match=match, position=1).update(bot=alice, version=alice.versions.get(number=1), entry=None)
    Match.objects.filter(pk=match.pk).update(kind="practice", bot=alice, stage=None, round=None, competition=None)

    page = signed_in(alice.owner).get(f"/m/{match.public_id}/")

    for said in ("alice v2 v alice v1", "alice v2 won", "alice v2 came first", "Log of alice v1"):
        assert said in words(page)
    assert "planet-wars alice-v2 alice-v1 " in words(page)
    assert 'names="["alice v2", "alice v1"]"' in unescape(page.text)


def spoil(name, damage):
    content = storage.load(name)
    default_storage.delete(name)
    if damage != "missing":
        storage.save(name, {"empty": b"", "cut short": content[:-6], "garbage": b"garbage"}[damage])


@pytest.mark.parametrize("damage", ["missing", "empty", "cut short", "garbage"])
def test_a_lost_log_or_replay_leaves_a_page_that_says_so(damage):
    match = make_competition(("alice", "bob")).matches.first()
    play(match)
    alice = User.objects.get(username="alice")
    spoil(storage.logs_name(match.accepted.public_id), damage)
    spoil(storage.replay_name(match.accepted.public_id), damage)

    page = words(signed_in(alice).get(f"/m/{match.public_id}/"))
    download = signed_in(alice).get(f"/m/{match.public_id}/replay.json.gz")

    assert "This log is missing" in page
    assert "The replay is lost" in page
    assert "alice won" in page
    assert "replay is missing from this site’s storage" in words(download)
    assert download.status_code == 410
    assert [log["lost"] for log in Api(alice).get(f"/matches/{match.public_id}/logs")] == [True]


@pytest.mark.parametrize("damage", ["missing", "empty", "garbage"])
def test_a_lost_blob_is_named_rather_than_served(damage):
    digest = storage.save_blob(f"to be {damage}".encode())
    assert stored_file(digest, "The upload") == f"to be {damage}".encode()
    spoil(storage.blob_name(digest), damage)

    with pytest.raises(LostFile, match="The upload is missing"):
        stored_file(digest, "The upload")
    default_storage.delete(storage.blob_name(digest))


def test_a_lost_upload_is_said_to_be_lost_by_the_api():
    bot = make_bot("lost-for-good")
    default_storage.delete(storage.blob_name(bot.current.source))

    answer = signed_in(bot.owner).get(f"/api/v1/bots/{bot.public_id}/versions/1/source")

    assert (answer.status_code, answer.json()["error"]["code"]) == (410, "lost")


@pytest.mark.parametrize("ending", ["{0} survived.", "{1} moved off the board."])
def test_play_prints_a_referees_detail_once(capsys, ending):
    seats = [SeatReport(rank=1, score=1), SeatReport(rank=2, score=0, fault="illegal", detail="moved off the board")]
    report = MatchReport(seats=seats, turns=3, ending=ending, isolation="test", replay="0" * 64)

    play_command._tell(report, ["ann", "ben"], ["", ""])

    assert capsys.readouterr().out.count("ben moved off the board.") == 1
