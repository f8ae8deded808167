import time

import pytest

from tests.workers.arena import beside_busy_loops, seat
from workers.playing import seats
from workers.playing.clock import Clock
from workers.sandbox.spec import Usage


def clock_reading(*readings):
    return Clock(iter([Usage(0, 0), *readings]).__next__)


def test_waiting_for_a_core_is_not_charged():
    assert clock_reading(Usage(cpu=0.5, waited=4.5)).end_turn(elapsed=5, limit=1) == 0.5


def test_our_own_delay_in_waking_a_bot_is_not_charged():
    clock = clock_reading(Usage(cpu=0.5, waited=0))
    clock.excused = 0.75

    assert clock.left(elapsed=1.25, limit=1) == 0.5


def test_time_that_a_hypervisor_took_is_excused_in_that_turn_only():
    usage, stolen = Usage(0, 0), 100
    clock = Clock(lambda: usage, lambda: stolen)
    clock.left(elapsed=0.02, limit=1)
    usage, stolen = Usage(cpu=0.75, waited=0), 100.5

    assert clock.left(elapsed=1.25, limit=1) == 0.25
    assert clock.end_turn(elapsed=1.25, limit=1) == 0.75
    clock.left(elapsed=0.02, limit=1)
    assert clock.left(elapsed=1.25, limit=1) < 0


def test_a_turn_with_a_longer_limit_lends_no_time_to_the_next():
    usage = Usage(0, 0)
    clock = Clock(lambda: usage)
    clock.end_turn(elapsed=0.005, limit=0.3)
    clock.start_turn(limit=0.1)
    usage = Usage(cpu=0.05, waited=0.2)

    assert clock.end_turn(elapsed=0.05, limit=0.1) == 0.05


def test_sleeping_is_charged():
    assert clock_reading(Usage(cpu=0, waited=0)).left(elapsed=1.5, limit=1) < 0


def test_threads_that_wait_for_each_other_earn_nothing():
    assert clock_reading(Usage(cpu=1.5, waited=9, queued=True)).left(elapsed=1.5, limit=1) < 0


def test_a_wait_that_the_scheduler_has_not_yet_recorded_is_not_a_timeout():
    clock = clock_reading(Usage(0.1, 0, queued=True), Usage(0.2, 2.9, queued=True))

    assert clock.left(elapsed=3, limit=1) >= 0
    assert clock.left(elapsed=3.1, limit=1) >= 0


def test_a_bot_within_its_time_is_safe_on_a_busy_host(sandboxed):
    report = sandboxed(beside_busy_loops, "0.05")

    assert report.fault is None
    assert all(45 <= charged <= 100 for charged in report.turn_ms[2:])


def test_a_bot_over_its_time_is_caught_on_a_busy_host(sandboxed):
    report = sandboxed(beside_busy_loops, "0.15")

    assert (report.fault, len(report.turn_ms)) == ("timeout", 3)


@pytest.mark.parametrize(
    ("waits", "own_doing"),
    [([0.8] * 30, True), ([14.5], False), ([14.5] * 30, False), ([0.1], False)],
    ids=["a crowd that then sleeps", "a busy host", "a crowd on a busy host", "a wait that is not yet recorded"],
)
def test_a_bot_cannot_have_a_lost_match_given_back_by_passing_for_starved(waits, own_doing):
    usage = Usage(cpu=0.9, waited=sum(waits), waits={str(thread): wait for thread, wait in enumerate(waits)})

    assert clock_reading(usage).crowded_itself(elapsed=15) == own_doing


@pytest.mark.parametrize(
    ("fault", "ending"),
    [("crash", "exit(1)"), ("illegal", "print('x' * 2**21)"), ("memory", "held = b'x' * 2**28; time.sleep(60)")],
)
def test_a_turn_that_ends_in_a_fault_records_the_charged_time(build_host, monkeypatch, fault, ending):
    always_waiting_for_a_core = Clock(lambda: Usage(cpu=0, waited=time.monotonic()))
    monkeypatch.setattr(seats, "Clock", lambda *_: always_waiting_for_a_core)

    report = seat(build_host, {"MyBot.py": f"import time\ntime.sleep(0.1)\n{ending}\n"}, memory_mb=64)

    assert (report.fault, report.turn_ms) == (fault, [0])
