"""A competition's news and its webhook, and a person's own notices."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from dashboard.forms.notices import AnnouncementForm, WebhookForm
from dashboard.forms.refusals import shown_as_message, shown_on
from dashboard.middleware import Request
from orchestrator.commands import notices as commands
from orchestrator.reads import notices as reads
from orchestrator.reads.competitions import header

PAGE = 50


@require_safe
def news(request: Request, slug: str) -> HttpResponse:
    context = {"competition": header(request.viewer, slug), "announcements": reads.announcements(request.viewer, slug)}
    return render(request, "competition/news.html", context)


def announce(request: Request, slug: str) -> HttpResponse:
    form = AnnouncementForm(request.POST or None)
    if form.is_valid():
        with shown_on(form, "text"):
            commands.announce(request.viewer, slug, form.cleaned_data["text"])
            messages.success(request, "It is announced.")
            return redirect("manage-news", slug)
    return _manage(request, slug, form=form)


@require_POST
def remove_announcement(request: Request, slug: str, announcement_id: str) -> HttpResponse:
    with shown_as_message(request, "The announcement is removed."):
        commands.remove_announcement(request.viewer, slug, announcement_id)
    return redirect("manage-news", slug)


@require_POST
def webhook(request: Request, slug: str) -> HttpResponse:
    action = request.POST.get("action")
    if action == "remove":
        with shown_as_message(request, "The webhook is removed."):
            commands.remove_webhook(request.viewer, slug)
    elif action == "test":
        with shown_as_message(request, "A test is on its way. Reload to see how it went."):
            commands.try_webhook(request.viewer, slug)
    else:
        return _set_webhook(request, slug)
    return redirect("manage-news", slug)


def own(request: Request) -> HttpResponse:
    if request.method == "POST":
        commands.mark_read(request.viewer, request.POST.get("through", ""))
        return redirect("notices")
    found = reads.own_notices(request.viewer, PAGE + 1, request.GET.get("before", ""))
    older = found[PAGE - 1].id if len(found) > PAGE else ""
    context = {"notices": found[:PAGE], "older": older, "mail": reads.mail_choice(request.viewer)}
    return render(request, "accounts/notices.html", context)


@require_POST
def choose_mail(request: Request) -> HttpResponse:
    commands.choose_mail(request.viewer, request.POST.get("wanted") == "yes")
    return redirect("notices")


def _set_webhook(request: Request, slug: str) -> HttpResponse:
    form = WebhookForm(request.POST)
    with shown_on(form, "url"):
        commands.set_webhook(request.viewer, slug, request.POST.get("url", ""))
        messages.success(request, "The webhook is set, and a first message is on its way.")
        return redirect("manage-news", slug)
    return _manage(request, slug, webhook_form=form)


def _manage(request: Request, slug: str, **forms: object) -> HttpResponse:
    context = {
        "webhook": reads.webhook_status(request.viewer, slug),
        "competition": header(request.viewer, slug),
        "announcements": reads.announcements(request.viewer, slug),
        "form": AnnouncementForm(),
        "webhook_form": WebhookForm(),
    }
    return render(request, "manage/news.html", context | forms)
