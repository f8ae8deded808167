"""A competition's roster: an organiser's pages, and the page behind a student's own invitation link."""

from operator import attrgetter

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from dashboard.analysis import pages
from dashboard.analysis.tables import Column, Table
from dashboard.forms.files import keep_files, kept_files
from dashboard.forms.refusals import posted, show_refusal, shown_as_message, shown_on
from dashboard.forms.students import ColumnsForm, RosterFileForm
from dashboard.middleware import Request
from orchestrator.commands import students
from orchestrator.errors import Invalid
from orchestrator.reads import students as reads
from orchestrator.reads.competitions import header


@require_safe
def start(request: Request, slug: str) -> HttpResponse:
    reads.class_list(request.viewer, slug)
    return redirect("manage-roster", slug)


def listing(request: Request, slug: str) -> HttpResponse:
    class_list = reads.class_list(request.viewer, slug)
    form = RosterFileForm(*posted(request))
    if form.is_valid():
        with shown_on(form, "file"):
            reads.preview(request.viewer, slug, form.cleaned_data["file"][1])
            token = keep_files(request.viewer.user_id or 0, [form.cleaned_data["file"]])
            return redirect(f"{reverse('manage-roster-preview', args=[slug])}?file={token}")
    context = {"competition": header(request.viewer, slug), "roster": class_list, "form": form}
    context |= {"site_url": settings.SITE_URL, "sends_mail": settings.MAIL_CONFIGURED}
    if not class_list.students:
        context["other_rosters"] = reads.other_rosters(request.viewer, slug)
    return render(request, "course/roster.html", context)


def preview(request: Request, slug: str) -> HttpResponse:
    """The address names the file and the columns, so that what is loaded is what was shown."""
    viewer = request.viewer
    reads.class_list(viewer, slug)
    files = kept_files(viewer.user_id or 0, request.GET.get("file", ""))
    if not files:
        show_refusal(request, Invalid("The site no longer holds that file. Choose it again."))
        return redirect("manage-roster", slug)
    filename, content = files[0]
    columns = {name: request.GET[name] for name in reads.COLUMN_LABELS if name in request.GET}
    if request.method == "POST":
        with shown_as_message(request):
            drop = "drop_unlisted" in request.POST
            loaded = students.load_roster(viewer, slug, content, columns, drop_unlisted=drop, skip_problems=True)
            messages.success(request, f"The roster is loaded: {loaded}.")
            return redirect("manage-roster", slug)
    shown = reads.preview(viewer, slug, content, columns)
    context = {"competition": header(viewer, slug), "preview": shown, "form": ColumnsForm(shown), "filename": filename}
    return render(request, "course/roster_preview.html", context)


@require_safe
def invitations(request: Request, slug: str) -> StreamingHttpResponse:
    columns: list[Column[reads.Listed]] = [
        Column("Id", attrgetter("student_id")),
        Column("Name", attrgetter("name")),
        Column("Email", attrgetter("email")),
        Column("Link", lambda student: settings.SITE_URL + student.invitation),
    ]
    rows = reads.invitations_to_download(request.viewer, slug)
    return pages.download(slug, "invitations", Table("invitations", "Invitations", columns, rows).csv())


@require_POST
def copy(request: Request, slug: str) -> HttpResponse:
    source = request.POST.get("source", slug)
    with shown_as_message(request, "The roster is copied. Those who had joined need not join again."):
        students.copy_roster(request.viewer, slug, source)
    return redirect("manage-roster", slug)


@require_POST
def mail_invitations(request: Request, slug: str) -> HttpResponse:
    with shown_as_message(request, "The links are on their way."):
        students.mail_invitations(request.viewer, slug)
    return redirect("manage-roster", slug)


@require_POST
def unmatch(request: Request, slug: str, student: str) -> HttpResponse:
    with shown_as_message(request, "The student has a new invitation link. The account is still listed on People."):
        students.unmatch_student(request.viewer, slug, student)
    return redirect("manage-roster", slug)


@require_POST
def drop(request: Request, slug: str, student: str) -> HttpResponse:
    with shown_as_message(request, "The student is off the roster. Loading a file that lists them brings them back."):
        students.drop_student(request.viewer, slug, student)
    return redirect("manage-roster", slug)


def invitation(request: Request, secret: str) -> HttpResponse:
    """Opening it changes nothing, since mail scanners open links too."""
    if request.method == "POST":
        slug = students.accept_invitation(request.viewer, secret)
        messages.success(request, "You have joined. Now enter a bot.")
        return redirect("enter", slug)
    invited = reads.invitation(request.viewer, secret)
    if invited.is_own:
        return redirect("enter", invited.slug)
    return render(request, "course/invitation.html", {"invitation": invited})
