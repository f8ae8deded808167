"""Present keeps each result until its replay has ended, and fits the projector."""

import pytest
from playwright.sync_api import expect

from orchestrator.access import SYSTEM
from orchestrator.commands.embargo import release_round
from orchestrator.models import Match
from tests.dashboard.live.test_browser import replay_of
from tests.events import FOUR, add_stage, backwards
from tests.factories import make_competition, play, play_all, tick
from tests.seasons import random_games, store

PROJECTOR = {"width": 1920, "height": 1080}
NAMES = [f"contestant-{number:02}" for number in range(32)]
CLIPPED = """selector => [...document.querySelectorAll(selector)].filter((part) => {
    const own = part.getBoundingClientRect();
    for (let box = part.parentElement; box; box = box.parentElement) {
        const room = box.getBoundingClientRect();
        const clips = getComputedStyle(box).overflowX !== "visible";
        const beyond = Math.max(own.right - room.right, own.bottom - room.bottom, room.left - own.left);
        if (clips && beyond > 1) return true;
    }
    return !own.width || own.right > innerWidth;
}).length"""


def play_with_replays():
    for _ in range(4):
        tick()
        for match in Match.objects.filter(state="ready", kind="stage"):
            play(match, replay=replay_of(match, turns=200))


def finish_replay(page):
    page.locator("replay-player.player").press("End")


def test_a_page_opened_or_reloaded_after_a_reveal_shows_results_only_after_every_replay_of_the_round(site, page):
    make_competition(FOUR, format="single-elimination", hidden=True)
    play_with_replays()
    release_round(SYSTEM, "cup", 1, through=1)

    page.goto(f"{site.url}/c/cup/present/")
    expect(page.get_by_text("The scores follow after 2 games.")).to_be_visible()
    expect(page.locator("#bracket")).to_be_hidden()
    finish_replay(page)
    expect(page.get_by_text("The score follows when this game ends.")).to_be_visible()
    expect(page.locator("#bracket")).to_be_hidden()
    page.get_by_role("button", name="Next replay").click()
    finish_replay(page)
    expect(page.locator("#bracket")).to_be_visible()

    release_round(SYSTEM, "cup", 1, through=2)
    expect(page.locator(".presenter-caption")).to_contain_text("Final")
    expect(page.locator(".champion")).to_have_count(0)
    page.reload()
    expect(page.locator("replay-player.player")).to_be_visible()
    expect(page.locator(".champion")).to_be_hidden()
    page.get_by_role("button", name="Show the results").click()
    expect(page.locator(".champion")).to_be_visible()


@pytest.mark.parametrize("next_is_hidden", [True, False])
def test_a_hidden_stages_last_round_is_played_though_the_next_stage_has_begun(site, page, next_is_hidden):
    first = make_competition(("alice", "bob"), rounds=1, hidden=True)
    second = add_stage(format="single-elimination", follows_on=True, hidden=next_is_hidden)
    play_with_replays()
    assert second.matches.filter(state="done").exists()
    page.goto(f"{site.url}/c/cup/present/")
    expect(page.locator("[data-socket]")).to_have_text("Live updates")

    release_round(SYSTEM, "cup", 1, through=1)

    address = f"/m/{first.matches.get().public_id}/replay.json.gz"
    expect(page.locator("replay-player.player")).to_have_attribute("src", address)
    expect(page.locator("#standings tbody tr:has-text('100.0%'), #bracket")).to_have_count(0)
    page.reload()
    expect(page.locator("replay-player.player")).to_have_attribute("src", address)
    expect(page.locator("#standings, #bracket")).to_be_hidden()


@pytest.mark.django_db
def test_the_reason_for_showing_an_upset_does_not_give_it_away(client):
    stage = make_competition(FOUR, rounds=6)
    play_all(limit=35)
    last = stage.matches.get(state="ready")
    play(last, backwards)

    page = client.get("/c/cup/present/").text

    assert last.public_id in page
    assert "Watch closely" not in page


@pytest.mark.parametrize("played", [6, 100])
def test_a_whole_double_elimination_and_its_series_scores_fit_the_projector(site, new_page, played):
    make_competition(NAMES[:8], format="double-elimination", best_of=3)
    play_all(limit=played)
    page = new_page(viewport=PROJECTOR)
    page.goto(f"{site.url}/c/cup/present/")
    expect(page.locator("[data-socket]")).to_have_text("Live updates")

    assert page.locator("#bracket .series").count() >= 14
    assert page.evaluate(CLIPPED, "#bracket .series, #bracket .wins:has(*), .contender b") == 0
    expect(page.locator("#bracket .series").last).to_be_in_viewport(ratio=0.99)


@pytest.mark.heavy
def test_32_bots_fit_the_projector_and_their_crosstable_fits_a_laptop(site, new_page):
    store(random_games(rounds=1, names=NAMES))
    projector = new_page(viewport=PROJECTOR)
    projector.goto(f"{site.url}/c/cup/present/")
    laptop = new_page(viewport={"width": 1280, "height": 800})
    laptop.goto(f"{site.url}/c/cup/crosstable/")

    expect(projector.locator("#standings tbody tr")).to_have_count(32)
    expect(projector.locator("#standings tbody tr").last).to_be_in_viewport(ratio=0.99)
    assert projector.evaluate(CLIPPED, "#standings td") == 0
    assert laptop.evaluate(CLIPPED, "#crosstable tbody tr:first-child td") == 0
