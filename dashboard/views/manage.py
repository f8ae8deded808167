"""An organiser's set-up pages: creating a competition, then its overview, maps and settings."""

from contextlib import suppress
from dataclasses import asdict

from django.conf import settings as site
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboard import filters
from dashboard.downloads import attachment
from dashboard.forms.competitions import LimitsForm, MapsForm, NewCompetitionForm, SettingsForm
from dashboard.forms.options import OptionsForm
from dashboard.forms.refusals import posted, shown_as_message, shown_on
from dashboard.live.pages import live
from dashboard.middleware import Request
from dashboard.views.games import game_choice
from orchestrator.commands import competitions, setup
from orchestrator.commands.installs import install_game
from orchestrator.errors import Forbidden, NotFound
from orchestrator.reads import installs, kits, terms
from orchestrator.reads import manage as reads
from orchestrator.reads.competitions import header
from orchestrator.reads.stages import overviews
from workers.contract import Limits


def new_competition(request: Request) -> HttpResponse:
    if not request.viewer.may_organise:
        raise Forbidden("Only organisers can create a competition. Ask an administrator of this site.")
    game, choice = game_choice(request)
    form = NewCompetitionForm(*posted(request), game=game, user_id=request.viewer.user_id or 0)
    options = OptionsForm(*posted(request), settable=terms.Settable(game.options))
    if form.is_valid() and options.is_valid():
        chosen = form.cleaned_data
        with shown_on(form):
            slug = setup.set_up_competition(
                request.viewer,
                chosen["name"],
                game.slug,
                form.maps(),
                form.stage(),
                form.house_entrants(),
                slug=chosen["slug"].lower(),
                is_public=chosen["is_public"],
                registration=chosen["registration"],
                options=options.chosen(),
            )
            if request.viewer.is_admin and installs.awaits_install(game.slug):
                install_game(request.viewer, game.slug)
            return redirect("manage", slug)
    form.keep_own_maps()
    return render(request, "manage/new.html", {"form": form, "options": options, **choice})


@live
def overview(request: Request, slug: str) -> HttpResponse:
    readiness = reads.readiness(request.viewer, slug)
    competition = header(request.viewer, slug)
    stages = overviews(request.viewer, slug)
    context = {
        "settings": reads.settings(request.viewer, slug),
        "competition": competition,
        "readiness": readiness,
        "install": None if readiness.slots else _install_of(request, competition.game),
        "stage_overviews": stages,
        "is_over": not any(stage.hidden_rounds or stage.late_until for stage in stages),
        "unplayed": reads.unplayed_maps(request.viewer, slug),
        "outdated": terms.outdated(request.viewer, slug),
        "site_url": site.SITE_URL,
    }
    return render(request, "manage/overview.html", context)


def _install_of(request: Request, game: str) -> installs.Readiness | None:
    """Set if it is the game's installation that its matches wait for."""
    with suppress(NotFound):
        found = installs.readiness_of(request.viewer, game)
        if found.state not in (installs.State.READY, installs.State.NO_WORKER):
            return found
    return None


def maps(request: Request, slug: str) -> HttpResponse:
    number = filters.number(request, "page") or 1
    rows = reads.maps(request.viewer, slug, drawn_page=number)
    competition = header(request.viewer, slug)
    game = kits.kit_of(request.viewer, slug)
    taken = frozenset(row.name for row in rows)
    form = MapsForm(*posted(request), game=game, taken=taken, user_id=request.viewer.user_id or 0) if game else None
    if form and form.is_valid():
        with shown_on(form):
            competitions.add_maps(request.viewer, slug, form.maps())
            messages.success(request, "The maps are added.")
            return redirect("manage-maps", slug)
    if form:
        form.keep_own_maps()
    unplayed = reads.unplayed_maps(request.viewer, slug)
    context = {
        "competition": competition,
        "page": Paginator(rows, reads.MAPS_DRAWN).get_page(number),
        "form": form,
        "unplayed": unplayed,
        "bundled": game.maps if game else [],
    }
    return render(request, "manage/maps.html", context)


def map_file(request: Request, slug: str, map_id: str) -> HttpResponse:
    return attachment(reads.map_file(request.viewer, slug, map_id))


@require_POST
def remove_map(request: Request, slug: str, map_id: str) -> HttpResponse:
    with shown_as_message(request, "The map is removed."):
        competitions.remove_map(request.viewer, slug, map_id)
    return _back_to_maps(request, slug)


@require_POST
def set_map_aside(request: Request, slug: str, map_id: str) -> HttpResponse:
    aside = request.POST.get("aside") == "yes"
    with shown_as_message(request, f"Stages that start from now on {'leave out' if aside else 'play'} the map."):
        competitions.set_map_aside(request.viewer, slug, map_id, aside)
    return _back_to_maps(request, slug)


def _back_to_maps(request: Request, slug: str) -> HttpResponse:
    page = filters.number(request, "page") or 1
    return redirect(reverse("manage-maps", args=[slug]) + (f"?page={page}" if page > 1 else ""))


def settings(request: Request, slug: str) -> HttpResponse:
    current = reads.settings(request.viewer, slug)
    defaults = Limits(turn_seconds=current.turn_seconds, max_turns=current.max_turns)
    form = SettingsForm(*posted(request), initial=asdict(current))
    limits = LimitsForm(*posted(request), initial=current.limits, defaults=defaults)
    options = OptionsForm(*posted(request), settable=terms.for_competition(request.viewer, slug))
    if form.is_valid() and limits.is_valid() and options.is_valid():
        with shown_on(form):
            setup.change_settings(
                request.viewer, slug, limits=limits.limits(), options=options.cleaned_data, **form.cleaned_data
            )
            messages.success(request, "The settings are saved.")
            return redirect("manage-settings", slug)
    context = {
        "competition": header(request.viewer, slug),
        "form": form,
        "limits": limits,
        "options": options,
        "outdated": terms.outdated(request.viewer, slug),
    }
    return render(request, "manage/settings.html", context)


@require_POST
def delete(request: Request, slug: str) -> HttpResponse:
    with shown_as_message(request):
        setup.delete_competition(request.viewer, slug)
        messages.success(request, "The competition is deleted.")
        return redirect("home")
    return redirect("manage-settings", slug)
