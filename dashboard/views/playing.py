"""Playing against a bot by hand, and finding a match to watch. The game itself is on its match's page."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.forms.options import OptionsForm
from dashboard.forms.playing import PlayForm
from dashboard.forms.refusals import posted, shown_on
from dashboard.middleware import Request
from orchestrator.commands import playing as commands
from orchestrator.reads import installs, kits, live, playing

RECENT = 10


def play(request: Request, game: str) -> HttpResponse:
    viewer = request.viewer
    kit = kits.game_kit(game)
    table = playing.table(viewer, kit.slug)
    games = playing.own_games(viewer, RECENT)
    form = PlayForm(*posted(request), game=kit, table=table, initial=request.GET.dict())
    options = OptionsForm(*posted(request), settable=table.options)
    if form.is_valid() and options.is_valid():
        with shown_on(form):
            try:
                match_id = commands.start_game(viewer, kit.slug, options=options.chosen(), **form.arguments())
            except commands.AlreadyPlaying as refusal:
                messages.warning(request, str(refusal))
                match_id = refusal.match_id
            return redirect("match", match_id)
    context = {"game": kit, "form": form, "options": options, "games": games}
    return render(request, "playing/page.html", context | {"awaits_install": installs.awaits_install(kit.slug)})


@require_POST
def resign(request: Request, match_id: str) -> HttpResponse:
    commands.resign(request.viewer, match_id)
    return redirect("match", match_id)


@never_cache
def watch(request: Request) -> HttpResponse:
    """The match is chosen at the click, since the one that was running when the link was made has probably ended."""
    if match_id := live.match_to_watch(request.viewer):
        return redirect("match", match_id)
    messages.info(request, "No match that can be watched is being played just now.")
    return redirect("home")
