"""Which version plays, and what its author is told, on the pages and through the API."""

import io
import zipfile

import pytest
from django.db import connection

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import archiving, bot_settings, competitions, entering, stages
from orchestrator.errors import Invalid
from orchestrator.infra import storage
from orchestrator.models import Bot, Competition, Entrant, Match, Version
from tests import events
from tests.events import add_stage, in_an_hour, pinned, two_hours_pass
from tests.factories import claim, make_bot, make_competition, make_ready, make_user, play, play_all, tick
from tests.orchestrator.bots.test_versions import try_out
from tests.support.api import Api
from tests.support.visits import signed_in, upload, words
from workers.contract import MB

pytestmark = pytest.mark.django_db

CRASH_ON_TURN_4 = {"turns": 4, "seats": [{"fault": "crash", "detail": "exited with status 1 on turn 4"}]}
NEW_BOT = {"name": "dora", "game": "planet-wars"}


def alice():
    """Her bot, its address, her browser and her API."""
    bot = Bot.objects.get(name="alice")
    return bot, f"/bots/{bot.public_id}", signed_in(bot.owner), Api(bot.owner)


def test_one_call_uploads_and_enters():
    make_competition(start=False)
    api = Api(make_user())

    assert api.upload("/bots", **NEW_BOT, enter=True).status_code == 400
    receipt = api.upload("/bots", **NEW_BOT, competition="cup", enter=True).json()

    assert (receipt["entered"], receipt["entry_refusal"]) == (True, "")
    assert api.get(f"/bots/{receipt['bot_id']}")["competitions"] == ["cup"]


def test_naming_a_competition_without_asking_to_enter_it_enters_nothing():
    make_competition(start=False)

    receipt = Api(make_user()).upload("/bots", **NEW_BOT, competition="cup").json()

    assert not receipt["entered"]
    assert not Entrant.objects.filter(bot__name="dora")


@pytest.mark.django_db(transaction=True)
def test_no_file_is_written_inside_a_transaction(monkeypatch):
    make_competition(start=False)
    _, address, browser, api = alice()
    save = storage.save
    in_transaction = []

    def noting(*arguments, **options):
        in_transaction.append(connection.in_atomic_block)
        save(*arguments, **options)

    monkeypatch.setattr(storage, "save", noting)

    browser.post("/bots/new/", {"name": "one", "file": upload(b"# outside 1")})
    browser.post("/c/cup/enter/", {"name": "two", "file": upload(b"# outside 2")})
    browser.post(f"{address}/", {"file": upload(b"# outside 3")})
    browser.post(f"{address}/learning/", {"files": upload(b"# outside 4")})
    api.upload("/bots", b"# outside 5", **NEW_BOT, competition="cup", enter=True)

    assert in_transaction == [False] * 5


def test_a_version_that_crashes_in_its_trial_plays_only_when_its_author_chooses_it():
    make_competition(start=False)
    _, address, browser, api = alice()
    try_out(events.upload("alice", ready=False), **CRASH_ON_TURN_4)

    told = words(browser.get(f"{address}/"))
    assert "exited with status 1 on turn 4. Version 1 goes on playing. Play v2 anyway" in told
    assert "Last upload had a fault" in words(browser.get("/bots/"))
    version = api.get(f"{address}/versions/2")
    assert (version["is_current"], "turn 4" in version["trial_fault"]) == (False, True)

    browser.post(f"{address}/versions/2/select/")
    assert api.get(address)["current_version"] == 2


@pytest.mark.parametrize("chosen", [False, True])
def test_a_deadline_pins_a_version_with_a_fault_only_if_it_was_chosen(chosen):
    stage = make_competition(start=False, deadline=in_an_hour(), follows_on=True)
    _, address, _, api = alice()
    try_out(events.upload("alice", ready=False), **CRASH_ON_TURN_4)
    if chosen:
        api.do("patch", address, current_version=2)
    two_hours_pass()

    tick(), tick()

    assert pinned(stage)["alice"] == (2 if chosen else 1)


def test_a_bots_only_version_plays_in_spite_of_its_fault():
    bot = make_bot(ready=False)

    try_out(bot.versions.get(), **CRASH_ON_TURN_4)

    assert "It may play all the same" in words(signed_in(bot.owner).get(f"/bots/{bot.public_id}/"))
    assert Bot.objects.get(pk=bot.pk).current.number == 1


def test_after_a_rollback_the_overview_shows_the_chosen_version():
    make_competition(start=False)
    _, address, browser, _ = alice()
    events.upload("alice")

    browser.post(f"{address}/versions/1/select/")

    assert browser.get(f"{address}/").context["build"].version.number == 1


@pytest.mark.parametrize("started", [False, True])
def test_an_upload_after_the_deadline_is_told_which_version_is_pinned(started):
    make_competition(start=False, name="Cup", deadline=in_an_hour(), follows_on=started)
    _, address, browser, api = alice()
    two_hours_pass()
    tick(), tick()

    receipt = api.upload(f"{address}/versions", competition="cup", enter=True).json()
    make_ready()

    assert "stays entered, with the version that was pinned" in receipt["entry_refusal"]
    assert [(pin["competition"], pin["version"]) for pin in api.get(address)["pinned"]] == [("cup", 1)]
    for page in ("/", "/versions/", "/versions/2/"):
        told = words(browser.get(address + page))
        assert "Version 1 is pinned for" in told
        assert "Version 2 plays" not in told
    assert Api(make_user()).get(address)["pinned"] == []


@pytest.mark.parametrize("has_deadline", [True, False])
def test_a_bot_whose_only_working_version_missed_a_running_stage_is_told_so(has_deadline):
    make_competition(start=False, deadline=in_an_hour() if has_deadline else None)
    _, address, browser, _ = alice()
    Version.objects.filter(bot__name="alice").update(state=Version.State.FAILED)
    two_hours_pass()
    stages.start_stage(SYSTEM, "cup")
    tick()

    events.upload("alice")

    told = words(browser.get(f"{address}/"))
    assert "No version was in time for Round robin" in told
    assert "Version 2 plays" not in told
    assert "no working version was entered in time" in words(browser.get("/c/cup/enter/"))


def test_a_bot_that_did_not_qualify_is_not_told_that_it_was_late():
    make_competition(rounds=1)
    add_stage(rounds=1, take=2, follows_on=True)
    play_all(events.backwards, limit=4)
    _, address, browser, _ = alice()

    assert "It does not play in this stage." in words(browser.get("/c/cup/enter/"))
    assert "No version was in time" not in words(browser.get(f"{address}/"))


def test_an_archived_competition_offers_no_withdrawal():
    make_competition(rounds=1)
    play_all()
    _, _, browser, _ = alice()
    assert "/withdraw/" in browser.get("/c/cup/enter/").text

    archiving.set_archived(SYSTEM, "cup", True)

    assert "/withdraw/" not in browser.get("/c/cup/enter/").text


def test_no_page_of_a_retired_bot_says_that_it_plays():
    make_competition()
    bot, address, browser, _ = alice()

    bot_settings.retire_bot(viewer_of(bot.owner), bot.public_id)

    for page in ("/", "/versions/", "/versions/1/"):
        told = words(browser.get(address + page))
        assert not [claim for claim in ("ersion plays", "1 plays", "Plays", "on playing") if claim in told]


def test_an_organiser_who_enters_a_bot_too_late_is_told_how_to_let_it_in():
    organiser = make_user(is_organiser=True)
    make_competition(start=False, organiser=organiser, deadline=in_an_hour())
    bot = make_bot("late", organiser)
    two_hours_pass()
    entry = f"/competitions/cup/entries/{bot.public_id}"

    status, message = Api(organiser).refusal("put", entry)
    page = signed_in(organiser).post(f"/c/cup/enter/{bot.public_id}/", follow=True)

    assert (status, "move the deadline" in message, "move the deadline" in words(page)) == (400, True, True)
    with pytest.raises(Invalid, match="no working version at the deadline"):
        entering.carry_over(SYSTEM, "cup", make_bot().public_id)
    add_stage(rounds=1, deadline=in_an_hour())
    assert Api(organiser).status(entry, "put") == 204


def test_an_organisers_own_bots_are_refused_when_the_last_stage_has_started():
    make_competition()

    with pytest.raises(Invalid, match="rush would not play"):
        entering.add_house_bot(SYSTEM, "cup", "rush")
    with pytest.raises(Invalid, match="old would not play"):
        entering.carry_over(SYSTEM, "cup", make_bot("old").public_id)

    assert Entrant.objects.count() == 3


@pytest.fixture
def strict():
    """`cup` takes 1 MB, and `lax` the default."""
    stage = make_competition(start=False, deadline=in_an_hour(), follows_on=True)
    Competition.objects.update(limits={"upload_mb": 1})
    competitions.create_competition(SYSTEM, "Lax", "planet-wars")
    return stage


def test_a_version_from_a_laxer_competition_cannot_enter_a_stricter_one(strict):
    user = make_user()
    api = Api(user)
    bot = api.upload("/bots", b"#" * 3 * MB, **NEW_BOT, competition="lax").json()["bot_id"]
    make_ready()

    status, message = api.refusal("put", f"/competitions/cup/entries/{bot}")
    page = signed_in(user).post(f"/c/cup/enter/{bot}/", follow=True)

    assert (status, "the upload limit of Cup is 1 MB" in message) == (400, True)
    assert message in words(page)
    assert not Entrant.objects.filter(bot__name="dora")


def test_a_version_that_had_longer_to_build_is_refused_until_it_is_uploaded_again(strict):
    bot = make_bot("dora")
    Competition.objects.filter(slug="cup").update(limits={"build_seconds": 5})

    _, message = Api(bot.owner).refusal("put", f"/competitions/cup/entries/{bot.public_id}")
    signed_in(bot.owner).post("/c/cup/enter/", {"name": "dora", "file": upload()})

    assert "the limit of Cup is 5 s to build (build_seconds)" in message
    assert Version.objects.get(bot=bot, number=2).limits == {"build_seconds": 5}
    assert Entrant.objects.filter(bot=bot)


def test_an_entered_bot_cannot_pass_the_limit_by_naming_a_laxer_competition(strict):
    _, address, _, api = alice()

    refused = api.upload(f"{address}/versions", b"#" * 3 * MB, competition="lax")

    assert "the upload limit is 1 MB" in refused.json()["error"]["message"]


def test_a_version_that_is_too_large_comes_back_neither_by_rollback_nor_as_the_last_good_one(strict):
    api = Api(make_user())
    bot = api.upload("/bots", b"#" * 3 * MB, **NEW_BOT, competition="lax").json()["bot_id"]
    make_ready()
    assert api.upload(f"/bots/{bot}/versions", competition="cup", enter=True).json()["entered"]

    assert "the upload limit of Cup is 1 MB" in api.refusal("patch", f"/bots/{bot}", current_version=1)[1]
    try_out(Version.objects.latest("pk"), turns=1, seats=[{"fault": "crash"}])
    two_hours_pass()
    tick(), tick()

    assert list(pinned(strict)) == ["alice", "bob", "carol"]


@pytest.mark.parametrize("learning", [False, True])
def test_starting_data_reaches_a_running_ladder_with_its_next_round(learning):
    make_competition(["alice", "bob"], format="ladder", learning=learning)
    bot, address, browser, _ = alice()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("books/opening.txt", b"e4")

    page = browser.post(f"{address}/learning/", {"files": upload(packed.getvalue(), "data.zip")}, follow=True)
    for match in Match.objects.filter(state="ready"):
        play(match, writes=[{"notes": b"learnt"}] * 2)
    tick(), tick()

    assert "The zip held one folder, books" in words(page)
    assert "On the ladder of Cup it arrives with the next round" in words(page)
    order = claim(Match.objects.filter(state="ready").earliest("pk"))
    read = next(seat.read for seat in order.seats if seat.name == bot.name)
    assert sorted(read) == (["notes", "opening.txt"] if learning else ["opening.txt"])


@pytest.mark.parametrize("path", ["/bots/new/", "/c/cup/enter/", "/api/v1/bots"])
def test_a_failed_first_upload_can_be_tried_again_under_its_name(path):
    make_competition(start=False)
    user = make_user()

    def send(sender):
        client = Api(sender).client if "api" in path else signed_in(sender)
        return client.post(path, NEW_BOT | {"file": upload()})

    send(user)
    try_out(Version.objects.latest("pk"), turns=1, seats=[{"fault": "crash"}])

    assert "already a bot called dora" in send(make_user()).text
    assert send(user).status_code in (201, 302)
    assert "and it is yours" in send(user).text
    assert list(Bot.objects.get(name="dora").versions.order_by("number").values_list("state", flat=True)) == [
        "failed",
        "queued",
    ]
