"""Nothing outlives a match, and what befalls the host is never put down to a bot."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from games.interface import HostFailure, SeatFault
from tests.support.stack import descendants, is_alive
from tests.support.waiting import eventually
from workers.contract import Limits
from workers.playing.seats import BotSeat
from workers.sandbox import delegation
from workers.sandbox.batch import run_to_end
from workers.sandbox.cores import own_core
from workers.sandbox.host import NoSandbox, find_host
from workers.sandbox.spec import Spec, Usage

SLEEPERS = ["sh", "-c", "(setsid sleep 119 &); sleep 119 & echo ready; wait"]
HOLDS_A_FROZEN_BOT = f"""
import time
from workers.contract import Limits
from workers.sandbox.host import find_host
from workers.sandbox.spec import Spec
from workers.playing.seats import BotSeat
BotSeat("bot", find_host().start(Spec({SLEEPERS})), Limits()).receive(60)
print(flush=True)
time.sleep(120)
"""


def cgroups_of(pid, host):
    return [group for parent in host.means.parents.folders for group in Path(parent).glob(f"ringside-*-{pid}-*")]


def started(box):
    """The seat, and the sandbox's processes with bubblewrap's outermost first."""
    seat = BotSeat("bot", box, Limits())
    assert seat.receive(60) == ["ready"]
    outermost = next(pid for pid, line in descendants(os.getpid()).items() if "sleep 119" in line)
    return seat, [outermost, *descendants(outermost)]


def test_a_bot_is_not_root_on_the_host_and_none_of_it_outlives_its_sandbox(build_host):
    with closing(build_host.host.start(Spec(SLEEPERS))) as box:
        _, processes = started(box)
        _, _, *own = processes
        statuses = [Path(f"/proc/{pid}/status").read_text() for pid in own]

    assert len(own) >= 3
    for status in statuses:
        assert "0" not in status.split("Uid:")[1].split()[:4]
        assert "CapPrm:\t0000000000000000" in status
        assert "NoNewPrivs:\t1" in status
    assert not any(map(is_alive, processes))
    assert not any((group / "cgroup.procs").read_text() for group in cgroups_of(os.getpid(), build_host.host))


def test_a_sandbox_inherits_neither_time_nor_a_frozen_state_from_the_one_before(build_host):
    busy = "import time\nwhile time.process_time() < 0.2: pass\nprint()\ninput()"
    with closing(build_host.host.start(Spec(["python3", "-u", "-c", busy]))) as box:
        BotSeat("bot", box, Limits()).receive(60)
        assert box.usage().cpu >= 0.19

    with closing(build_host.host.start(Spec(SLEEPERS))) as box:
        started(box)
        assert box.usage().cpu < 0.1


@pytest.mark.parametrize("use_cgroups", ["on", "off"])
def test_killing_a_worker_ends_its_frozen_bots(build_host, use_cgroups):
    environment = {**os.environ, "RINGSIDE_CGROUPS": use_cgroups}
    with subprocess.Popen(
        [sys.executable, "-c", HOLDS_A_FROZEN_BOT], stdout=subprocess.PIPE, env=environment
    ) as worker:
        worker.stdout.readline()
        processes = descendants(worker.pid)
        worker.kill()

    assert len(processes) >= 5
    eventually(lambda: not any(map(is_alive, processes)) and not cgroups_of(worker.pid, build_host.host), 60)


def test_a_sandbox_killed_from_outside_is_our_failure(build_host):
    with closing(build_host.host.start(Spec(SLEEPERS))) as box:
        seat, processes = started(box)
        os.kill(processes[0], signal.SIGKILL)

        with pytest.raises(HostFailure, match="killed from outside"):
            seat.receive(60)


@pytest.mark.integration
@pytest.mark.parametrize(("kills", "raised"), [(3, SeatFault), (4, HostFailure)])
def test_without_a_cgroup_a_kill_because_the_container_ran_short_is_our_failure(tmp_path, monkeypatch, kills, raised):
    (events := tmp_path / "memory.events").write_text("oom 3\noom_kill 3\n")
    monkeypatch.setattr(delegation, "_own_memory_events", lambda: events)
    monkeypatch.setenv("RINGSIDE_CGROUPS", "off")

    with closing(find_host().start(Spec(["sh", "-c", "kill -9 $$"]))) as box:
        events.write_text(f"oom {kills}\noom_kill {kills}\n")
        with pytest.raises(raised):
            BotSeat("bot", box, Limits()).receive(60)


def test_a_build_that_never_gets_the_core_is_our_failure(build_host, monkeypatch):
    with closing(build_host.host.start(Spec(SLEEPERS))) as box:
        monkeypatch.setattr(box, "usage", lambda: Usage(cpu=0, waited=1000))
        with pytest.raises(HostFailure, match="too busy"):
            run_to_end(box, 0.01, print)


def test_a_bot_that_empties_its_own_pipes_just_before_we_read_them_does_not_spoil_the_match(build_host, monkeypatch):
    with closing(build_host.host.start(Spec(["sh", "-c", "echo note >&2; echo ready; read line"]))) as box:
        emptied, read = {box.stdout, box.stderr}, os.read

        def read_too_late(stream, size):
            if stream in emptied:
                emptied.remove(stream)
                raise BlockingIOError
            return read(stream, size)

        monkeypatch.setattr(os, "read", read_too_late)
        seat = BotSeat("bot", box, Limits())

        assert (seat.receive(60), seat.log.text) == (["ready"], "note\n")


@pytest.mark.parametrize("bwrap", ["no-such-bwrap", "false"])
def test_without_a_working_bubblewrap_there_is_no_host(bwrap):
    with pytest.raises(NoSandbox):
        find_host(bwrap)


def test_slots_that_share_a_folder_of_claims_take_different_cores(tmp_path, monkeypatch):
    monkeypatch.setenv("RINGSIDE_CORE_CLAIMS", str(tmp_path))
    allowed = os.sched_getaffinity(0)

    with own_core():
        first = os.sched_getaffinity(0)
        os.sched_setaffinity(0, allowed)
        with own_core():
            second = os.sched_getaffinity(0)

    assert len(first) == len(second) == 1
    assert len(first | second) == min(2, len(allowed))
    assert os.sched_getaffinity(0) == allowed
