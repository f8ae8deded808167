"""`ringside worker` as a real process with a real Redis, before a stand-in for the site that records its calls."""

import os
import shutil
import signal
import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import orjson
import pytest
from celery import Celery
from celery.concurrency.prefork import TaskPool
from celery.worker.consumer import Consumer

from tests.support.stack import RINGSIDE, descendants, is_alive
from tests.support.waiting import eventually, free_port
from tests.workers.arena import IDLE_SHELL, LANGUAGES, MAP, built
from workers import contract
from workers.contract import MB, GameRef, Limits, MatchOrder, MatchReport, SeatOrder
from workers.contract.parcels import open_parcel
from workers.service.celery_app import make_app

WAITS = f"sleep 118\n{IDLE_SHELL}"
STUCK_GAME = """
import dataclasses, time
from games.planet_wars.game import GAME as BASE
GAME = dataclasses.replace(BASE, slug="stuck", play=lambda match: time.sleep(1000))
"""


class Site(ThreadingHTTPServer):
    def __init__(self, build_host, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.build_host, self.folder = build_host, folder
        self.broker = f"redis://127.0.0.1:{free_port()}"
        self.calls, self.answers = [], {}
        self.held = ExitStack()

    def run(self, *command, **options):
        process = self.held.enter_context(subprocess.Popen(command, **options))
        self.held.callback(process.kill)
        return process

    def start_worker(self, *wrapper):
        languages = self.folder / "languages.toml"
        languages.write_text("".join(f"[{slug}]\nenabled = false\n" for slug in LANGUAGES if slug != "shell"))
        options = [f"--server=http://127.0.0.1:{self.server_port}", f"--broker={self.broker}", "--token=open-sesame"]
        command = [*wrapper, *RINGSIDE, "worker", *options, "--slots=1", f"--cache={self.folder}/cache"]
        environment = {**os.environ, "RINGSIDE_LANGUAGES": str(languages)}
        return self.run(*command, env=environment, stderr=subprocess.PIPE, text=True)

    def heard(self, route):
        """The body of the first such call."""
        return eventually(lambda: [body for path, body in self.calls if path == route], what=route)[0]

    def offer(self, name, script, lease_seconds=60, game="planet-wars", **limits):
        program = built(self.build_host, {"run.sh": script}).program
        order = MatchOrder(
            attempt=name,
            lease_seconds=lease_seconds,
            game=GameRef(slug=game),
            map_name=MAP.name,
            map_text=MAP.text,
            seed=1,
            limits=Limits(turn_seconds=100, max_turns=2, **limits),
            seats=[SeatOrder(name=name, program=program, environment={})] * 2,
        )
        self.answers[f"matches/{name}/claim"] = 200, order.model_dump_json().encode()
        self.answers[f"files/{program.artifact}"] = 200, self.build_host.cache.read(program.artifact, None)
        queue = contract.queue_for(orjson.loads(self.heard("hello"))["abilities"])
        with Celery(broker=self.broker, fixups=[], set_as_current=False) as app:
            app.send_task(contract.PLAY_TASK, [name], queue=queue)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        route = self.path.removeprefix(contract.ROUTES)
        self.server.calls.append((route, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
        status, body = self.server.answers.get(route, (204, b""))
        self.send_response(status if self.headers["Authorization"] == "Bearer open-sesame" else 401)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def site(build_host, tmp_path):
    with Site(build_host, tmp_path) as site, site.held:
        port = site.broker.rpartition(":")[2]
        redis = site.run(
            "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", stdout=subprocess.PIPE, cwd=tmp_path
        )
        assert any(b"Ready to accept" in line for line in redis.stdout)
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        site.held.callback(site.shutdown)
        yield site


def sleeper_in(worker, other_than=None):
    def find():
        return {pid for pid, line in descendants(worker.pid).items() if line == "sleep 118 "} - {other_than}

    return eventually(find).pop()


def test_a_worker_joins_with_one_command_and_on_sigterm_finishes_its_match_and_takes_no_other(site):
    worker = site.start_worker()
    site.offer("running", WAITS)
    first = sleeper_in(worker)
    site.offer("waiting", IDLE_SHELL)
    assert "open-sesame" not in Path(f"/proc/{worker.pid}/cmdline").read_text()

    worker.terminate()
    site.heard("goodbye")
    os.kill(first, signal.SIGKILL)
    os.kill(sleeper_in(worker, other_than=first), signal.SIGKILL)

    assert worker.wait(120) == 0
    report, _ = open_parcel(MatchReport, site.heard("attempts/running/report"))
    assert [seat.fault for seat in report.seats] == [None, None]
    assert "matches/waiting/claim" not in dict(site.calls)
    assert "Joined http://127.0.0.1" in worker.stderr.read()


def test_a_lost_lease_frees_the_slot_and_sigquit_gives_a_match_back_uncounted(site):
    worker = site.start_worker()
    site.offer("lost", WAITS, lease_seconds=0.4)
    first = sleeper_in(worker)
    site.answers["attempts/lost/renew"] = 409, b""
    site.offer("interrupted", WAITS)
    second = sleeper_in(worker, other_than=first)

    worker.send_signal(signal.SIGQUIT)
    worker.wait(120)

    assert orjson.loads(site.heard("attempts/interrupted/fail"))["counts"] is False
    assert not [route for route, _ in site.calls if route.endswith("/report")]
    eventually(lambda: not is_alive(first) and not is_alive(second))


def test_a_full_disk_pauses_the_worker_with_a_message_blames_no_bot_and_ends_when_there_is_room(site):
    small_disk = [
        "--die-with-parent",
        "--dev-bind",
        "/",
        "/",
        "--size",
        str(101 * MB),
        "--tmpfs",
        f"{site.folder}/cache",
    ]
    outer = site.start_worker(shutil.which("bwrap"), *small_disk)
    assert orjson.loads(site.heard("hello"))["problem"] == ""
    filler = Path(f"/proc/{next(iter(descendants(outer.pid)))}/root{site.folder}/cache/filler")
    with filler.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(filler).free)

    site.offer("blocked", IDLE_SHELL)

    assert orjson.loads(site.heard("attempts/blocked/fail")) == {
        "reason": "The worker's disk is full.",
        "counts": False,
        "unfit": False,
    }
    eventually(lambda: any(b"disk is full" in body for route, body in site.calls if route == "hello"))

    filler.unlink()
    site.offer("resumed", IDLE_SHELL)

    assert site.heard("attempts/resumed/report")
    eventually(lambda: not orjson.loads(dict(site.calls)["hello"])["problem"])


def test_a_worker_whose_token_is_refused_says_so_and_stops(site):
    site.answers["hello"] = 401, b""

    worker = site.start_worker()

    assert worker.wait(120) == 1
    assert "does not accept this worker's token" in worker.stderr.read()


def test_a_worker_announces_its_features_and_tests_itself_when_asked(site):
    site.answers["hello"] = 200, b'{"probe": true}'

    site.start_worker()

    hello = orjson.loads(site.heard("hello"))
    assert (hello["protocol"], hello["probe_passed"]) == (contract.PROTOCOL, False)
    assert contract.FEATURES.issubset(hello["abilities"])
    eventually(lambda: orjson.loads(dict(site.calls)["hello"])["probe_passed"])


def test_a_game_that_cannot_be_interrupted_is_given_up_and_its_slot_is_replaced(site, tmp_path, monkeypatch):
    (tmp_path / "stuck_game.py").write_text(STUCK_GAME)
    (package := tmp_path / "stuck_game-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: stuck-game\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[ringside.games]\nstuck = stuck_game:GAME\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    site.start_worker()

    site.offer("stuck", IDLE_SHELL, game="stuck", match_seconds=1)
    site.offer("next", IDLE_SHELL)

    assert "overall time limit" in orjson.loads(site.heard("attempts/stuck/fail"))["reason"]
    assert site.heard("attempts/next/report")


@pytest.mark.filterwarnings("ignore::celery.exceptions.CPendingDeprecationWarning")
def test_losing_the_broker_once_the_pool_has_stopped_is_only_a_warning(caplog):
    with make_app("memory://", None, None) as app:
        worker = SimpleNamespace(use_eventloop=True)
        consumer = Consumer(lambda *_: None, app=app, pool=TaskPool(1), timer=object(), controller=worker)

        consumer.on_connection_error_after_connected(ConnectionError("Redis has stopped too"))

    assert "Redis has stopped too" in caplog.text
