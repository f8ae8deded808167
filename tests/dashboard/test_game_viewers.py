"""The boards of the games that no test of the whole stack plays, each with a real match."""

import gzip

import pytest
from playwright.sync_api import expect

from games.registry import find_game
from ringside.local import replay_page
from tests.support.accessibility import assert_accessible
from workers.local import build_bot, limits_for, play_bots, read_bot

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("slug", ["microrts", "openspiel/connect_four", "openspiel/kuhn_poker", "kaggle/connectx"])
def test_a_replay_opens_without_an_error_and_passes_axe(host_for, page, tmp_path, browser_errors, slug):
    game = find_game(slug)
    host = host_for(game)
    bot = build_bot(host, read_bot("house:random", game))
    played = play_bots(host, game, [bot, bot], game.maps()[0], 1, limits_for(game, max_turns=60))
    report = played.report
    record = gzip.decompress(played.files[report.record]) if report.record else None
    saved = tmp_path / "replay.html"
    saved.write_bytes(replay_page.page(played.files[report.replay], game, "Final", record))

    page.goto(f"{saved.as_uri()}#turn=99999")

    expect(page.locator(".player :is(canvas, iframe)")).to_be_visible()
    assert_accessible(page)
    # Kaggle's page asks for fonts, which the policy refuses.
    assert [error for error in browser_errors if "fonts.googleapis.com" not in error] == []
    page.goto("about:blank")
    browser_errors.clear()
