import os
import signal

import pytest

from games.interface import HostFailure, InputError
from ringside.stack.supervisor import Service, Supervisor, apart
from tests.support.stack import is_alive
from tests.support.waiting import eventually


@pytest.fixture
def supervisor():
    supervisor = Supervisor()
    yield supervisor
    supervisor.stop()


def shell(script, **options):
    return Service("shell", ["/bin/sh", "-c", script], {}, **options)


def lines_in(path):
    return path.read_text().split() if path.exists() else []


def test_a_dead_child_is_started_again_without_what_it_left_behind(supervisor, tmp_path, capfd):
    pids = tmp_path / "pids"
    supervisor.start(shell(f"sleep 60 & test -e {pids}; again=$?; echo $! >> {pids}; test $again = 0 && wait"))

    assert eventually(supervisor.revive) == ["shell"]

    eventually(lambda: len(lines_in(pids)) == 2)
    left_behind, current = map(int, lines_in(pids))
    eventually(lambda: not is_alive(left_behind))
    assert is_alive(current)
    assert "The shell stopped (exit status 1)" in capfd.readouterr().err


def test_a_child_that_keeps_dying_stops_the_stack(supervisor):
    supervisor.start(shell("exit 3"))

    with pytest.raises(HostFailure, match=r"keeps stopping \(exit status 3\)"):
        eventually(lambda: supervisor.revive() and False)


def test_a_child_that_ignores_the_request_to_stop_is_killed(supervisor, tmp_path):
    pids = tmp_path / "pids"
    supervisor.start(shell(f"trap '' HUP; echo $$ > {pids}; sleep 60", stop_signal=signal.SIGHUP, grace_seconds=0.1))
    [pid] = eventually(lambda: lines_in(pids))

    supervisor.stop()

    assert not is_alive(int(pid))


def test_a_call_made_apart_gives_its_answer_or_its_refusal():
    def refuse():
        raise InputError("Not this folder.")

    assert apart(os.getppid) == os.getpid()
    with pytest.raises(InputError, match="Not this folder"):
        apart(refuse)
    with pytest.raises(HostFailure, match="exit status 3"):
        apart(lambda: os._exit(3))
