import gzip
import json
import re

from playwright.sync_api import expect

from games.matches.replays import write_replay
from games.registry import BUILT_IN
from orchestrator.access import SYSTEM
from orchestrator.commands.embargo import release_round
from orchestrator.models import Match, User
from tests.factories import by_name, make_competition, make_user, play, play_all
from tests.games.planet_wars import seats


def replay_of(match, turns=40):
    outcome, _ = seats.play(match.map.text, [seats.reply([(1, 0, 50)])], [seats.reply([(2, 1, 20)])], turns)
    return write_replay("planet-wars", match.map.name, 1, [seat.bot.name for seat in match.seats.all()], outcome)


def names(page):
    return page.locator("#standings tbody .bot")


def last_name_wins(order):
    return by_name(order)[::-1]


def test_standings_change_without_a_reload_but_never_under_the_pointer(site, page):
    make_competition(rounds=4)
    play_all(limit=3)
    page.goto(f"{site.url}/c/cup/")
    expect(page.locator("[data-socket]")).to_have_text("Live updates")
    expect(names(page)).to_have_text(["alice", "bob", "carol"])

    names(page).first.hover()
    play_all(last_name_wins)
    expect(page.locator("#standings tbody tr").first).to_contain_text("25.0%")
    expect(names(page)).to_have_text(["alice", "bob", "carol"])

    page.mouse.move(0, 0)
    expect(names(page)).to_have_text(["carol", "bob", "alice"])


def test_a_page_says_when_it_is_disconnected_and_catches_up(site, page, browser_errors):
    make_competition()
    page.goto(f"{site.url}/c/cup/")
    expect(page.locator("[data-socket]")).to_have_text("Live updates")

    site.stop()
    expect(page.locator("[data-socket]")).to_contain_text("Disconnected")
    play_all()
    site.start()

    expect(page.locator("#recent li")).to_have_count(6)
    expect(page.locator("[data-socket]")).to_have_text("Live updates")
    browser_errors[:] = [error for error in browser_errors if "ERR_CONNECTION" not in error]


def test_a_replay_plays_steps_scrubs_and_links_to_a_turn(site, page):
    make_competition()
    match = Match.objects.first()
    page.goto(f"{site.url}/m/{match.public_id}/")
    expect(page.get_by_text("Waiting to be played")).to_be_visible()
    play(match, replay=replay_of(match), turns=40)

    player = page.locator("replay-player")
    expect(page.locator("#result")).to_contain_text("alice came first.")
    expect(player).to_have_attribute("data-turn", re.compile("[1-9]"))
    page.keyboard.press("Home")
    first = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    page.keyboard.press("Shift+ArrowRight")
    expect(player).to_have_attribute("data-turn", "10")
    assert page.locator("canvas").evaluate("canvas => canvas.toDataURL()") != first

    page.get_by_role("slider", name="Turn").fill("25")
    page.goto(page.get_by_role("link", name="Link to this turn").evaluate("link => link.href"))
    page.reload()
    expect(player).to_have_attribute("data-turn", "25")
    expect(page.get_by_role("img", name="Ships over time")).to_be_visible()

    page.get_by_label("Speed", exact=True).select_option("8")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(player).to_have_attribute("data-turn", "40")


def test_an_owners_log_follows_the_replay_and_leads_it(site, page):
    match = make_competition(("alice", "bob")).matches.first()
    log = {"log": "one\nfive\nnine\n", "log_marks": [(1, 0), (5, 4), (9, 9)], "turn_ms": list(range(1, 41))}
    play(match, replay=replay_of(match), seats=[log, log])
    site.sign_in(page, User.objects.get(username="alice"))

    page.goto(f"{site.url}/m/{match.public_id}/#turn=7")
    expect(page.locator(".log [aria-current]")).to_have_text("five")
    expect(page.locator("[data-taken]")).to_have_text("Turn 7 took 7.0 ms.")
    page.get_by_text("nine").click()
    expect(page.locator("replay-player")).to_have_attribute("data-turn", "9")


def test_a_game_without_a_viewer_plays_as_text_with_a_round_picker(site, page, monkeypatch):
    match = make_competition(("alice", "bob")).matches.first()
    chapters = [{"title": "Round 1", "turn": 0}, {"title": "Round 2", "turn": 2}]
    replay = {"format": 1, "seats": [{"name": "a"}], "setup": {"chapters": chapters}, "frames": ["x", "y", "<b>z"]}
    play(match, replay=gzip.compress(json.dumps(replay).encode()))
    monkeypatch.delitem(BUILT_IN, "planet-wars")

    page.goto(f"{site.url}/m/{match.public_id}/#turn=1")
    expect(page.locator(".player-text")).to_have_text("y")
    page.get_by_label("Round", exact=True).select_option(label="Round 2")
    expect(page.locator(".player-text")).to_have_text("<b>z")


def test_the_crosstables_columns_wait_for_the_pointer_too(site, page):
    make_competition(rounds=4)
    play_all(limit=3)
    page.goto(f"{site.url}/c/cup/crosstable/")
    expect(page.locator("[data-socket]")).to_have_text("Live updates")

    page.locator("#crosstable tbody tr").first.hover()
    play_all(last_name_wins)
    expect(page.get_by_text("Finished")).to_be_visible()
    expect(page.locator("#crosstable .column")).to_contain_text(["alice", "bob", "carol"])
    page.mouse.move(0, 0)
    expect(page.locator("#crosstable .column")).to_have_text(["1 carol", "2 bob", "3 alice"])


def test_the_presenter_shows_the_room_nothing_until_the_organiser_reveals_it(site, page):
    organiser = make_user(is_organiser=True)
    stage = make_competition(("alice", "bob"), organiser=organiser, hidden=True)
    first, second = stage.matches.order_by("pk")
    for match in (first, second):
        play(match, replay=replay_of(match, turns=200))
    site.sign_in(page, organiser)
    page.goto(f"{site.url}/c/cup/present/")
    expect(page.get_by_text("The results are still hidden")).to_be_visible()
    assert first.public_id not in page.content()
    page.evaluate("window.stayed = true")

    for number, match in enumerate((first, second), 1):
        page.get_by_role("button", name=f"Release: Round {number}").click()
        expect(page.locator("replay-player.player")).to_have_attribute("src", f"/m/{match.public_id}/replay.json.gz")
        # The round is a single game, so its score and the next button wait until the room has seen it.
        page.locator("replay-player").press("Home")
        expect(page.get_by_text("The score follows when this game ends.")).to_be_visible()
        expect(page.get_by_role("button", name="Release")).to_have_count(0)
        expect(page.locator("#standings")).not_to_contain_text(f"100.0%{number}0")
        page.locator("replay-player").press("End")
        expect(page.locator("#standings tbody tr").first).to_contain_text(f"100.0%{number}0")
    expect(page.locator("[data-release]")).to_have_count(0)
    assert page.evaluate("window.stayed")


def test_a_spectator_on_a_phone_follows_a_hidden_final(site, new_page):
    make_competition("abcdefgh", format="single-elimination", best_of=3, hidden=True)
    play_all()
    release_round(SYSTEM, "cup", 1, through=2)
    page = new_page(viewport={"width": 360, "height": 740})
    page.goto(f"{site.url}/c/cup/")
    expect(page.locator(".spotlight h2")).to_have_text(["Semi-finals · best of 3"] * 2)

    release_round(SYSTEM, "cup", 1, through=5)
    expect(page.locator(".contender")).to_have_text(["a 1", "b 0"])
    expect(page.locator("#spotlight")).to_be_in_viewport(ratio=1)
    final = page.locator(".bracket-round").last.bounding_box()
    assert 0 <= final["x"] <= 360 - final["width"]

    page.get_by_role("link", name="Game 1 a won").click()
    expect(page.locator(".page-head")).to_contain_text("Final, game 1")


def test_a_filter_waits_for_someone_who_steps_through_it_by_keyboard(site, page):
    make_competition()
    play_all()
    page.goto(f"{site.url}/c/cup/standings/")
    expect(page.get_by_role("button", name="Apply")).to_be_hidden()

    page.locator("select[name=map]").focus()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("button", name="Apply")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("map=map2"))

    page.locator("select[name=map]").select_option("map1")
    expect(page).to_have_url(re.compile("map=map1"))


def test_results_can_be_filtered_and_read_without_javascript(site, new_page):
    make_competition()
    play_all()
    page = new_page(java_script_enabled=False)
    page.goto(f"{site.url}/c/cup/matches/")

    page.locator("select[name=bot]").select_option(label="carol")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", name="4 matches")).to_be_visible()
    page.get_by_role("link", name="Replay").first.click()
    expect(page.locator("#result")).to_contain_text("came first")
    expect(page.get_by_role("link", name="download it")).to_be_visible()
