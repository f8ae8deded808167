"""Running matches in the browser and on their sockets. The test is the worker."""

import json

from playwright.sync_api import expect

from games.matches.replays import read_replay
from orchestrator.infra import notify
from orchestrator.matches import lifecycle
from orchestrator.models import Competition
from tests.dashboard.live.test_browser import replay_of
from tests.dashboard.live.test_sockets import close_code, watch
from tests.events import FOUR
from tests.factories import claim, make_competition, make_user, make_worker, report, tick
from tests.support.accessibility import assert_accessible
from tests.support.streams import send_frames
from tests.support.waiting import eventually

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


class Running:
    def __init__(self, match):
        self.match = match
        self.stored = replay_of(match)
        self.replay = read_replay(self.stored)
        self.begin()

    def begin(self):
        self.order = claim(self.match)
        self.sent = 0

    def reaches(self, turn):
        frames = self.replay["frames"][self.sent : turn + 1]
        eventually(lambda: send_frames(self.order, self.sent, frames, self.replay["setup"], seconds=[turn / 10, 61]))
        self.sent = turn + 1

    def ends(self):
        report(self.order, [1, 2], replay=self.stored, turns=40)


def test_a_late_viewer_catches_up_goes_back_returns_and_ends_in_the_replay_where_they_were(site, page, new_page):
    running = Running(make_competition().matches.first())
    page.goto(f"{site.url}/m/{running.match.public_id}/")
    running.reaches(10)
    late = new_page(**PHONE)
    late.goto(page.url)
    player = page.locator("replay-player")
    for each in (page, late):
        expect(each.locator("replay-player")).to_have_attribute("data-turn", "10")
    expect(late.locator(".player-clocks b")).to_have_text(["1.0 s", "1:01"])
    assert_accessible(late)

    page.get_by_role("slider", name="Turn").fill("3")
    running.reaches(15)
    expect(page.locator(".player-turn")).to_have_text("Turn 3 of 15")
    page.get_by_role("button", name="Back to live").click()
    expect(player).to_have_attribute("data-turn", "15")

    page.get_by_role("slider", name="Turn").fill("7")
    picture = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    late.evaluate("() => { turns = []; addEventListener('turn', ({ detail }) => turns.push(detail.turn)); }")
    running.ends()
    expect(page.locator("#result")).to_contain_text("came first.")
    expect(page.locator(".player-turn")).to_have_text("Turn 7 of 40")
    assert page.locator("canvas").evaluate("canvas => canvas.toDataURL()") == picture
    expect(late.locator(".player-turn")).to_have_text("Turn 40 of 40")
    turns = late.evaluate("turns")
    assert turns == sorted(turns)
    assert turns[0] <= 16


def test_a_retry_starts_again_and_says_so_and_frames_come_without_redis(site, page):
    running = Running(make_competition().matches.first())
    page.goto(f"{site.url}/m/{running.match.public_id}/")
    running.reaches(10)
    expect(page.locator(".player-turn")).to_have_text("Turn 10 of 10")

    site.stop_redis()
    lifecycle.fail(make_worker(), running.order.attempt, "The disk is full.")
    expect(page.get_by_text("It will start again.").first).to_be_visible()
    running.begin()
    running.reaches(2)

    expect(page.locator(".player-turn")).to_have_text("Turn 2 of 2")
    expect(page.locator(".player-live-note")).to_contain_text("has started again")
    site.start_redis()


def test_the_overview_and_present_show_the_board_as_it_moves(site, page, new_page):
    stage = make_competition()
    projector = new_page()
    page.goto(f"{site.url}/c/cup/")
    projector.goto(f"{site.url}/c/cup/present/")
    running = Running(stage.matches.first())
    boards = [page.locator("#running replay-player"), projector.locator("[data-screen] replay-player")]

    for turn in (4, 6):
        running.reaches(turn)
        for board in boards:
            expect(board).to_have_attribute("data-turn", str(turn))
    assert_accessible(page)
    running.ends()
    for board in boards:
        expect(board.locator(".player-turn")).to_contain_text("of 40")


def test_a_crowded_site_leaves_the_board_off_the_overview(site, page, monkeypatch):
    monkeypatch.setattr("dashboard.live.hub.CROWD", 1)
    Running(make_competition().matches.first())
    page.goto(f"{site.url}/c/cup/")
    expect(page.locator("#running replay-player")).to_be_attached()

    with watch(site):
        notify.competition_changed("cup")
        expect(page.locator("#running replay-player")).to_have_count(0)
        expect(page.locator("#running li")).to_have_count(1)


def test_a_socket_is_refused_what_is_hidden_and_an_onlooker_cannot_move(site):
    organiser = make_user(is_organiser=True)
    match = make_competition(hidden=True, organiser=organiser).matches.first()
    path = f"/m/{match.public_id}/"
    with watch(site, path) as outsider:
        assert close_code(outsider) == 4404

    with watch(site, path, organiser) as socket:
        assert json.loads(socket.recv(30))["state"] == "ready"
        socket.send('{"question": 1, "move": "e4"}')
        assert json.loads(socket.recv(30)) == {"refused": "You have no seat in this match."}
        socket.send("e4")
        assert "A move is" in json.loads(socket.recv(30))["refused"]


def test_a_viewer_is_put_out_when_the_competition_becomes_private(site, monkeypatch):
    monkeypatch.setattr("dashboard.live.consumers.RECHECK_SECONDS", 0)
    with watch(site, f"/m/{make_competition().matches.first().public_id}/") as socket:
        socket.recv(30)
        Competition.objects.update(is_public=False)
        assert close_code(socket) == 4404


def presenting_one_of_two(site, page):
    """Returns the running semi-final that Present shows, and the other."""
    stage = make_competition(FOUR, format="single-elimination")
    tick()
    shown = Running(stage.matches.first())
    page.goto(f"{site.url}/c/cup/present/")
    shown.reaches(4)
    expect(page.locator("[data-screen] replay-player")).to_have_attribute("data-turn", "4")
    return shown, Running(stage.matches.exclude(pk=shown.match.pk).first())


def test_present_stays_with_a_live_game_when_another_ends_and_owes_one_that_was_skipped(site, page):
    shown, other = presenting_one_of_two(site, page)
    player = page.locator("[data-screen] replay-player")

    other.ends()
    expect(page.get_by_text("The score follows when this game ends.")).to_be_visible()
    assert shown.match.public_id in player.get_attribute("src")

    page.get_by_role("button", name="Next replay").click()
    page.locator("replay-player.player").press("Space")
    shown.ends()
    expect(page.get_by_text("The scores follow after 2 games.")).to_be_visible()


def test_present_moves_on_from_a_live_game_that_is_waiting_to_start_again(site, page):
    shown, other = presenting_one_of_two(site, page)

    lifecycle.fail(make_worker(), shown.order.attempt, "The disk is full.")

    expect(page.locator(f'[data-screen] replay-player[live*="{other.match.public_id}"]')).to_be_visible()


def test_a_hurried_clock_still_waits_at_a_turn_that_needs_reading(site, page):
    page.goto(site.url)

    milliseconds = page.evaluate("""async () => {
        const { Clock } = await import("/static/js/player/clock.js");
        const reachedAt = {};
        await new Promise((resolve) => {
            const clock = new Clock(2, 1000, () => {
                reachedAt[clock.turn] ??= performance.now();
                if (clock.turn === 2) resolve();
            });
            Object.assign(clock, { hurryUntil: 2, lingers: (turn) => turn === 1 });
            clock.play();
        });
        return reachedAt[2] - reachedAt[1];
    }""")

    assert milliseconds > 1500
