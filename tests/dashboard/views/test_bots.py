import hashlib
from datetime import timedelta

import pytest
from django.db.models import F

from orchestrator.bots import builds
from orchestrator.commands import bots
from orchestrator.matches import corrections, lifecycle
from orchestrator.models import Attempt, Bot, Match, Notice, Version, Worker
from tests.factories import build, make_bot, make_competition, make_ready, make_user, make_worker, play, play_all, tick
from tests.support.visits import signed_in, upload, words
from workers.contract import MB, BuildReport

pytestmark = pytest.mark.django_db


@pytest.fixture
def bot():
    return make_bot("hoot", make_user("ada"))


@pytest.fixture
def ada(bot):
    return signed_in(bot.owner)


@pytest.fixture
def address(bot):
    return f"/bots/{bot.public_id}/"


def newest():
    return Version.objects.filter(bot__kind="uploaded").latest("pk")


def end_build(**result):
    worker = make_worker()
    builds.report(worker, builds.claim(worker, newest().public_id).attempt, BuildReport(**result), {})


def start_trial():
    build(newest())
    tick()
    for house in Version.objects.filter(state="queued"):
        build(house)
    tick(), tick()


def play_trial(ranks=(1, 2), turns=50, **own_seat):
    start_trial()
    play(newest().trial, ranks, turns=turns, seats=[own_seat, {"log": "the opponent's secret"}])
    tick()


def test_an_upload_gets_a_receipt_and_comes_back_byte_for_byte(ada, address):
    content = b"\xff\xfe# \x00\r\n"

    page = ada.post(address, {"file": upload(content, 'my "bot" é.py')}, follow=True)
    source = ada.get(f"{address}versions/2/source/")

    assert hashlib.sha256(content).hexdigest() in page.text
    assert newest().received_at.isoformat() in page.text
    assert source.content == content
    assert source["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"name": "HOOT"}, "already a bot called HOOT"),
        ({"name": "Rush"}, "the name of a house bot"),
        ({"name": "new", "file": ""}, "Choose a file"),
        ({"name": "new", "file": upload(b"")}, "MyBot.py is empty"),
    ],
)
def test_a_refused_upload_says_why_and_leaves_nothing(ada, fields, reason):
    page = ada.post("/bots/new/", {"file": upload()} | fields)

    assert reason in words(page)
    assert f'value="{fields["name"]}"' in page.text
    assert Bot.objects.count() == 1


def test_one_byte_over_the_competitions_limit_is_refused(ada, address):
    competition = make_competition(["hoot"], start=False).competition
    competition.limits = {"upload_mb": 1}
    competition.save()

    assert "the upload limit is 1 MB" in words(ada.post(address, {"file": upload(b"#" * (MB + 1))}))
    assert ada.post(address, {"file": upload(b"#" * MB)}).status_code == 302


def test_uploads_are_limited_by_the_hour(ada, address, monkeypatch):
    monkeypatch.setattr(bots, "UPLOADS_AN_HOUR", 3)
    assert [ada.post(address, {"file": upload()}).status_code for _ in range(2)] == [302, 302]

    refused = ada.post("/bots/new/", {"name": "another", "file": upload()})

    assert "Try again in 60 min" in words(refused)
    assert Bot.objects.count() == 1
    Version.objects.filter(number=1).update(received_at=F("received_at") - timedelta(hours=1))
    assert ada.post(address, {"file": upload()}).status_code == 302


def test_a_failed_build_shows_its_log_and_leaves_the_last_good_version_playing(ada, address):
    ada.post(address, {"file": upload()})
    end_build(status="refused", error="It did not compile.", log="a.c:1: <b>error</b>", repairs=["Unwrapped src/"])

    page = words(ada.get(address))

    for part in ("It did not compile.", "a.c:1: <b>error</b>", "Unwrapped src/", "Version 1 goes on playing"):
        assert part in page


def test_an_upload_that_no_worker_can_run_says_so(ada, address):
    ada.post(address, {"file": upload()})
    end_build(status="needs-language", language="rust")
    assert "No worker has the tools for rust." in words(ada.get(address))

    make_worker("rusty", abilities={"language:rust": "1.80"})
    assert "No worker" not in words(ada.get(address))

    Worker.objects.update(seen_at=None)
    assert "No worker is connected" in words(ada.get(address))


def test_the_trial_shows_its_replay_the_owners_log_and_the_time_for_each_turn(ada, address):
    ada.post(address, {"file": upload()})
    play_trial(log="thinking hard", turn_ms=[10, 700, 40])

    page = ada.get(address)

    assert "<replay-player" in page.text
    assert "thinking hard" in page.text
    assert "secret" not in page.text
    assert "250.0 ms on average over 3 turns, and at most 700.0 ms, on turn 2. The limit, dashed, is 1 s" in words(page)
    assert "Version 2 plays" in words(page)


def test_a_crash_at_the_start_shows_the_command_runtime_status_and_log(ada, address):
    ada.post(address, {"file": upload()})
    # In a game of several seats, play goes on without the bot that crashed.
    play_trial((2, 1), turns=200, fault="crash", detail="crashed", log="No module numpy", exit_status=1, turn_ms=[4])

    page = words(ada.get(address))

    for part in ("python3 MyBot.py", "Python 3", "Exit status 1", "No module numpy", "Version 1 goes on playing"):
        assert part in page


def test_a_later_fault_in_the_trial_is_a_warning(ada, address):
    ada.post(address, {"file": upload()})
    play_trial((2, 1), fault="timeout", detail="was slow on turn 50", turn_ms=[1] * 50)

    page = words(ada.get(address))

    assert "hoot was slow on turn 50. Version 1 goes on playing" in page
    assert "Version 1 plays" in page


def test_rolling_back_changes_what_plays_but_not_what_is_pinned(ada, bot, address):
    ada.post(address, {"file": upload(b"# two")})
    make_ready()
    stage = make_competition(["hoot", "bob"])

    ada.post(f"{address}versions/1/select/")

    bot.refresh_from_db()
    assert bot.current.number == 1
    assert stage.entries.get(entrant__bot=bot).version.number == 2


def test_a_version_that_failed_cannot_be_chosen(ada, address):
    ada.post(address, {"file": upload()})
    end_build(status="refused", error="No.")

    assert "cannot play" in words(ada.post(f"{address}versions/2/select/", follow=True))


def test_a_retired_bot_is_never_scheduled_again_and_its_results_stay(ada, bot, address):
    stage = make_competition(["hoot", "bob", "carol"], rounds=8)
    play_all(limit=3)

    ada.post(f"{address}retire/")
    play_all()

    stage.refresh_from_db()
    assert stage.state == "finished"
    assert Match.objects.filter(seats__bot=bot, state="done").count() == 2
    assert Match.objects.filter(state="done").count() == 10
    assert "is retired" in words(ada.post(address, {"file": upload()}, follow=True))
    assert ada.get(f"{address}versions/1/source/").content == b"# hoot"


def test_undoing_a_void_does_not_bring_a_retired_bot_back(ada, bot, address):
    make_competition(["hoot", "bob"])
    corrections.void(Match.objects.all(), ruling=None)
    ada.post(f"{address}retire/")

    corrections.restore(Match.objects.all())

    assert play_all() == 0


def test_settings_rename_a_bot_and_can_hide_it(ada, address, client):
    assert client.get(address).status_code == 200

    ada.post(f"{address}settings/", {"name": "Hoot <II>", "description": "wise"})

    assert "Hoot &lt;II&gt;" in ada.get("/bots/").text
    assert client.get(address).status_code == 404


def test_only_owners_change_a_bot_and_only_keepers_read_it(bot, address):
    olga = make_user("olga", is_organiser=True)
    make_competition(["hoot", "bob"], organiser=olga, start=False)
    organiser, rival = signed_in(olga), signed_in(Bot.objects.get(name="bob").owner)

    for page in ("versions/1/", "versions/1/source/", "learning/", "learning/download/"):
        assert (organiser.get(address + page).status_code, rival.get(address + page).status_code) == (200, 404)
    for action in ("", "settings/", "retire/", "versions/1/select/", "learning/clear/"):
        for browser in (organiser, rival):
            assert browser.post(address + action, {"file": upload(), "name": "mine"}).status_code == 403
    assert bot.current.source not in rival.get(address).text


def test_a_failed_builds_author_is_told_the_cause_without_the_workers_paths(ada, address):
    ada.post(address, {"file": upload()})
    worker = make_worker()
    for _ in range(3):
        builds.fail(worker, builds.claim(worker, newest().public_id).attempt, "No room in /srv/cache/ab.")
    page = f"{address}versions/2/"

    assert "no fault of the upload: No room in …." in words(ada.get(page))
    assert Notice.objects.get(kind="build").text.endswith("No room in ….")
    assert "No room in /srv/cache/ab." in words(signed_in(make_user("root", is_superuser=True)).get(page))


def test_a_failed_trials_author_is_told_the_cause_without_the_workers_paths_and_addresses(ada, address):
    ada.post(address, {"file": upload()})
    start_trial()
    trial = newest().trial
    lifecycle.claim(make_worker(), trial.public_id)
    error = "It hung on turn 3/5 in /srv/cache/ab. No '/home/jo bloggs/x' at http://site.internal/a or 10.0.0.7:80."
    Attempt.objects.filter(match=trial).update(error=error)
    Match.objects.filter(pk=trial.pk).update(state=Match.State.FAILED)
    page = f"/m/{trial.public_id}/"

    assert "It hung on turn 3/5 in …. No '…' at … or …." in words(ada.get(page))
    assert "/srv" not in ada.get(page).text
    assert error in words(signed_in(make_user("root", is_superuser=True)).get(page))


def test_only_a_bot_with_a_working_version_is_offered_as_an_opponent(ada, bot, address):
    Bot.objects.filter(pk=bot.pk).update(game="scrimmage")
    assert "Play against it" in words(ada.get(address))

    Bot.objects.filter(pk=bot.pk).update(current=None)
    assert "Play against it" not in words(ada.get(address))
