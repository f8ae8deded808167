"""Marks: an organiser's schemes, gradebook and overrides, and each student's own."""

from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from dashboard import filters
from dashboard.analysis import gradebooks, pages
from dashboard.forms.grades import OverrideForm, SchemeForms
from dashboard.forms.refusals import posted, shown_as_message, shown_on
from dashboard.middleware import Request
from orchestrator.commands import grades
from orchestrator.errors import NotFound
from orchestrator.reads import grades as reads
from orchestrator.reads.competitions import header
from orchestrator.reads.students import section_names


@require_safe
def own(request: Request, slug: str) -> HttpResponse:
    context = {"competition": header(request.viewer, slug), "own": reads.own_marks(request.viewer, slug)}
    return render(request, "course/own_marks.html", context)


@require_safe
def gradebook(request: Request, slug: str) -> HttpResponse:
    stages = reads.stages(request.viewer, slug)
    book = reads.gradebook(request.viewer, slug) if any(stage.scheme for stage in stages) else reads.Gradebook([], [])
    sections = sorted({name for person in book.people for name in section_names(person.section)})
    wanted = request.GET.get("section")
    search = filters.search(request).casefold()
    people = [person for person in book.people if not wanted or wanted in section_names(person.section)]
    people = [person for person in people if search in f"{person.label}\n{person.username}".casefold()]
    context = {
        "competition": header(request.viewer, slug),
        "stages": stages,
        "book": book,
        "page": filters.page(request, people),
        "unjoined": sum(not person.username for person in book.people),
        "awaited": sum(person.awaits_play for person in book.people),
        "controls": [filters.picker(request, "section", "Section", "All", zip(sections, sections, strict=True))],
        "has_sections": bool(sections),
    }
    return render(request, "course/marks.html", context)


def scheme(request: Request, slug: str, number: int) -> HttpResponse:
    stage = next((each for each in reads.stages(request.viewer, slug) if each.number == number), None)
    if stage is None:
        raise NotFound
    if "remove" in request.POST:
        with shown_as_message(request, f"{stage.name} no longer counts for marks."):
            grades.set_scheme(request.viewer, slug, number, None)
        return redirect("manage-grades", slug)
    forms = SchemeForms(posted(request)[0], stage)
    if chosen := forms.scheme():
        with shown_on(forms.weight):
            grades.set_scheme(request.viewer, slug, number, chosen)
            messages.success(request, "The scheme is saved. Entrants can read it under Marks.")
            return redirect("manage-grades", slug)
    context = {"competition": header(request.viewer, slug), "marked": stage, "forms": forms}
    return render(request, "course/scheme.html", context)


@require_POST
def release(request: Request, slug: str, number: int) -> HttpResponse:
    released = request.POST.get("released") == "yes"
    with shown_as_message(request, "Each student now sees their own mark." if released else "The marks are hidden."):
        grades.set_marks_released(request.viewer, slug, number, released)
    return redirect("manage-grades", slug)


def person(request: Request, slug: str) -> HttpResponse:
    """Each stage has a form, whose button's value is the stage's number."""
    viewer = request.viewer
    book = reads.gradebook(viewer, slug)
    whose = {name: request.GET[name] for name in ("student", "username") if request.GET.get(name)}
    if not whose:
        return redirect("manage-grades", slug)
    marks = book.person(**whose)
    sections = []
    for each in marks.marks:
        number = each.stage.number
        if request.POST.get("clear") == str(number):
            with shown_as_message(request, "The scheme’s mark counts again."):
                grades.override_mark(viewer, slug, number, None, **whose)
            return redirect(request.get_full_path())
        sent = request.POST if request.POST.get("override") == str(number) else None
        form = OverrideForm(sent, initial=vars(each.override) if each.override else {}, auto_id=f"stage{number}_%s")
        if form.is_valid():
            with shown_on(form):
                grades.override_mark(
                    viewer, slug, number, form.cleaned_data["mark"], form.cleaned_data["reason"], **whose
                )
                messages.success(request, "The mark is saved.")
                return redirect(request.get_full_path())
        sections.append((each, form))
    context = {"competition": header(viewer, slug), "person": marks, "book": book, "sections": sections}
    return render(request, "course/person.html", context)


@require_safe
def export(request: Request, slug: str) -> StreamingHttpResponse:
    book = reads.gradebook(request.viewer, slug)
    form = filters.choice(request, "for", gradebooks.FORMATS) or "full"
    lines = gradebooks.gradebook_csv(book, header(request.viewer, slug).name, form, "total" in request.GET)
    reads.record_download(request.viewer, slug)
    return pages.download(slug, f"marks-{form}", lines)
