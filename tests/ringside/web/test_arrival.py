"""Requests that wait, through the real bridge and the real pages."""

import asyncio
import errno
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.utils import timezone

from orchestrator.competitions import stages
from orchestrator.infra.waiting_requests import WaitingRequests
from orchestrator.models import Bot, Stage, Version
from ringside.web import lanes, wsgi_bridge
from ringside.web.senders import is_signed_in
from tests.events import fresh, in_an_hour, pinned
from tests.factories import make_competition, make_ready, make_user, tick
from tests.support.api import token_of
from tests.support.visits import signed_in
from workers.contract import MB

pytestmark = pytest.mark.django_db(transaction=True)

CSRF = "c" * 32
FILE = {"file": ("MyBot.py", b"print('go')")}


class Bridge:
    """The site's pages. A request with the header `Hold` stops on its thread until `go_on` is set."""

    def __init__(self):
        self.waiting = WaitingRequests()
        self.held = threading.Semaphore(0)
        self.go_on = threading.Event()
        self.background = ThreadPoolExecutor(20)
        self._django = get_wsgi_application()
        self._application = wsgi_bridge.on_threads(self._pages, self.waiting, self._is_signed_in)

    def _pages(self, environ, start_response):
        if "HTTP_HOLD" in environ:
            self.held.release()
            self.go_on.wait(60)
        try:
            return self._django(environ, start_response)
        finally:
            connection.close()

    def _is_signed_in(self, headers):
        try:
            return is_signed_in(headers)
        finally:
            connection.close()

    def send(self, method, path, **request):
        async def exchange():
            transport = httpx.ASGITransport(self._application)
            async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
                return await client.request(method, path, **request)

        return asyncio.run(exchange())

    def hold(self, method, path, headers=None, **request):
        """Returns the future answer, once the request has reached its thread."""
        headers = {"Hold": "yes", **(headers or {})}
        answer = self.background.submit(self.send, method, path, headers=headers, **request)
        assert self.held.acquire(timeout=60)
        return answer


@pytest.fixture
def bridge():
    bridge = Bridge()
    yield bridge
    bridge.go_on.set()
    bridge.background.shutdown()


def as_user(user):
    """Headers that both the pages and the API accept."""
    session = signed_in(user).cookies[settings.SESSION_COOKIE_NAME].value
    cookies = f"{settings.SESSION_COOKIE_NAME}={session}; {settings.CSRF_COOKIE_NAME}={CSRF}"
    return {"Authorization": f"Bearer {token_of(user)}", "Cookie": cookies, "X-CSRFToken": CSRF}


def coordinate(bridge):
    for _ in range(3):
        tick()
        bridge.waiting.answer()


@pytest.mark.parametrize(
    ("author", "path", "form", "version"),
    [
        ("dora", "/c/cup/enter/", {"name": "dora"}, 1),
        ("dora", "/api/v1/bots", {"name": "dora", "game": "planet-wars", "competition": "cup", "enter": "true"}, 1),
        ("alice", "/bots/{alice}/", {}, 2),
        ("alice", "/api/v1/bots/{alice}/versions", {"competition": "cup", "enter": "true"}, 2),
    ],
)
def test_an_upload_that_waits_past_the_deadline_counts_and_its_stage_waits_for_it(
    bridge, monkeypatch, author, path, form, version
):
    monkeypatch.setattr(stages, "GRACE", timedelta())
    monkeypatch.setattr("orchestrator.infra.waiting_requests.ASK_EVERY", timedelta())
    stage = make_competition(start=False, deadline=in_an_hour(), follows_on=True)
    alice = Bot.objects.get(name="alice")
    headers = as_user(alice.owner if author == "alice" else make_user(author))
    bridge.waiting.answer()
    answer = bridge.hold("POST", path.format(alice=alice.public_id), headers, data=form, files=FILE)
    Stage.objects.update(deadline=timezone.now())

    coordinate(bridge)
    assert fresh(stage).state == "starting"
    bridge.go_on.set()
    assert answer.result().status_code in (201, 302)
    make_ready()
    coordinate(bridge)

    assert pinned(stage)[author] == version
    assert Version.objects.latest("pk").received_at < fresh(stage).deadline


def test_slow_pages_keep_out_neither_uploads_nor_health_checks(bridge):
    make_competition(start=False)
    headers = as_user(make_user())
    slow = [bridge.hold("GET", "/c/cup/") for _ in range(lanes.PAGES.threads)]

    form = bridge.send("GET", "/c/cup/enter/", headers=headers)
    upload = bridge.send("POST", "/c/cup/enter/", headers=headers, data={"name": "dora"}, files=FILE)
    health = bridge.send("GET", "/healthz")

    assert (form.status_code, upload.status_code, health.status_code) == (200, 302, 200)
    assert not any(page.done() for page in slow)


@pytest.mark.parametrize(("path", "status"), [("/api/v1/bots", 401), ("/bots/new/", 302), ("/accounts/login/", 413)])
def test_a_large_anonymous_request_is_refused_before_any_of_it_is_read(bridge, path, status):
    read = []

    async def body():
        read.append(True)
        yield b"x"

    answer = bridge.send("POST", path, content=body(), headers={"Content-Length": str(100 * MB)})

    assert (answer.status_code, read) == (status, [])


def test_an_anonymous_request_of_unknown_length_is_cut_off(bridge):
    read = []

    async def body():
        for _ in range(20):
            read.append(MB // 2)
            yield b"x" * (MB // 2)

    assert bridge.send("POST", "/api/v1/bots", content=body()).status_code == 401
    assert sum(read) <= lanes.MAX_ANONYMOUS + MB // 2


@pytest.mark.parametrize(("header", "path"), [("Authorization", "/api/v1/bots"), ("Cookie", "/bots/new/")])
def test_a_token_or_a_session_lets_a_large_upload_in(bridge, header, path):
    headers = as_user(make_user())
    del headers["Cookie" if header == "Authorization" else "Authorization"]
    form = {"name": "big", "game": "planet-wars"}

    bridge.send("POST", path, headers=headers, data=form, files={"file": ("MyBot.py", b"#" * 2 * MB)})

    assert Version.objects.get().size == 2 * MB


@pytest.mark.parametrize("where", ["tempfile.SpooledTemporaryFile.write", "orchestrator.infra.storage.save"])
def test_an_api_upload_to_a_full_disk_says_so(bridge, monkeypatch, where):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    headers = as_user(make_user())
    monkeypatch.setattr(where, full)

    form = {"name": "dora", "game": "planet-wars"}
    answer = bridge.send("POST", "/api/v1/bots", headers=headers, data=form, files={"file": ("a.py", b"# unstored")})

    assert (answer.status_code, answer.json()["error"]["code"]) == (507, "disk_full")
    assert not Bot.objects.exists()
