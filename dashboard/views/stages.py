"""An organiser's pages for stages: their settings and times, starting and stopping them, and releasing rounds."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from dashboard import filters
from dashboard.forms.options import OptionsForm
from dashboard.forms.refusals import posted, shown_as_message, shown_on
from dashboard.forms.stages import LengthForm, RescheduleForm, StageForm
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.commands import deadlines, embargo, stages
from orchestrator.errors import Invalid
from orchestrator.reads import embargo as embargo_reads
from orchestrator.reads import stages as reads
from orchestrator.reads import terms
from orchestrator.reads.competitions import header


@live
def listing(request: Request, slug: str) -> HttpResponse:
    stage_overviews = reads.overviews(request.viewer, slug)
    upcoming = next((overview for overview in stage_overviews if overview.state != "finished"), None)
    context = {
        "competition": header(request.viewer, slug),
        "stage_overviews": stage_overviews,
        "upcoming": upcoming,
        "page": _pins(request, slug, upcoming.number) if upcoming else None,
    }
    return render(request, "manage/stages.html", context)


def new(request: Request, slug: str) -> HttpResponse:
    seats = reads.seats(request.viewer, slug)
    competition = header(request.viewer, slug)
    references = reads.possible_references(request.viewer, slug)
    names = [stage.name for stage in competition.stages]
    form = StageForm(*posted(request), seats=seats, is_first=not names, references=references, other_names=names)
    options = OptionsForm(*posted(request), settable=terms.for_stage(request.viewer, slug))
    if form.is_valid() and options.is_valid():
        with shown_on(form):
            stages.add_stage(request.viewer, slug, form.settings(options.chosen()))
            messages.success(request, "The stage is added.")
            return redirect("manage-stages", slug)
    return render(request, "manage/stage_form.html", {"competition": competition, "form": form, "options": options})


def detail(request: Request, slug: str, number: int) -> HttpResponse:
    overview = reads.overview(request.viewer, slug, number)
    competition = header(request.viewer, slug)
    context = {"competition": competition, "overview": overview}
    initial = dict(overview.settings)
    settable = terms.for_stage(request.viewer, slug, number)
    if overview.state == "pending":
        form = StageForm(
            *posted(request),
            initial=initial,
            seats=reads.seats(request.viewer, slug),
            is_first=number == 1,
            references=reads.possible_references(request.viewer, slug),
            other_names=[stage.name for stage in competition.stages if stage.number != number],
        )
        options = OptionsForm(*posted(request), settable=settable)
        if form.is_valid() and options.is_valid():
            with shown_on(form):
                stages.change_stage(request.viewer, slug, number, form.settings(options.chosen()))
                messages.success(request, "The stage is saved.")
                return redirect("manage-stages", slug)
        return render(request, "manage/stage_form.html", context | {"form": form, "options": options})

    times = RescheduleForm(*posted(request), initial=initial)
    if times.is_valid():
        with shown_on(times):
            moved: dict[str, Any] = times.cleaned_data | {"starts_at": overview.settings.starts_at}
            deadlines.reschedule(request.viewer, slug, number, **moved)
            messages.success(request, "The times are saved.")
            return redirect("manage-stages", slug)
    context |= {
        "form": times,
        "options": OptionsForm(settable=settable),
        "terms": terms.of_stage(request.viewer, slug, number),
        "length": LengthForm(initial={"rounds": overview.rounds}),
        "page": _pins(request, slug, number),
    }
    return render(request, "manage/stage.html", context)


@require_POST
def start(request: Request, slug: str, number: int) -> HttpResponse:
    with shown_as_message(request):
        stages.start_stage(request.viewer, slug, number)
        return redirect(reverse("competition", args=[slug]) + (f"?stage={number}" if number > 1 else ""))
    return redirect("manage-stages", slug)


@require_POST
def stop_waiting(request: Request, slug: str, number: int) -> HttpResponse:
    with shown_as_message(request, "The stage has begun."):
        stages.stop_waiting(request.viewer, slug, number)
    return redirect("manage-stages", slug)


@require_POST
def set_rounds(request: Request, slug: str, number: int) -> HttpResponse:
    overview = reads.overview(request.viewer, slug, number)
    form = LengthForm(request.POST)
    with shown_as_message(request, f"The length of {overview.name} is saved."):
        if not form.is_valid():
            raise Invalid(f"The number of rounds is from 1 to {stages.MAX_ROUNDS:,}.")
        stages.set_rounds(request.viewer, slug, number, form.cleaned_data["rounds"])
    return redirect("manage-stages", slug)


@require_POST
def stop(request: Request, slug: str, number: int) -> HttpResponse:
    with shown_as_message(request):
        last = stages.stop_stage(request.viewer, slug, number)
        if reads.overview(request.viewer, slug, number).settings.continuous:
            messages.success(request, "It will end once the versions received so far have been scored.")
        else:
            messages.success(request, f"It will end with round {last}.")
    return redirect("manage-stages", slug)


@require_POST
def remove(request: Request, slug: str, number: int) -> HttpResponse:
    with shown_as_message(request, "The stage is removed."):
        stages.remove_stage(request.viewer, slug, number)
    return redirect("manage-stages", slug)


@live
def embargoes(request: Request, slug: str) -> HttpResponse:
    context = {"embargoes": embargo_reads.embargoes(request.viewer, slug), "competition": header(request.viewer, slug)}
    return render(request, "manage/release.html", context)


@require_POST
def release(request: Request, slug: str, number: int) -> HttpResponse:
    """The form names the round, so that a double click releases one and not two."""
    through = request.POST.get("through", "")
    with shown_as_message(request):
        round_ = int(through) if through.isdecimal() and len(through) < 9 else 0
        embargo.release_round(request.viewer, slug, number, round_ if through else None)
    back = request.POST.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back) if is_ours else redirect("manage-embargoes", slug)


@require_POST
def lift_embargo(request: Request, slug: str, number: int) -> HttpResponse:
    with shown_as_message(request, "Everything is released."):
        embargo.lift_embargo(request.viewer, slug, number)
    return redirect("manage-embargoes", slug)


def _pins(request: Request, slug: str, number: int) -> "Page[reads.Pin]":
    return filters.page(request, reads.searched_pins(request.viewer, slug, number, filters.search(request)))
