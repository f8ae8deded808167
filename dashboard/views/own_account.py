"""Downloading one's own data, and deleting one's account."""

from django.contrib import messages
from django.contrib.auth import logout
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dashboard.downloads import zipped_attachment
from dashboard.forms.refusals import posted, shown_on
from dashboard.forms.running import DeleteAccountByNameForm, DeleteAccountForm
from dashboard.middleware import Request
from orchestrator.commands.own_account import delete_account
from orchestrator.reads import own_account


@require_safe
def download(request: Request) -> FileResponse:
    return zipped_attachment("my-data", own_account.personal_files(request.viewer))


def delete(request: Request) -> HttpResponse:
    obstacle = own_account.deletion_obstacle(request.viewer)
    has_password = request.user.is_authenticated and request.user.has_usable_password()
    form = (DeleteAccountForm if has_password else DeleteAccountByNameForm)(*posted(request))
    if form.is_valid():
        with shown_on(form, "confirmation"):
            delete_account(request.viewer, form.cleaned_data["confirmation"])
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("home")
    return render(request, "accounts/delete.html", {"form": form, "obstacle": obstacle})
