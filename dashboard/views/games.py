"""The Games page: every game, whether it is ready, and what an administrator installs."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboard.forms.packages import PackagesForm
from dashboard.forms.refusals import show_refusal, shown_on
from dashboard.middleware import Request
from orchestrator.commands import installs as commands
from orchestrator.errors import Forbidden, Invalid
from orchestrator.reads import installs, kits


def games(request: Request) -> HttpResponse:
    offer = installs.package_offer()
    return _page(request, PackagesForm(initial={"enabled": offer.enabled, "allowed": " ".join(offer.allowed)}))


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
    shown = kits.game_kits()
    referees = installs.referee_packages()
    families = [
        (family, states.get(family.slug), [game for game in shown if game.slug.startswith(f"{family.slug}/")])
        for family in kits.family_kits()
    ]
    context = {
        "games": [(game, states[game.slug], referees.get(game.slug)) for game in shown if game.slug in states],
        "families": families,
        "packages": installs.package_offer(),
        "form": form if request.viewer.is_admin else None,
    }
    return render(request, "games/page.html", context)
