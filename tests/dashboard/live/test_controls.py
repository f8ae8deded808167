"""Keys, pickers and buttons in a browser."""

import gzip
import json

from django.urls import reverse
from playwright.sync_api import expect

from games.registry import BUILT_IN
from orchestrator.models import Competition
from tests.factories import make_competition, make_user, play


def test_keys_work_after_a_click_on_any_control_and_the_round_picker_follows_play(site, page, monkeypatch):
    match = make_competition(("alice", "bob")).matches.first()
    chapters = [{"title": f"Round {number}", "turn": 10 * (number - 1)} for number in (1, 2, 3)]
    replay = {"format": 1, "seats": [{"name": "a"}], "setup": {"chapters": chapters}, "frames": ["x"] * 1000}
    play(match, replay=gzip.compress(json.dumps(replay).encode()))
    monkeypatch.delitem(BUILT_IN, "planet-wars")
    page.goto(f"{site.url}/m/{match.public_id}/#turn=1")
    player = page.locator("replay-player")
    picker = page.get_by_label("Round", exact=True)

    page.get_by_role("button", name="Next turn").click()
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.keyboard.press("Space")

    picker.focus()
    picker.select_option(label="Round 2")
    page.keyboard.press("ArrowRight")
    expect(player).to_have_attribute("data-turn", "11")

    picker.focus()
    player.evaluate("tag => tag.player.clock.seek(25)")
    expect(picker).to_have_value("20")

    page.get_by_role("button", name="Next turn").focus()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(player).to_have_attribute("data-turn", "26")


def test_an_organiser_unticks_every_bundled_map_and_copies_the_join_code_alone(site, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    site.sign_in(page, make_user(is_organiser=True))
    page.goto(f"{site.url}{reverse('competition-new')}?game=planet-wars")

    page.get_by_role("button", name="Untick all").click()
    expect(page.locator("[name=bundled]:checked")).to_have_count(0)
    page.get_by_role("button", name="Tick all", exact=True).click()
    expect(page.locator("[name=bundled]:not(:checked)")).to_have_count(0)
    page.get_by_label("Name", exact=True).fill("Cup")
    page.get_by_label("People with the join code").check()
    page.get_by_role("button", name="Create the competition").click()
    page.get_by_role("button", name="Copy the code").click()

    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == Competition.objects.get().join_code
