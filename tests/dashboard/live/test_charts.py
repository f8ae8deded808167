"""Curves in a browser, by mouse, keys and touch."""

import re

from playwright.sync_api import expect

from dashboard.analysis import paging
from orchestrator.access import VISITOR
from orchestrator.models import Bot
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.standings import standings
from tests.factories import make_competition, make_user, play_all
from tests.seasons import random_games, store


def open_curves(site, page, path="/c/cup/curves/"):
    page.goto(site.url + path)
    plot = page.locator(".chart-plot")
    plot.evaluate("plot => plot.scrollIntoView({block: 'center'})")
    expect(page.locator(".chart-line").first).to_be_attached()
    box = plot.bounding_box()
    return lambda across: (box["x"] + across * box["width"], box["y"] + box["height"] / 2)


def zoom(page):
    return page.locator("line-chart").evaluate("chart => chart.zoom")


def test_the_mouse_and_the_keys_read_points_zoom_and_open_the_games(site, page):
    store(random_games(rounds=40))
    Bot.objects.filter(name="ann").update(name="<b>ann")
    place = open_curves(site, page)
    tip = page.locator(".chart-tip")

    page.mouse.move(*place(0.99))
    expect(tip).to_contain_text("Round 40")
    expect(tip).to_contain_text(re.compile(r"<b>ann[\d.]+%"))
    page.mouse.move(*place(0.3))
    page.mouse.down()
    page.mouse.move(*place(0.6), steps=3)
    page.mouse.up()
    low, high = zoom(page)
    assert 8 < low < 15 < 22 < high < 29
    expect(page).to_have_url(re.compile("#zoom="))
    page.reload()
    assert zoom(page) == [low, high]
    page.get_by_role("button", name="Reset zoom").click()
    assert zoom(page) is None

    page.locator(".chart-plot").focus()
    for key in ("Home", "+", "+"):
        page.keyboard.press(key)
    assert zoom(page) == [1, 10.75]
    for key in ("End", "ArrowLeft", "ArrowDown"):
        page.keyboard.press(key)
    assert zoom(page) == [30.25, 40]
    expect(page.locator(".chart-plot [aria-live]")).to_contain_text("Round 39: ")
    expect(tip.locator("div").nth(1)).to_have_class(re.compile("pointed"))
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"/matches/\?.*from=39.*to=39"))


def test_on_a_phone_a_tap_reads_a_point_two_fingers_zoom_and_the_legend_is_whole(site, new_page):
    store(random_games(rounds=9, names=[f"a-bot-with-a-long-name-{number}" for number in range(12)]))
    page = new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    place = open_curves(site, page)
    screen = page.context.new_cdp_session(page)

    def slide(before, after):
        for kind, places in (("touchStart", before), ("touchMove", after), ("touchEnd", [])):
            fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(map(place, places))]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    page.touchscreen.tap(*place(0.95))
    expect(page.locator(".chart-tip")).to_contain_text("Round 9")
    slide([0.45, 0.65], [0.3, 0.8])
    low, high = zoom(page)
    assert 3 < high - low < 3.5
    slide([0.7], [0.4])
    assert zoom(page)[0] > low + 0.5

    expect(page.locator(".chart-line")).to_have_count(12)
    assert page.locator(".chart-legend").evaluate("legend => legend.scrollHeight <= legend.clientHeight")


def test_the_choice_of_lines_and_the_zoom_outlast_new_results(site, page):
    make_competition(rounds=6)
    play_all(limit=15)
    open_curves(site, page, "/c/cup/")

    page.get_by_role("button", name="bob").click()
    expect(page).to_have_url(re.compile("#show=alice,carol$"))
    page.get_by_role("button", name="Zoom in").click()
    assert zoom(page) == [3, 5]
    play_all()

    page.wait_for_function("() => document.querySelector('line-chart').layout.x.length === 6")
    assert zoom(page) == [3, 5]
    expect(page.get_by_role("button", name="bob")).to_have_attribute("aria-pressed", "false")
    expect(page.locator(".chart-line.lit")).to_have_count(2)


def test_among_many_bots_ones_own_is_lit_and_scrolled_to(site, new_page, monkeypatch):
    monkeypatch.setattr(paging, "ROWS", 10)
    monkeypatch.setattr(paging, "GROUP", 10)
    store(random_games(rounds=2, names=[f"bot{number}" for number in range(20)]))
    last = standings(scope_of(VISITOR, "cup")).rows[-1].player.handle
    owner = make_user("zed")
    Bot.objects.filter(name=last).update(owner=owner)
    page = new_page(viewport={"width": 390, "height": 500})
    row = page.locator("tr.mine")

    page.goto(f"{site.url}/c/cup/standings/?around={last}")
    expect(row).to_be_in_viewport()

    site.sign_in(page, owner)
    page.goto(f"{site.url}/c/cup/standings/?page=1")
    for _ in ("from another page", "from its own"):
        page.get_by_role("link", name="My bot", exact=True).click()
        expect(row).to_be_in_viewport()

    open_curves(site, page)
    expect(page.get_by_role("button", name=last, exact=True)).to_have_attribute("aria-pressed", "true")
