"""Ringside under a real systemd with cgroup v2. These change the machine: only scripts/test-on-systemd runs them."""

import json
import pwd
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.waiting import eventually
from workers.sandbox.host import find_host

pytestmark = pytest.mark.integration

PATIENCE = 1200
CGROUPS = Path("/sys/fs/cgroup")
V2 = "namespaces, seccomp, cgroup v2 limits, cgroup freezer"
WATCHDOG = "namespaces, seccomp, watchdog limits, signal freezer"
DATABASE = "/var/lib/ringside/ringside.sqlite3"
TOKEN = "a-token-for-the-second-worker"


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def test_this_host_has_only_cgroup_v2_and_the_other_tests_use_it():
    assert run("stat", "--file-system", "--format=%T", CGROUPS) == "cgroup2fs"
    assert find_host().isolation == V2


def users_own_systemd():
    """The start of a command that talks to it."""
    uid = pwd.getpwnam("ringside").pw_uid
    run("systemctl", "start", f"user@{uid}.service")
    return ["runuser", "-u", "ringside", "--", "env", f"XDG_RUNTIME_DIR=/run/user/{uid}"]


@pytest.mark.parametrize("delegate", ["yes", "no"])
@pytest.mark.parametrize("who", ["root", "ordinary", "own-manager"])
def test_a_service_survives_its_bots_memory_and_a_reload(who, delegate):
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o777)
    unit = f"{who}-{delegate}.service"
    prefix, manager = (users_own_systemd(), "--user") if who == "own-manager" else ([], "--system")
    options = [f"--unit={unit}", f"--property=Delegate={delegate}", "--working-directory=/source", "--wait", "--pipe"]
    options += ["--uid=ringside"] if who == "ordinary" else []
    program = [sys.executable, "-m", "tests.hosts.service", folder]

    with subprocess.Popen([*prefix, "systemd-run", manager, *options, *program]) as service:
        eventually(lambda: (folder / "ready").exists() or service.poll() is not None, PATIENCE)
        run(*prefix, "systemctl", manager, "daemon-reload")
        (folder / "reloaded").touch()

    assert service.returncode == 0
    seen = json.loads((folder / "seen.json").read_text())
    assert seen["faults"] == ["memory", "memory"]
    assert seen["isolation"] == (V2 if delegate == "yes" else WATCHDOG)
    assert [Path(parent).name for parent in seen["parents"]] == ([unit] if delegate == "yes" else [])
    assert ("Limits" in seen["notes"]) == (delegate == "no")


def isolation_of_results(local):
    query = (
        "SELECT attempt.isolation FROM orchestrator_attempt attempt "
        "JOIN orchestrator_worker worker ON worker.id = attempt.worker_id "
        "WHERE attempt.state = 'reported' AND (worker.name = 'local') = ?"
    )
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{DATABASE}?mode=ro", uri=True)) as database:
        return {isolation for (isolation,) in database.execute(query, [local])}
    return set()


def test_the_shipped_units_play_within_their_own_cgroups_and_stop_cleanly():
    settings = Path("/etc/ringside")
    settings.mkdir()
    (settings / "site.env").write_text("RINGSIDE_OPTIONS=--demo --slots 1 --broker-port 6390\n")
    run("systemctl", "start", "ringside")
    assert eventually(lambda: isolation_of_results(local=True), PATIENCE, pause=2) == {V2}
    eventually(lambda: "Ringside is at" in run("journalctl", "--unit=ringside"), PATIENCE, pause=10)

    script = (
        "from django.conf import settings; from orchestrator.access import SYSTEM;"
        "from orchestrator.commands.workers import create_worker_token;"
        f"create_worker_token(SYSTEM, 'second', {TOKEN!r}); print(settings.BROKER_URL)"
    )
    manage = ["env", "-i", "RINGSIDE_DATA=/var/lib/ringside", "/opt/ringside/bin/ringside", "manage", "shell"]
    broker = run("runuser", "-u", "ringside", "--", *manage, "-c", script).splitlines()[-1]
    variables = {"SERVER": "http://127.0.0.1:8000", "BROKER_URL": broker, "WORKER_TOKEN": TOKEN, "SLOTS": 1}
    (settings / "worker.env").write_text("".join(f"RINGSIDE_{name}={value}\n" for name, value in variables.items()))
    run("systemctl", "start", "ringside-worker")
    run("systemctl", "daemon-reload")
    assert eventually(lambda: isolation_of_results(local=False), PATIENCE, pause=2) == {V2}

    units_with_bots = {folder.parent.name for folder in CGROUPS.rglob("ringside-[0-9]*")}
    assert units_with_bots - {"tests.service"} == {"ringside.service", "ringside-worker.service"}
    for unit in ("ringside-worker", "ringside"):
        run("systemctl", "stop", unit)
        assert run("systemctl", "show", "--value", "--property=Result,NRestarts", unit).split() == ["success", "0"]
