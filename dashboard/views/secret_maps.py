"""An organiser's page for the maps that one stage keeps to itself."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard import filters
from dashboard.forms.competitions import MapsForm
from dashboard.forms.refusals import posted, shown_as_message, shown_on
from dashboard.middleware import Request
from orchestrator.commands import competitions, secret_maps
from orchestrator.reads import kits, manage, stages
from orchestrator.reads.competitions import header


def page(request: Request, slug: str, number: int) -> HttpResponse:
    overview = stages.overview(request.viewer, slug, number)
    game = kits.kit_of(request.viewer, slug)
    form = None
    if game and overview.state == "pending":
        # The game's own maps are no secret, unless it has only the empty one.
        public = frozenset(game.maps if game.has_maps else ())
        form = MapsForm(*posted(request), game=game, taken=public, user_id=request.viewer.user_id or 0)
        if form.is_valid():
            with shown_on(form):
                secret_maps.add_secret_maps(request.viewer, slug, number, form.maps())
                messages.success(request, "The secret maps are added.")
                return redirect("manage-secret-maps", slug, number)
        form.keep_own_maps()
    drawn = filters.number(request, "page") or 1
    rows = manage.maps(request.viewer, slug, drawn_page=drawn, secret_of=number)
    context = {
        "competition": header(request.viewer, slug),
        "overview": overview,
        "form": form,
        "page": Paginator(rows, manage.MAPS_DRAWN).get_page(drawn),
    }
    return render(request, "manage/secret_maps.html", context)


@require_POST
def remove(request: Request, slug: str, number: int, map_id: str) -> HttpResponse:
    with shown_as_message(request, "The map is removed."):
        competitions.remove_map(request.viewer, slug, map_id)
    return redirect("manage-secret-maps", slug, number)
