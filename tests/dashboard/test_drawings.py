"""Who sees a bot's drawings, and how they come up in Chromium."""

import gzip
import json
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from dashboard.export import site_files
from games import registry
from games.matches.drawings import pack_drawing
from orchestrator.access import SYSTEM
from orchestrator.infra import storage
from orchestrator.matches import pruning
from orchestrator.models import Attempt, Bot, Competition, Match, Round
from orchestrator.reads import match_details
from ringside.local import replay_page
from tests.factories import make_competition, make_user, play
from tests.support.api import Api
from tests.support.toys import play_toys, toy_cup

MARKUP = "<img src=x onerror=alert(1)></script>"
PLANETS = [[0, 0, 5], [20, 10, 5], [10, 5, 1]]
FRAME = {"owners": [1, 2, 0], "ships": [9, 9, 9], "launched": []}
MAGENTA_AT_THE_MIDDLE = """(canvas) => {
  const [red, green, blue] = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
  return red === 255 && green === 0 && blue === 255;
}"""


def packed(*drawings):
    return b"".join(pack_drawing(drawing, turn) for turn, drawing in drawings).decode()


ALICES = packed(
    (2, {"circle": [10, 5], "radius": 2, "fill": True, "opacity": 1, "color": "#f0f", "turns": 2}),
    (2, {"text": MARKUP}),
    (2, {"numbers": {"hope": 0.125}}),
    (4, {"numbers": {"hope": -3}}),
)


@pytest.fixture
def match(db):
    """Alice and Bob have both drawn."""
    organiser = make_user("organiser", is_organiser=True)
    match = make_competition(["alice", "bob"], rounds=1, organiser=organiser).matches.get()
    names = [seat.bot.name for seat in match.seats.all()]
    seats = [{"name": name} for name in names]
    replay = {"format": 1, "seats": seats, "setup": {"planets": PLANETS}, "frames": [FRAME] * 6}
    drawn = {"alice": ALICES, "bob": packed((1, {"text": "bobs-secret"}))}
    play(match, seats=[{"drawings": drawn[name]} for name in names], replay=gzip.compress(json.dumps(replay).encode()))
    return Match.objects.get(pk=match.pk)


def owner(name):
    return Bot.objects.get(name=name).owner


def seen_by(user, match):
    """The bots whose drawings the API and the player's address both give, or the status that both answer with."""
    client = Client()
    client.force_login(user)
    answers = [
        Api(user).client.get(f"/api/v1/matches/{match.public_id}/drawings"),
        client.get(f"/m/{match.public_id}/drawings.json"),
    ]
    found = [
        sorted(seat["name"] for seat in each.json()) if each.status_code == 200 else each.status_code
        for each in answers
    ]
    assert found[0] == found[1]
    assert (b"drawings.json" in client.get(f"/m/{match.public_id}/").content) == (found[0] not in ([], 404))
    return found[0]


def test_only_a_bots_owners_and_the_organisers_get_its_drawings(match):
    organiser = make_user("admin", is_superuser=True)

    assert seen_by(owner("alice"), match) == ["alice"]
    assert seen_by(owner("bob"), match) == ["bob"]
    assert seen_by(organiser, match) == ["alice", "bob"]
    assert seen_by(make_user(), match) == []
    assert Client().get(f"/m/{match.public_id}/drawings.json").json() == []
    [seat] = Api(owner("bob")).get(f"/matches/{match.public_id}/drawings")
    assert seat["drawings"] == [{"turn": 1, "text": "bobs-secret"}]

    Round.objects.update(released=False)
    assert seen_by(owner("alice"), match) == 404
    assert seen_by(organiser, match) == ["alice", "bob"]


@pytest.mark.integration
def test_an_export_holds_no_drawings(match):
    files = dict(site_files(SYSTEM, "cup"))

    assert b"<replay-player" in files[f"m/{match.public_id}/index.html"]
    assert not [name for name, content in files.items() if b"bobs-secret" in content or b"drawings.json" in content]


def test_drawings_are_pruned_with_the_logs(match):
    Competition.objects.update(keep_logs_days=1)
    Attempt.objects.update(ended_at=timezone.now() - timedelta(days=2))
    cache.delete(pruning.RESTING)

    pruning.prune()

    assert seen_by(owner("alice"), match) == []
    assert not [name for name in storage.names() if name == storage.logs_name(match.accepted.public_id)]


def test_a_log_from_before_drawings_still_opens(match):
    seat = {"log": "old words", "log_marks": [[1, 0]], "turn_ms": [1.0], "exit_status": 0}
    old = json.dumps({"format": 1, "seats": [seat, seat]}).encode()
    storage.save(storage.logs_name(match.accepted.public_id), gzip.compress(old))

    assert Api(owner("alice")).get(f"/matches/{match.public_id}/logs")[0]["text"] == "old words"
    assert seen_by(owner("alice"), match) == []


def test_an_owner_steps_through_them_on_the_board_that_the_bot_was_looking_at(site, match, new_page):
    for width in (1280, 390):
        page = new_page(viewport={"width": width, "height": 800})
        site.sign_in(page, owner("alice"))
        page.goto(f"{site.url}/m/{match.public_id}/#turn=0")
        panel = page.get_by_role("region", name="Drawings")
        canvas = page.locator("canvas")
        expect(panel.locator(".player-numbers")).to_have_text("hope –")
        assert not canvas.evaluate(MAGENTA_AT_THE_MIDDLE)

        page.keyboard.press("ArrowRight")
        expect(panel.locator(".player-numbers")).to_have_text("hope 0.125")
        expect(panel.locator(".player-notes")).to_have_text(MARKUP)
        assert canvas.evaluate(MAGENTA_AT_THE_MIDDLE)
        panel.get_by_label("Show the drawings of alice").uncheck()
        assert not canvas.evaluate(MAGENTA_AT_THE_MIDDLE)
        panel.get_by_label("Show the drawings of alice").check()

        page.keyboard.press("ArrowRight")
        expect(panel.locator(".player-notes")).to_be_empty()
        assert canvas.evaluate(MAGENTA_AT_THE_MIDDLE)

        page.keyboard.press("ArrowRight")
        expect(panel.locator(".player-numbers")).to_have_text("hope -3")
        assert not canvas.evaluate(MAGENTA_AT_THE_MIDDLE)
        curves = panel.locator("polyline").evaluate_all("(lines) => lines.map((line) => line.points.length)")
        assert sorted(curves) == [0, 5]
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.usefixtures("toys", "transactional_db")
def test_a_games_own_page_gets_numbers_and_text_beside_it_and_never_the_drawings(page, tmp_path):
    toy_cup("high_bid", bots=2, rounds=1)
    play_toys()
    replay = match_details.replay(SYSTEM, Match.objects.get().public_id)
    drawn = packed((1, {"text": "wait here", "at": [3, 4]}), (1, {"cell": [0, 0]}), (2, {"numbers": {"bid": 8}}))
    file = tmp_path / "alone.html"
    file.write_bytes(replay_page.page(replay, registry.installed_game("toys/high_bid"), "Final", b"", ["", drawn]))
    page.add_init_script("addEventListener('message', ({ data }) => (window.heard += JSON.stringify(data)))")

    page.goto(f"{file.as_uri()}#turn=1")

    panel = page.get_by_role("region", name="Drawings")
    expect(panel.locator(".player-numbers")).to_have_text("bid 8")
    expect(panel).to_contain_text("This game’s viewer shows no shapes.")
    panel.get_by_role("slider").fill("0")
    expect(panel.locator(".player-notes")).to_have_text("wait here (3, 4)")
    heard = page.main_frame.child_frames[0].evaluate("window.heard")
    assert "frames" in heard
    assert "wait here" not in heard
