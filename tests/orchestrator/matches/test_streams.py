"""A running match's frames, from a worker to the API."""

import gzip
import json
from dataclasses import replace

import pytest

from games.planet_wars import game as planet_wars
from orchestrator.access import SYSTEM, VISITOR
from orchestrator.commands.embargo import release_round
from orchestrator.matches import lifecycle, streams
from orchestrator.matches.leases import StaleAttempt
from orchestrator.models import Map, Stage, Stream, StreamPart
from orchestrator.reads import live
from tests.factories import claim, make_competition, make_user, make_worker, play, report, tick
from tests.support.api import Api
from tests.support.streams import send_frames
from tests.support.workers import Caller, shift_clock

pytestmark = pytest.mark.django_db


@pytest.fixture
def match():
    return make_competition().matches.first()


def frames_of(match, user=None, **query):
    return Api(user).get(f"/matches/{match.public_id}/frames", **query)


def is_watched(order):
    return streams.is_watched(make_worker(), order.attempt).is_watched


def test_asking_counts_as_watching_for_a_while(match, monkeypatch):
    order = claim(match)
    assert not is_watched(order)
    assert not send_frames(order, 0, ["unasked"])
    assert not StreamPart.objects.exists()

    assert frames_of(match)["frames"] == []
    assert is_watched(order)

    shift_clock(monkeypatch, 11)
    assert not is_watched(order)


def test_a_late_viewer_catches_up_from_any_frame_and_a_repeated_batch_changes_nothing(match):
    order = claim(match)
    frames_of(match)
    frames = [{"turn": turn, "text": "a\nb"} for turn in range(9)]
    send_frames(order, 0, frames[:3], {"width": 4})
    send_frames(order, 0, frames[:5], {"width": 4})
    send_frames(order, 5, frames[5:], seconds=[1.5, 2])

    for after in range(-1, 11):
        told = frames_of(match, after=after)
        assert (told["first"], told["frames"]) == (after + 1, frames[after + 1 :])
    assert (told["state"], told["setup"], told["seconds"]) == ("running", {"width": 4}, [1.5, 2])
    with pytest.raises(ValueError, match="missing"):
        send_frames(order, 10, ["after a gap"])


def test_a_retried_attempt_starts_again_and_says_so(match):
    first = claim(match)
    frames_of(match)
    send_frames(first, 0, ["a", "b"])
    lifecycle.fail(make_worker(), first.attempt, "The disk is full.")
    second = claim(match)

    told = frames_of(match)
    assert (told["attempt"], told["restarted"], told["frames"]) == (2, True, [])
    send_frames(second, 0, ["c"])
    assert frames_of(match)["frames"] == ["c"]
    with pytest.raises(StaleAttempt):
        send_frames(first, 2, ["late"])


def test_another_worker_cannot_send_a_matchs_frames(match):
    order = claim(match)
    frames_of(match)

    with pytest.raises(StaleAttempt):
        send_frames(order, 0, ["forged"], worker="other")


def test_once_it_has_ended_the_frames_are_the_replays_and_the_stream_is_dropped(match):
    order = claim(match)
    frames_of(match)
    send_frames(order, 0, ["public"])
    replay = {"format": 1, "setup": {"deck": 7}, "frames": ["whole", "end"]}
    report(order, [1, 2], replay=gzip.compress(json.dumps(replay).encode()))

    told = frames_of(match, after=0)
    assert (told["state"], told["setup"], told["frames"]) == ("done", {"deck": 7}, ["end"])
    streams.forget_ended()
    assert not Stream.objects.exists()
    assert not StreamPart.objects.exists()


def test_a_hidden_round_shows_nothing_but_to_its_organisers():
    organiser = make_user(is_organiser=True)
    match = make_competition(hidden=True, organiser=organiser).matches.first()
    order = claim(match)
    frames_of(match, organiser)
    send_frames(order, 0, ["secret"])

    assert frames_of(match, organiser)["frames"] == ["secret"]
    for outsider in (None, match.seats.first().bot.owner):
        assert Api(outsider).status(f"/matches/{match.public_id}/frames") == 404
    assert live.match_to_watch(VISITOR) is None
    release_round(SYSTEM, "cup", 1)
    assert frames_of(match)["frames"] == ["secret"]


def test_a_secret_map_is_not_streamed(match, client):
    Map.objects.update(secret_of=match.stage)
    claim(match)

    assert Api().status(f"/matches/{match.public_id}/frames") == 404
    assert live.match_to_watch(VISITOR) is None
    assert not live.has_open_play(VISITOR)
    for path in (f"/m/{match.public_id}/", "/c/cup/", "/c/cup/present/"):
        assert "/ws/m/" not in client.get(path).text


def test_a_game_that_cannot_stream_says_so(match, client, monkeypatch):
    monkeypatch.setattr(planet_wars, "GAME", replace(planet_wars.GAME, live=False))
    claim(match)

    assert frames_of(match)["problem"] == live.NOT_LIVE
    assert "cannot be watched while it is played" in client.get(f"/m/{match.public_id}/").text
    assert "Watch live" not in client.get("/").text


def test_a_worker_that_is_too_old_to_stream_is_named_as_the_reason(match):
    assert Caller("old", old=True).claim(match.public_id)

    assert frames_of(match)["problem"] == live.OLD_WORKER


def test_the_front_page_leads_to_a_running_match_of_the_stage_that_plays_slowest(client, monkeypatch):
    quick, slow = make_competition(name="Quick"), make_competition(name="Slow")
    make_competition(name="Quicker")
    for stage in Stage.objects.exclude(pk=slow.pk):
        play(stage.matches.first())
    order = claim(slow.matches.first())
    shift_clock(monkeypatch, 5)
    report(order, [1, 2])
    tick()
    claim(quick.matches.filter(state="ready").first())
    claim(running := slow.matches.filter(state="ready").last())

    assert "Watch live" in client.get("/").text
    assert client.get("/live/").url == f"/m/{running.public_id}/"
