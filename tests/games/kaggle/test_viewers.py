"""Kaggle's own viewers, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from dashboard.export import site_files
from games.errors import MissingEngine
from games.kaggle.catalogue import entries
from games.registry import find_game
from orchestrator.access import SYSTEM
from orchestrator.commands import importing
from orchestrator.models import Match
from orchestrator.reads import match_details
from ringside.local import replay_page

pytestmark = pytest.mark.heavy


def test_an_episode_plays_offline_on_the_site_in_present_in_an_export_and_by_itself(
    play, site, page, tmp_path, browser_errors
):
    report, episode = play("connectx", "house:random", "house:random")
    episode["info"]["TeamNames"] = ["<i>Ada", "Bob"]
    record = json.dumps(episode).encode()
    importing.import_results(SYSTEM, record, "cup", filename="1.json")
    match = Match.objects.get().public_id
    for name, content in site_files(SYSTEM, "cup"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    alone = replay_page.page(match_details.replay(SYSTEM, match), find_game("kaggle/connectx"), "Final", record)
    (tmp_path / "alone.html").write_bytes(alone)
    inside = page.frame_locator("iframe")

    saved = [(tmp_path / name).as_uri() for name in (f"m/{match}/index.html", "alone.html")]
    for address in (f"{site.url}/m/{match}/", *saved):
        page.goto(f"{address}#turn={report.turns}")
        expect(inside.locator("body")).to_contain_text("Winner")
        expect(inside.locator("body")).to_contain_text("i>Ada")
        expect(inside.locator("canvas").first).to_be_visible()
        expect(page.locator(".player")).to_have_attribute("data-turn", str(report.turns))
        page.goto("about:blank")

    page.goto(f"{site.url}/c/cup/present/")
    expect(inside.locator("canvas").first).to_be_visible()

    # It asks for fonts, which the policy refuses, and does without them.
    assert [error for error in browser_errors if "fonts.googleapis.com" not in error] == []
    page.goto("about:blank")
    browser_errors.clear()


def test_only_luxs_viewer_is_given_up_for_needing_another_site(build_host):
    for name in entries().keys() - {"lux_ai_2021"}:
        assert b"iframeCapabilities" in find_game(f"kaggle/{name}").page_viewer.page().partition(b"</script>")[2], name
    with pytest.raises(MissingEngine, match="another site"):
        find_game("kaggle/lux_ai_2021").page_viewer.page()
