"""Each bot in bots/ gets its verdict, in the best sandbox that we can make and in an ordinary user's."""

import json
import os
import socket
from contextlib import ExitStack

import pytest

from tests.workers.arena import BOTS, match, plays, sample, seat

FAULTS = ("timeout", "crash", "illegal", "memory")
OFFENDERS = sorted(name.removesuffix(".py") for name in BOTS if name.startswith(FAULTS))


@pytest.mark.parametrize("name", OFFENDERS)
def test_an_offender_loses_with_the_fault_in_its_name_and_the_next_match_is_unharmed(sandboxed, name):
    fault = name.partition("_")[0]

    report = sandboxed(seat, sample(name), turn_seconds=0.1 if fault == "timeout" else 5, memory_mb=64, max_turns=200)

    assert (report.fault, report.rank) == (fault, 2), report
    assert sandboxed(plays, sample("idle")) == ""


def test_a_crash_says_how_it_ended(sandboxed):
    report = sandboxed(seat, sample("crash_segfaults"))

    assert report.exit_status == 139
    assert "SIGSEGV" in report.detail


def test_address_space_that_is_not_used_is_free(sandboxed):
    assert sandboxed(plays, sample("reserves_much_and_uses_little"), memory_mb=64) == ""


def test_forking_stops_at_the_limit(sandboxed):
    assert int(sandboxed(plays, sample("forks"), processes=8)) == 7


def test_the_working_folder_and_the_temporary_ones_share_one_allowance(sandboxed):
    assert int(sandboxed(plays, sample("fills_scratch"), scratch_mb=4)) == 4


def test_multiprocessing_works(sandboxed):
    assert sandboxed(plays, sample("shares_work")) == "6\n"


def test_fifty_megabytes_of_log_are_cut_in_the_middle_and_the_game_goes_on(sandboxed):
    log = sandboxed(plays, sample("floods_its_log"))

    assert log.startswith("first words\n")
    assert log.endswith("last words\n")
    assert "bytes cut" in log
    assert len(log.encode()) <= 64 * 1024


def test_a_bot_that_spins_at_the_end_of_its_input_is_ended_without_a_fault(sandboxed):
    report = sandboxed(seat, sample("spins_at_end_of_input"))

    assert (report.fault, report.exit_status) == (None, None)


def test_nothing_of_a_bot_runs_while_its_opponent_thinks(sandboxed):
    ponderer, thinker = sandboxed(match, sample("ponders"), sample("logs_its_thinking")).seats

    moments = [float(word) for word in ponderer.log.split()]
    spells = [tuple(map(float, line.split())) for line in thinker.log.splitlines()]
    assert len(spells) == 3
    assert min(moments) < spells[-1][0]
    assert not [moment for moment in moments for start, end in spells if start < moment < end]


def test_a_bot_reaches_no_file_listener_process_or_variable_of_the_host(sandboxed, public_folder):
    secret, address = public_folder / "secret", public_folder / "listener"
    secret.write_text("secret")
    with ExitStack() as held:
        listeners = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))),
            held.enter_context(socket.create_server(str(address), family=socket.AF_UNIX)),
            held.enter_context(socket.create_server(f"\0{address}", family=socket.AF_UNIX)),
        ]
        held.callback(address.unlink)
        address.chmod(0o777)
        bait = {"file": str(secret), "port": listeners[0].getsockname()[1], "socket": str(address)}

        seen = json.loads(sandboxed(plays, sample("looks_around", **{"bait.json": json.dumps(bait)})))

    assert seen["could"] == ["write beside itself"]
    assert "DJANGO_SETTINGS_MODULE" in os.environ
    assert "DJANGO_SETTINGS_MODULE" not in seen["environment"]
    assert seen["processes"] == ["1", "2"]
    assert seen["descriptors"] == 4, "its three streams, and the folder being listed"
    assert seen["cores"] == 1
    assert set(seen["etc"]) <= {"alternatives", "ld.so.cache", "passwd"}


def test_a_match_records_its_isolation(sandboxed, build_host, request):
    isolation = sandboxed(match, sample("idle")).isolation

    ordinary = "ordinary" in request.node.name
    assert isolation == (
        "namespaces, seccomp, watchdog limits, signal freezer" if ordinary else build_host.host.isolation
    )
