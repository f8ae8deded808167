"""Matches that would never end, and caches that are damaged under a running match."""

import threading
from dataclasses import replace

import pytest

from games.errors import HostFailure
from tests.workers.arena import GAME, IDLE_SHELL, order_for
from workers.cache import cached_only
from workers.playing import watchdog
from workers.playing.runner import play_match
from workers.playing.watchdog import Oversight, Watchdog, time_limit
from workers.service.client import Stale


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "LOOK_SECONDS", 0.05)


def loop_for_ever(match):
    while True:
        try:
            sum(range(100))
        except Exception:
            continue


def test_a_game_that_loops_in_its_own_code_is_stopped_at_the_time_limit(build_host):
    order = order_for(build_host, match_seconds=1)

    with pytest.raises(HostFailure, match="overall time limit of 1 s"):
        play_match(build_host, replace(GAME, play=loop_for_ever), order, cached_only)


def test_the_time_limit_is_no_fault_of_the_bot_that_is_thinking(build_host):
    order = order_for(build_host, "sleep 100\n", match_seconds=1, turn_seconds=100)

    with pytest.raises(HostFailure, match="overall time limit"):
        play_match(build_host, GAME, order, cached_only)


def test_a_looping_game_is_stopped_once_its_match_is_void(build_host):
    def void():
        raise Stale

    with pytest.raises(Stale):
        play_match(
            build_host, replace(GAME, play=loop_for_ever), order_for(build_host), cached_only, oversight=Oversight(void)
        )


def test_the_default_limit_leaves_every_bot_all_of_its_time(build_host):
    order = order_for(build_host, turn_seconds=30, max_turns=1000)

    assert time_limit(GAME, order) > 2 * 30 * 1000


def test_a_game_that_cannot_be_interrupted_is_reported_as_stuck(monkeypatch):
    monkeypatch.setattr(watchdog, "STUCK_SECONDS", 0.05)
    monkeypatch.setattr(watchdog, "LOOK_SECONDS", 0.5)
    reasons = []
    playing = threading.Event()
    blocked = threading.Lock()
    blocked.acquire()

    def on_stuck(reason):
        reasons.append(str(reason))
        blocked.release()

    def play():
        playing.set()
        blocked.acquire()
        loop_for_ever(None)

    with pytest.raises(HostFailure):
        Watchdog(0, Oversight(check=playing.wait, on_stuck=on_stuck)).run(play)

    assert "overall time limit" in reasons[0]


def test_a_build_that_is_cut_short_in_the_cache_is_never_a_bots_crash(build_host):
    order = order_for(build_host, f"# cut short\n{IDLE_SHELL}", max_turns=2)
    script = build_host.cache.tree(order.seats[0].program.artifact, cached_only) / "run.sh"

    def damage_and_play(match):
        script.write_text("")
        return GAME.play(match)

    with pytest.raises(HostFailure, match="cache were changed"):
        play_match(build_host, replace(GAME, play=damage_and_play), order, cached_only)
    assert [seat.fault for seat in play_match(build_host, GAME, order, cached_only).report.seats] == [None, None]


def test_learning_data_that_is_cut_short_in_the_cache_is_never_a_bots_crash(build_host):
    digest = build_host.cache.add(b"needed")
    script = f"read -r _; grep -q needed read/data || exit 1\n{IDLE_SHELL}"
    order = order_for(build_host, script, read={"data": digest}, max_turns=2)

    def damage_and_play(match):
        build_host.cache.file(digest, cached_only).write_text("")
        return GAME.play(match)

    with pytest.raises(HostFailure, match="cache were changed"):
        play_match(build_host, replace(GAME, play=damage_and_play), order, cached_only)
