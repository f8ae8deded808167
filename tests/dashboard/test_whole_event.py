"""From announcement to archive in Chromium, on `ringside up`: the organiser uses nothing but the browser."""

import re
import zlib
from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.browser import create_account

ZONE = "Asia/Kolkata"
NAMES = ["ada", "ben", "cyd", "dee", "eve"]
# Each sits still and then gives up. The earlier in the alphabet holds out longer.
BOT = """\
import sys

turns = 0
for line in sys.stdin:
    if line.strip() == "go":
        turns += 1
        if turns > {patience}:
            sys.exit()
        print("go", flush=True)
"""


def choose_file(page, patience):
    source = BOT.format(patience=patience).encode()
    page.locator("input[type=file]").set_input_files({"name": "MyBot.py", "mimeType": "text/plain", "buffer": source})


def open_tab(page, name):
    page.get_by_role("navigation", name="Manage").get_by_role("link", name=name).click()


def add_stage(page, format_, name, take, **fields):
    page.get_by_role("link", name="Add a stage").click()
    page.get_by_role("radio", name=format_).check()
    for label, value in {"Name": name, "Take the best": take, **fields}.items():
        page.get_by_label(label, exact=True).fill(str(value))
    page.get_by_label("Hide the results").check()
    page.get_by_label("Start by itself as soon as").check()
    page.get_by_role("button", name="Add the stage").click()


def opened(message):
    """A live match's frames come as text, and a page's regions deflated."""
    return message.encode() if isinstance(message, str) else zlib.decompress(message)


def confirm_ruling(page, button, reason):
    page.get_by_label("Reason").fill(reason)
    page.get_by_role("button", name=button, exact=True).click()


def test_ladder_deadline_hidden_top_four_bracket_and_staged_release(stack, new_page):
    organiser, author, spectator = new_page(timezone_id=ZONE), new_page(timezone_id="UTC"), new_page()
    cup = f"{stack.url}/c/cup/"

    # The announcement: a ladder with a deadline, then two hidden stages that start by themselves.
    organiser.goto(stack.organiser_link)
    create_account(organiser, "organiser", "Become the organiser")
    organiser.get_by_role("link", name="New competition").click()
    organiser.get_by_label("Name", exact=True).fill("Cup")
    organiser.get_by_role("button", name="Create the competition").click()
    organiser.get_by_role("link", name="Edit").click()
    organiser.get_by_role("radio", name="Ladder").check()
    organiser.get_by_label("Rounds").fill("")
    organiser.get_by_label("Deadline", exact=True).fill("2099-06-01T17:30")
    organiser.get_by_role("button", name="Save the stage").click()
    add_stage(organiser, "Round robin", "Top four", 4, Rounds=2)
    add_stage(organiser, "Single elimination", "Finals", 4, **{"Best of": 3})

    author.goto(f"{cup}enter/")
    expect(author.locator("main")).to_contain_text("1 Jun 2099, 12:00 UTC")
    author.get_by_role("link", name="Create an account").click()
    create_account(author, "author", "Sign up")
    for place, name in enumerate(NAMES):
        author.goto(f"{cup}enter/")
        choose_file(author, patience=8 - place)
        author.get_by_label("Bot name").fill(name)
        author.get_by_role("button", name="Upload").click()
        expect(author.locator(".badge.warn", has_text="Fault in its trial").first).to_be_visible()
    eve = author.url

    # The ladder runs until it has put the five in order.
    heard = []
    spectator.on("websocket", lambda socket: socket.on("framereceived", lambda data: heard.append(opened(data))))
    spectator.goto(cup)
    expect(spectator.locator("[data-socket]")).to_contain_text("Live updates")
    table = spectator.locator("#standings tbody .bot")
    organiser.get_by_role("button", name="Start").click()
    expect(table).to_have_text(NAMES)
    expect(spectator.locator("#recent")).to_contain_text(re.compile(r"Round ([5-9]|\d\d)"))

    # A disqualification, and its undo.
    organiser.goto(f"{cup}manage/rulings/")
    organiser.get_by_role("radio", name="Disqualify a bot").check()
    organiser.get_by_label("Bot", exact=True).select_option("ada")
    organiser.get_by_role("button", name="Preview").click()
    expect(organiser.get_by_role("heading", name="Disqualify ada")).to_be_visible()
    confirm_ruling(organiser, "Disqualify", "It looks like copied code.")
    expect(table.last).to_have_text("ada")
    expect(spectator.locator("#standings")).to_contain_text(re.compile("disqualified", re.IGNORECASE))
    organiser.get_by_role("link", name="Undo").click()
    confirm_ruling(organiser, "Undo", "It was the starter kit.")
    expect(organiser.locator("#record")).to_contain_text("Undid: Disqualified ada.")
    expect(table).to_have_text(NAMES)

    # The deadline comes. An unbeatable version of the last bot is too late.
    open_tab(organiser, "Stages")
    organiser.get_by_role("link", name="Edit or stop").click()
    organiser.get_by_label("Deadline", exact=True).fill(f"{datetime.now(ZoneInfo(ZONE)):%Y-%m-%dT%H:%M}")
    organiser.get_by_role("button", name="Save the times").click()
    expect(organiser.get_by_text("The times are saved.")).to_be_visible()
    author.goto(eve)
    choose_file(author, patience=20)
    author.get_by_role("button", name="Upload").click()
    expect(author.locator("main")).to_contain_text(re.compile("version 2", re.IGNORECASE))

    # The rest is played in secret.
    expect(organiser.locator("#stage-3")).to_contain_text("Finished")
    organiser.get_by_role("link", name="Entries Top four").click()
    expect(organiser.locator("#entries tbody tr")).to_have_text([re.compile(rf"{name}\s+v1") for name in NAMES[:4]])
    organiser.goto(f"{cup}bracket/")
    expect(organiser.locator(".champion")).to_contain_text("ada")
    last_game = organiser.locator(".series-foot a").last.get_attribute("href")
    expect(spectator.locator("main")).to_contain_text("has not released any round")
    assert spectator.request.get(stack.url + last_game).status == 404
    fan = new_page()
    fan.goto(f"{cup}bracket/")
    expect(fan.get_by_role("heading", name="Finals has not started")).to_be_visible()

    # The show.
    def release(label):
        organiser.get_by_role("button", name=f"Release {label}").click()

    organiser.goto(f"{cup}manage/release/")
    release("Round 1")
    expect(spectator.locator("#recent li")).to_have_count(6)
    expect(fan.locator(".series")).to_have_count(0)
    release("Round 2")
    final = fan.locator(".series").last
    expect(final).to_contain_text("Winner of #1")
    release("Semi-finals, game 1")
    expect(fan.locator(".series-foot a")).to_have_count(2)
    release("Semi-finals, game 2")
    expect(final.locator(".bot")).to_have_text(["ada", "ben"])
    release("Final, game 1")
    expect(final.locator("a")).to_have_count(1)
    expect(fan.locator(".champion")).to_have_count(0)
    assert heard
    assert not [message for message in heard if last_game.encode() in message]
    release("Final, game 2")
    expect(fan.locator(".champion")).to_contain_text("ada")
    assert spectator.request.get(stack.url + last_game).status == 200

    open_tab(organiser, "Archive")
    with organiser.expect_download() as download:
        organiser.get_by_role("link", name="Finals as CSV").click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[1].startswith("1,ada,")
    organiser.get_by_role("button", name="Archive the competition").click()
    expect(organiser.get_by_text("The competition is archived.")).to_be_visible()
    assert "Traceback" not in stack.output
