"""A person's API tokens."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.api.shapes import link
from dashboard.forms.refusals import posted, shown_as_message, shown_on
from dashboard.middleware import Request
from dashboard.submissions import secret_for
from orchestrator.commands.tokens import create_token, revoke_token
from orchestrator.reads.tokens import own_tokens


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?", help_text="Such as “laptop” or “CI”.")


@never_cache
def tokens(request: Request) -> HttpResponse:
    form = TokenForm(*posted(request))
    secret = ""
    if form.is_valid():
        with shown_on(form, "name"):
            # Shown in this answer rather than after a redirect, which would mean storing it.
            secret = create_token(request.viewer, form.cleaned_data["name"], secret_for(request))
            form = TokenForm()
    context = {"tokens": own_tokens(request.viewer), "form": form, "secret": secret, "site": link("home").rstrip("/")}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke(request: Request, token_id: str) -> HttpResponse:
    with shown_as_message(request, "The token is revoked, and no longer works."):
        revoke_token(request.viewer, token_id)
    return redirect("tokens")
