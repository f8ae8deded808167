"""Visitors' pages through the whole ASGI application, with the test's own connection as another site process."""

import asyncio
import re
from datetime import timedelta

import httpx
import pytest
from django.core.signals import request_started
from django.test import Client
from django.utils import timezone

from orchestrator.access import SYSTEM
from orchestrator.commands import notices
from orchestrator.models import Bot, Competition, Stage
from ringside import asgi
from ringside.web import page_cache
from tests.factories import make_competition, make_user, play, play_all


class Visits:
    def __init__(self, runner):
        self.runner = runner
        self.transport = httpx.ASGITransport(asgi.application)
        self.rendered = 0

    def count(self, **_):
        self.rendered += 1

    def together(self, paths, **headers):
        async def get(path):
            async with httpx.AsyncClient(transport=self.transport, base_url="http://localhost") as client:
                return await client.get(path, headers={name.replace("_", "-"): headers[name] for name in headers})

        async def get_all():
            return await asyncio.gather(*map(get, paths))

        return self.runner.run(get_all())

    def get(self, path="/c/cup/", **headers):
        return self.together([path], **headers)[0]


@pytest.fixture
def visits(transactional_db, monkeypatch):
    """No copy grows old, so only a stamp can replace one."""
    monkeypatch.setattr(page_cache, "MAX_AGE", 600)
    monkeypatch.setattr(page_cache, "MAX_LAG", 0)
    monkeypatch.setattr(asgi.pages, "_renderings", {})
    with asyncio.Runner() as runner:
        made = Visits(runner)
        request_started.connect(made.count)
        yield made
        request_started.disconnect(made.count)


def cookie_of(user):
    client = Client()
    client.force_login(user)
    return f"sessionid={client.cookies['sessionid'].value}"


def played(answer):
    return int(re.search(r"Matches played</dt><dd>(\d+)", answer.text)[1])


def test_a_crowd_gets_one_rendering_and_whoever_has_it_is_told_so(visits):
    match = make_competition().matches.first()

    answers = visits.together(["/c/cup/"] * 30)
    plain = visits.get(accept_encoding="identity")
    again = visits.get(if_none_match=plain.headers["etag"])

    assert visits.rendered == 1
    assert {answer.text for answer in answers} == {plain.text}
    assert (answers[0].headers["content-encoding"], plain.headers.get("content-encoding")) == ("gzip", None)
    assert (again.status_code, again.content) == (304, b"")
    assert "default-src 'self'" in plain.headers["content-security-policy"]
    play(match)
    assert played(visits.get(if_none_match=plain.headers["etag"])) == 1


def test_a_write_that_nobody_announces_shows_at_once(visits):
    match = make_competition().matches.first()
    pages = ["/c/cup/", "/c/cup/standings/", f"/m/{match.public_id}/"]
    visits.together([*pages, "/"])

    Bot.objects.filter(pk=match.seats.first().bot_id).update(name="renamed")
    assert all("renamed" in answer.text for answer in visits.together(pages))
    Competition.objects.update(is_public=False)
    assert [answer.status_code for answer in visits.together(pages)] == [404] * 3
    assert "/c/cup/" not in visits.get("/").text


def test_a_page_in_demand_lags_behind_results_but_never_behind_an_organiser(visits, monkeypatch):
    monkeypatch.setattr(page_cache, "MAX_LAG", 600)
    seen = []
    for match in make_competition().matches.filter(state="ready")[: page_cache.BURST + 1]:
        play(match)
        seen.append(played(visits.get()))
    assert seen == [1, 2, 3, 3]

    notices.announce(SYSTEM, "cup", "Lunch is at noon.")
    assert "Lunch is at noon." in visits.get().text
    Competition.objects.update(is_public=False)
    assert visits.get().status_code == 404


def test_a_reload_renders_afresh_but_a_crowd_of_them_does_not(visits, monkeypatch):
    monkeypatch.setattr(page_cache, "MAX_LAG", 600)
    make_competition()

    for _ in range(10):
        visits.get(cache_control="max-age=0")

    assert visits.rendered == page_cache.BURST


def test_the_clock_alone_ends_a_copy(visits, monkeypatch):
    make_competition(start=False)
    deadline = timezone.now() + timedelta(hours=1)
    Stage.objects.update(deadline=deadline)
    assert "The next deadline" in visits.get().text

    monkeypatch.setattr(timezone, "now", lambda: deadline + timedelta(seconds=1))
    assert "The next deadline" not in visits.get().text
    monkeypatch.setattr(page_cache, "MAX_AGE", 0)
    visits.get()
    assert visits.rendered == 3


def test_people_who_are_signed_in_neither_get_a_copy_nor_leave_one(visits):
    organiser = make_user("olivia", is_organiser=True)
    make_competition(organiser=organiser).round_set.update(released=False)
    play_all(limit=2)
    cookie = cookie_of(organiser)

    assert played(visits.get(cookie=cookie)) == 2
    public = visits.get()
    assert "Watch the replay" not in public.text
    assert "Account of olivia" not in public.text
    own = visits.get(cookie=f"zone=UTC; {cookie}", if_none_match=public.headers["etag"])
    assert "Account of olivia" in own.text
    for personal in ({"authorization": "Bearer x"}, {"cookie": "messages=x"}):
        assert "etag" not in visits.get(**personal).headers


def test_a_copy_holds_nothing_of_whoever_asked_first(visits):
    make_competition(start=False)
    Stage.objects.update(deadline=timezone.now() + timedelta(hours=1))

    first = visits.get(cookie="zone=Asia/Tokyo; csrftoken=" + "a" * 32)

    assert 'data-zone="UTC"' in first.text
    assert "set-cookie" not in first.headers
    assert visits.get(host="elsewhere.example").status_code == 400


@pytest.mark.parametrize(
    "header",
    [(b"set-cookie", b"csrftoken=a"), (b"cache-control", b"no-store"), (b"content-security-policy", b"'nonce-a'")],
)
def test_a_page_that_is_made_for_one_request_is_not_shared(visits, header):
    make_competition()
    numbers = iter(range(100))

    async def site(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/html"), header]})
        await send({"type": "http.response.body", "body": b"%d" % next(numbers)})

    visits.transport = httpx.ASGITransport(page_cache.PageCache(site))

    assert len({answer.text for answer in visits.together(["/c/cup/"] * 5)}) == 5


def test_a_static_file_and_its_imports_are_gzipped_and_kept_only_under_their_own_digest(visits):
    make_competition()
    page = visits.get().text
    script = re.search(r"/static/\w+/js/charts.js", page)[0]
    viewer = "/games/planet-wars/viewer.js"
    match_page = visits.get(f"/m/{Stage.objects.get().matches.first().public_id}/").text

    kept = [script, script.replace("charts.js", "chart/drawing.js"), re.search(rf"{viewer}\?v=\w+", match_page)[0]]
    for answer in visits.together(kept):
        assert "immutable" in answer.headers["cache-control"]
        assert answer.headers["content-encoding"] == "gzip"
    for answer in visits.together(["/static/000000000000/js/charts.js", "/static/js/charts.js", f"{viewer}?v=0"]):
        assert answer.status_code == 200
        assert "immutable" not in answer.headers["cache-control"]
    assert visits.get(script.replace("charts", "missing")).status_code == 404
