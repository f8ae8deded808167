"""Quick answers take a short path through a seat. A bot that has used it for 49 turns is still held to every rule."""

import pytest

from tests.workers.arena import match, sample, seat

SLOW_ON_TURN_50 = """
import time
from turns import log, turns
for turn in turns():
    if turn == 50:
        started = time.monotonic()
        time.sleep(0.1)
        log(started, time.monotonic())
"""


def late(deed):
    return sample("changes_on_turn_50", deed=deed)


@pytest.mark.parametrize(
    ("deed", "fault", "detail"),
    [
        ("spins", "timeout", "took more than 0.2 s"),
        ("sleeps", "timeout", "took more than 0.2 s"),
        ("leaves half a line", "timeout", "took more than 0.2 s"),
        ("ends another line with go", "timeout", "took more than 0.2 s"),
        ("crashes", "crash", "SIGSEGV"),
        ("exits", "crash", "exited before the game was over"),
        ("floods", "illegal", "wrote more than 1 kB in one turn"),
        ("writes binary", "illegal", "not an order"),
        ("hogs memory", "memory", "more than 64 MB"),
    ],
)
def test_a_bot_that_misbehaves_only_on_turn_50_loses_on_that_turn(sandboxed, deed, fault, detail):
    seconds = 0.2 if fault == "timeout" else 5

    report = sandboxed(seat, late(deed), turn_seconds=seconds, memory_mb=64, output_kb=1, max_turns=60)

    assert (report.fault, report.rank, len(report.turn_ms)) == (fault, 2, 50), report
    assert detail in report.detail


def test_an_answer_that_comes_in_pieces_is_whole_and_is_charged_for_all_of_its_time(build_host):
    report = seat(build_host, late("answers in pieces"), max_turns=60)

    assert (report.fault, len(report.turn_ms)) == (None, 60)
    assert report.turn_ms[49] > 100  # More than two of its three pauses.


def test_what_follows_an_answer_in_the_same_write_belongs_to_the_next_turn(build_host):
    report = seat(build_host, late("answers two turns at once"), max_turns=60)

    assert report.fault == "illegal"
    assert report.detail.endswith("on turn 51")


def test_a_line_of_log_among_quick_turns_is_filed_under_its_turn(build_host):
    report = seat(build_host, late("logs"), max_turns=60)

    assert (report.fault, report.log, report.log_marks) == (None, "turn 50\n", [(50, 0)])


def test_a_bot_that_starts_to_think_out_of_turn_on_turn_50_is_frozen(sandboxed):
    opponent = {**sample("idle"), "MyBot.py": SLOW_ON_TURN_50}

    ponderer, thinker = sandboxed(match, late("ponders"), opponent, max_turns=52).seats

    start, end = map(float, thinker.log.split())
    moments = [float(word) for word in ponderer.log.split()]
    assert len(moments) == 20
    assert not [moment for moment in moments if start < moment < end]
