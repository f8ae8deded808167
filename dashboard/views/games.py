"""The Games page: every game, whether it is ready, and what an administrator installs."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST

from dashboard.forms.packages import PackagesForm
from dashboard.forms.refusals import show_refusal, shown_on
from dashboard.middleware import Request
from orchestrator.commands import installs as commands
from orchestrator.errors import Forbidden, Invalid
from orchestrator.reads import game_lists, installs, kits

MAX_SEARCH_LENGTH = 100
PICTURE_SECONDS = 3600


def games(request: Request) -> HttpResponse:
    offer = installs.package_offer()
    return _page(request, PackagesForm(initial={"enabled": offer.enabled, "allowed": " ".join(offer.allowed)}))


@cache_control(max_age=PICTURE_SECONDS)
def picture(request: Request, game: str) -> HttpResponse:
    return HttpResponse(game_lists.picture(game), content_type="image/svg+xml")


def game_choice(request: Request) -> tuple[kits.GameKit, dict[str, Any]]:
    """The game that a form is for, and what parts/game_choice.html needs."""
    every = game_lists.game_lines()
    game = kits.game_kit(request.GET.get("game", every[0].slug))
    search = _search(request)
    chosen = next(line for line in every if line.slug == game.slug)
    lines = game_lists.game_lines(search) if search else every
    return game, {"game": game, "chosen": chosen, "lines": lines, "search": search}


@require_POST
def install(request: Request) -> HttpResponse:
    slug = request.POST.get("game", "")
    try:
        if commands.install_game(request.viewer, slug):
            return redirect(f"{reverse('games')}#game-{installs.readiness_of(request.viewer, slug).game}")
        messages.success(request, "That game needs nothing installed.")
    except Invalid as error:
        show_refusal(request, error)
    return redirect("games")


@require_POST
def choose_packages(request: Request) -> HttpResponse:
    if not request.viewer.is_admin:
        raise Forbidden("Only an administrator of the site can turn packages on or off.")
    form = PackagesForm(request.POST)
    if form.is_valid():
        with shown_on(form, "allowed"):
            commands.choose_packages(request.viewer, **form.cleaned_data)
            state = "on" if form.cleaned_data["enabled"] else "off"
            messages.success(request, f"Packages are {state} for uploads from now on.")
            return redirect("games")
    return _page(request, form)


def _page(request: Request, form: PackagesForm) -> HttpResponse:
    states = {each.game: each for each in installs.readiness(request.viewer)}
    search = _search(request)
    lines = game_lists.game_lines(search)
    referees = installs.referee_packages()
    singles = [line for line in lines if not line.family]
    families = []
    for family in kits.family_kits():
        members = [line for line in lines if line.family == family.slug]
        first = [line for line in members if line.featured or search]
        if members:
            families.append((family, states.get(family.slug), first, [line for line in members if line not in first]))
    context = {
        "search": search,
        "lines": lines,
        "games": [(line, kits.game_kit(line.slug), states[line.slug], referees.get(line.slug)) for line in singles],
        "families": families,
        "packages": installs.package_offer(),
        "form": form if request.viewer.is_admin else None,
    }
    return render(request, "games/page.html", context)


def _search(request: Request) -> str:
    return request.GET.get("q", "")[:MAX_SEARCH_LENGTH].strip()
