import pytest

from orchestrator.access import viewer_of
from orchestrator.bots import builds
from orchestrator.commands.bots import upload_version
from orchestrator.models import Version
from tests.factories import build, make_bot, make_worker, play, tick
from workers.contract import BuildReport

pytestmark = pytest.mark.django_db


@pytest.fixture
def bot():
    return make_bot()


def upload(bot):
    return Version.objects.get(public_id=upload_version(viewer_of(bot.owner), bot.public_id, "a.py", b"2").version)


def try_out(version, **result):
    build(version)
    tick()
    for house in Version.objects.filter(state="queued", bot__kind="house"):
        build(house)
    tick()
    version.refresh_from_db()
    play(version.trial, (2, 1), **result)
    tick()
    version.refresh_from_db()


def playing(bot):
    bot.refresh_from_db()
    return bot.current.number


def test_a_version_plays_only_after_its_trial_game(bot):
    version = upload(bot)
    assert playing(bot) == 1

    try_out(version)
    assert playing(bot) == 2
    assert [seat.bot.kind for seat in version.trial.seats.all()] == ["uploaded", "house"]


def test_a_crash_at_start_leaves_the_last_good_version_playing(bot):
    version = upload(bot)
    try_out(version, turns=1, seats=[{"fault": "crash", "detail": "exited with status 1 on turn 1"}])

    assert (version.state, playing(bot)) == ("failed", 1)
    assert "exited with status 1" in version.error


def test_a_fault_late_in_the_trial_game_fails_no_version_but_leaves_the_good_one_playing(bot):
    version = upload(bot)
    try_out(version, turns=80, seats=[{"fault": "timeout", "detail": "ran out of time"}])

    assert (version.state, playing(bot)) == ("ready", 1)
    assert "ran out of time" in version.trial_fault


def test_a_slow_build_does_not_displace_a_later_upload(bot):
    slow, quick = upload(bot), upload(bot)
    try_out(quick)
    try_out(slow)

    assert playing(bot) == 3


def test_a_refused_upload_keeps_its_reason(bot):
    version, worker = upload(bot), make_worker()
    attempt = builds.claim(worker, version.public_id).attempt
    builds.report(worker, attempt, BuildReport(status="refused", error="No entry file."), {})

    version.refresh_from_db()
    assert (version.state, version.error, playing(bot)) == ("failed", "No entry file.", 1)


def test_a_build_that_we_failed_says_so_and_can_be_tried_again(bot):
    version, worker = upload(bot), make_worker()
    for _ in range(3):
        builds.fail(worker, builds.claim(worker, version.public_id).attempt, "No sandbox.")
    version.refresh_from_db()
    assert "no fault of the upload" in version.error

    assert builds.build_again(version)
    assert builds.claim(worker, version.public_id) is not None
