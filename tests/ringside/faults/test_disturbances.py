"""Whatever happens to its processes, a tournament ends with the results and learning data of an undisturbed run."""

import json
import os
import signal
from pathlib import Path

import httpx
import pytest
import redis

from tests.ringside.faults.league import BOTS, MATCHES, ROUNDS, outcome_in
from tests.support.stack import descendants, is_alive
from tests.support.waiting import eventually, free_port

pytestmark = pytest.mark.timeout(900)
TOKEN = "a token for the workers of this test"


def test_a_bot_counts_its_games_rightly_in_every_round_though_the_run_is_killed_midway(launch, league, undisturbed):
    run = launch("run", league, "--slots", 3, "--json")
    run.has_played(MATCHES // 2)
    children = descendants(run.process.pid)
    run.stop(signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, children)), what="every child to die")
    assert run.count("match", state="done") < MATCHES

    run.start()
    assert run.process.wait(280) == 0
    assert "Resuming League" in run.output
    outcome = outcome_in(run.environment)

    assert json.loads(run.stdout) == outcome["results"]
    assert [(row["games"], row["faults"]) for row in outcome["results"]["standings"]] == [(2 * ROUNDS, 0)] * 3
    for bot in BOTS:
        for played in range(1, ROUNDS + 1):
            counts = {name: len(text.splitlines()) for name, text in outcome["learned"][bot][str(played + 1)].items()}
            assert counts == {opponent: played for opponent in BOTS if opponent != bot}
    assert outcome == undisturbed


def catch_playing(worker):
    """Stop a one-slot worker while a bot of its is running. Returns the slot's process id."""

    def caught():
        below = descendants(worker.process.pid)
        for slot in (pid for pid, line in below.items() if "-m workers" in line):
            os.kill(slot, signal.SIGSTOP)
            if any("bwrap" in line for line in descendants(slot).values()):
                return slot
            os.kill(slot, signal.SIGCONT)
        return None

    return eventually(caught, what="a match on this worker")


def test_a_deployment_on_postgresql_outlasts_every_kind_of_fault(
    launch, league, undisturbed, postgresql_url, broker, tmp_path
):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    server = {"DATABASE_URL": postgresql_url, "RINGSIDE_REDIS_URL": broker.url, "RINGSIDE_LEASE_SECONDS": "5"}
    site = launch("site", "--port", port, RINGSIDE_WORKER_TOKEN=TOKEN, **server)
    site.says("first organiser")
    coordinators = [launch("coordinator", **server) for _ in range(2)]
    joining = ["--server", url, "--broker", broker.url, "--token", TOKEN, "--slots", 1]
    first, second = (launch("worker", *joining, "--name", name, "--cache", tmp_path / name) for name in "ab")
    eventually(lambda: site.count("worker") == 2)
    eventually(lambda: httpx.get(f"{url}/healthz/all", timeout=60).status_code == 200)
    site.python(f"""
        from pathlib import Path
        from orchestrator.access import SYSTEM
        from orchestrator.commands.stages import start_stage
        from ringside.competition_files import plan, storing
        storing.store(plan.read_plan(Path({str(league)!r})))
        start_stage(SYSTEM, "league")
    """)

    def carries_on():
        site.has_played(site.count("match", state="done") + 2)

    def loses_a_lease(fault):
        before = site.count("attempt", state="lost")
        fault()
        eventually(lambda: site.count("attempt", state="lost") > before, what="a lease to run out")

    carries_on()
    loses_a_lease(lambda: os.kill(catch_playing(first), signal.SIGKILL))

    paused = catch_playing(second)
    try:
        loses_a_lease(lambda: second.process.send_signal(signal.SIGSTOP))
        carries_on()
    finally:
        second.process.send_signal(signal.SIGCONT)
        os.kill(paused, signal.SIGCONT)

    loses_a_lease(lambda: (catch_playing(first), first.stop(signal.SIGKILL)))
    carries_on()

    for coordinator in coordinators:
        assert "Traceback" not in coordinator.output, "Two coordinators got in each other's way."
        assert coordinator.stop(signal.SIGKILL) == -signal.SIGKILL
    for coordinator in coordinators:
        coordinator.start()

    # In mid-match, so that a result has nowhere to go.
    paused = catch_playing(second)
    site.stop(signal.SIGKILL)
    os.kill(paused, signal.SIGCONT)
    eventually(lambda: not any("bwrap" in line for line in descendants(paused).values()), what="the match to end")
    site.start()
    carries_on()

    eventually(lambda: site.count("match", state="running") and site.count("match", state="ready"))
    redis.Redis.from_url(broker.url).flushall()
    carries_on()

    broker.kill()
    assert httpx.get(f"{url}/healthz/redis", timeout=60).status_code == 503
    assert site.count("match", state="done") < MATCHES
    broker.start()

    site.has_played(MATCHES)
    eventually(lambda: site.count("stage", state="finished"))
    assert outcome_in(site.environment) == undisturbed
    assert site.count("attempt", state="reported") == MATCHES
    assert [coordinator.process.poll() for coordinator in coordinators] == [None, None]
    eventually(lambda: httpx.get(f"{url}/healthz/all", timeout=60).status_code == 200)


def test_a_full_disk_pauses_the_work_with_a_message_and_blames_no_bot(launch, league, undisturbed, tmp_path):
    """The data folder is a small disk that only this run can see. It holds the worker's cache too."""
    data, kept = tmp_path / "data", tmp_path / "kept"
    data.mkdir()
    script = f'mount -t tmpfs -o size=140m tmpfs {data} && setpriv --pdeathsig KILL "$@" && cp -r {data} {kept}'
    namespace = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    run = launch("run", league, "--slots", 3, within=[*namespace, "sh", "-c", script, "sh"])
    run.says("Playing League")
    disk = Path(f"/proc/{run.process.pid}/root{data}")
    eventually(lambda: len(list(disk.glob("files/replays/*/*"))) >= 10)

    with pytest.raises(OSError, match="No space left"), (disk / "ballast").open("wb", buffering=0) as ballast:
        ballast.writelines(bytes(2**20) for _ in range(200))
    run.says("Waiting: The site's disk is full")
    assert httpx.get(f"{run.url}/healthz/disk", timeout=60).status_code == 503
    assert httpx.get(f"{run.url}/c/league/", timeout=60).status_code == 200
    (disk / "ballast").unlink()

    assert run.process.wait(280) == 0
    assert "Traceback" not in run.output
    assert outcome_in(run.environment | {"RINGSIDE_DATA": str(kept)}) == undisturbed


def test_starting_on_a_full_disk_says_so(launch, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    script = f'mount -t tmpfs -o size=64k tmpfs {data} && exec "$@"'
    namespace = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]

    run = launch("up", "--port", 0, within=[*namespace, "sh", "-c", script, "sh"])

    run.says("disk is full")
    assert run.process.wait(60) == 1
    assert "Traceback" not in run.output
