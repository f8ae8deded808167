"""The front page, and each game's page with what an author starts from."""

from django.http import HttpResponse
from django.shortcuts import render

from dashboard.downloads import attachment
from dashboard.middleware import Request
from orchestrator.errors import NotFound
from orchestrator.reads import game_lists, installs, kits, live, playing
from orchestrator.reads.home import listing

GAMES_SHOWN = 12


def home(request: Request) -> HttpResponse:
    asked = request.GET.get("page", "1")
    if not (asked.isdecimal() and len(asked) < 7 and (page := int(asked))):
        raise NotFound
    found = listing(request.viewer, page)
    if page > 1 and not found.cards:
        raise NotFound
    context = {
        "listing": found,
        "page": page,
        "is_welcome": page == 1 and request.viewer.user_id is None,
        "has_live_match": live.has_open_play(request.viewer),
        "playable": playing.first_playable(),
        "games": game_lists.shelf(GAMES_SHOWN),
    }
    return render(request, "home/home.html", context)


def game(request: Request, game: str) -> HttpResponse:
    kit = kits.game_kit(game)
    context = {
        "game": kit,
        "languages": kits.language_offers(),
        "awaits_install": installs.awaits_install(kit.slug),
        "has_picture": game_lists.has_picture(kit.slug),
    }
    return render(request, "home/game.html", context)


def starter(request: Request, game: str, language: str) -> HttpResponse:
    return attachment(kits.starter(game, language))


def house_source(request: Request, game: str, name: str) -> HttpResponse:
    return attachment(kits.house_source(game, name))
