"""Finding one game among a hundred."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from games import registry
from tests.factories import make_user


def listed(response):
    return [node.css_first("a").attributes["href"] for node in LexborHTMLParser(response.content).css("[data-words]")]


def test_the_games_page_lists_every_game_and_builds_hardly_any(db, client):
    registry._member.cache_clear()

    links = listed(client.get(reverse("games")))

    assert sorted(links) == sorted(f"/games/{slug}/" for slug in registry.nameable_slugs())
    assert registry._member.cache_info().currsize <= len(registry.installed_families())


def test_a_search_needs_every_word_and_ignores_case_accents_and_punctuation(db, client):
    def found(words):
        return listed(client.get(reverse("games"), {"q": words}))

    assert found("ARGERE dich") == ["/games/openspiel/maedn/"]
    assert found("kuhn_poker") == ["/games/openspiel/kuhn_poker/"]
    assert found("<b>nothing\0") == []


@pytest.mark.parametrize("slug", ["chess", "openspiel/hex"])
def test_a_game_has_a_picture(db, client, slug):
    response = client.get(reverse("game-picture", args=[slug]))

    assert (response["Content-Type"], response.content[:4]) == ("image/svg+xml", b"<svg")
    assert client.get(reverse("game-picture", args=[f"{slug}x"])).status_code == 404


def test_a_visitor_on_a_phone_finds_a_folded_game_by_its_kind_or_by_typing(site, new_page):
    page = new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    page.goto(f"{site.url}/games/")
    skat = page.get_by_role("link", name="Skat")
    expect(skat).to_be_hidden()
    page.locator("summary", has_text="Card games").tap()
    expect(skat).to_be_visible()

    page.get_by_label("Find a game").fill("twixt")

    expect(page.locator("main a:visible")).to_have_count(1)
    expect(page.get_by_role("link", name="TwixT")).to_be_in_viewport()


def test_an_organiser_finds_a_game_that_is_not_shown_first_and_is_told_that_it_is_not_installed(site, page):
    site.sign_in(page, make_user(is_organiser=True))
    page.goto(f"{site.url}/competitions/new/")

    page.get_by_text("Change the game").click()
    page.get_by_label("Find a game").fill("twixt")
    expect(page.locator("[data-words]:visible")).to_have_count(1)
    page.get_by_role("link", name="TwixT").click()

    expect(page.locator(".notice")).to_contain_text("TwixT is not installed yet")
    expect(page.get_by_label("board_size")).to_be_visible()
