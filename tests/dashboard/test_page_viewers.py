"""A game's own page in Chromium: it plays wherever a replay does, and it reaches nothing."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from dashboard.export import site_files
from games import registry
from games.interface import PageViewer
from orchestrator.access import SYSTEM
from orchestrator.models import Match
from orchestrator.reads import match_details
from ringside.local import replay_page
from tests.factories import make_user
from tests.support import toy_family
from tests.support.toys import play_toys, toy_cup

pytestmark = pytest.mark.usefixtures("toys")

REACH_OUT = """async (server) => {
  const works = async (attempt) => { try { await attempt(); return true; } catch { return false; } };
  const loads = (node) => new Promise((resolve, reject) => {
    Object.assign(node, { onload: resolve, onerror: reject, src: server });
    document.body.append(node);
  });
  return {
    origin: window.origin !== "null",
    cookies: await works(() => document.cookie),
    storage: await works(() => localStorage.length),
    page: await works(() => parent.document.title),
    fetch: await works(() => fetch(server, { mode: "no-cors" })),
    image: await works(() => loads(new Image())),
    script: await works(() => loads(document.createElement("script"))),
    window: Boolean(window.open(server)),
    leave: await works(() => (top.location = server)),
  };
}"""


@pytest.fixture
def other_server():
    """Its address, and the list of what it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(204)
            self.end_headers()

    # Chromium may open a connection for a navigation that it then refuses, and leave it idle.
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", asked
        server.shutdown()


def played(game="high_bid"):
    toy_cup(game, bots=2, rounds=1)
    play_toys()
    return Match.objects.get().public_id


def test_the_page_plays_on_the_site_in_an_export_and_by_itself_and_reaches_nothing(
    site, page, tmp_path, other_server, browser_errors
):
    match = played()
    site.sign_in(page, make_user())
    for name, content in site_files(SYSTEM, "cup"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    replay = match_details.replay(SYSTEM, match)
    alone = replay_page.page(replay, registry.installed_game("toys/high_bid"), "Final", b"alice=8 bob=4 </script>")
    (tmp_path / "alone.html").write_bytes(alone)
    server, asked = other_server
    assert not list(tmp_path.rglob("viewer.html"))

    saved = [(tmp_path / name).as_uri() for name in (f"m/{match}/index.html", "alone.html")]
    for address in (f"{site.url}/m/{match}/", *saved):
        page.goto(f"{address}#turn=1")
        inside = page.frame_locator("iframe")
        expect(inside.locator("#bids")).to_have_text("alice v bob")
        expect(inside.locator("#record")).to_contain_text("alice=8 bob=4")
        expect(page.locator(".player")).to_have_attribute("data-turn", "1")
        assert browser_errors == []

        frame = page.main_frame.child_frames[0]
        assert not any(frame.evaluate(REACH_OUT, server).values()), address
        with page.expect_console_message(lambda message: "Framing" in message.text or "to frame" in message.text):
            frame.evaluate("server => { setTimeout(() => (location = server)) }", server)
        page.goto("about:blank")
        browser_errors.clear()
    assert asked == []

    page.goto(f"{site.url}/games/toys/high_bid/viewer.html")
    assert page.evaluate("window.origin") == "null"


@pytest.mark.heavy
def test_present_moves_on_from_a_page_that_never_says_that_it_has_ended(site, page):
    toy_cup("high_bid", bots=3, rounds=1)
    play_toys()
    page.clock.install()
    page.goto(f"{site.url}/c/cup/present/")
    bids = page.frame_locator("iframe").locator("#bids")
    expect(bids).to_contain_text(" v ")
    first = bids.text_content()

    page.get_by_label("Switch between light and dark").click()
    expect(page.frame_locator("iframe").locator("#theme")).to_have_text("dark")
    page.clock.fast_forward(61_000)
    page.clock.fast_forward(5000)

    expect(bids).not_to_have_text(first)
    expect(bids).to_contain_text(" v ")


@pytest.mark.heavy
def test_a_page_that_is_missing_or_does_not_start_gives_way_to_text_with_the_reason(site, page, monkeypatch):
    match = played("unseen")
    page.goto(f"{site.url}/m/{match}/#turn=1")
    expect(page.locator(".player-problem")).to_contain_text("ringside games install toys")
    expect(page.locator(".player-text")).to_have_text("[8, 4]")

    monkeypatch.setitem(toy_family.OTHERS, "unseen", {"page_viewer": PageViewer(lambda: b"<p>Silent")})
    registry._member.cache_clear()
    page.clock.install()
    page.reload()
    expect(page.frame_locator("iframe").locator("p")).to_have_text("Silent")
    page.clock.fast_forward(21_000)
    expect(page.locator(".player-problem")).to_contain_text("did not start")
    expect(page.locator(".player-text")).to_have_text("[8, 4]")
