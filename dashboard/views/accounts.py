"""The account pages that allauth does not supply."""

from dataclasses import asdict

from allauth.account.forms import SignupForm
from allauth.account.views import PasswordResetView
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.forms.accounts import JoinTeamForm, NewPasswordForm, NewTeamForm, ProfileForm, RoleForm
from dashboard.forms.refusals import shown_as_message, shown_on
from dashboard.middleware import Request
from dashboard.submissions import secret_for
from orchestrator.access import viewer_of
from orchestrator.commands import accounts as commands
from orchestrator.commands import teams as team_commands
from orchestrator.reads import accounts as reads


@never_cache
def first_organiser(request: Request, secret: str) -> HttpResponse:
    if not reads.is_first_organiser_link(secret):
        return render(request, "accounts/spent_link.html", status=404)
    form = None if request.user.is_authenticated else SignupForm(request.POST or None)
    if request.method == "POST" and (form is None or form.is_valid()):
        if form:
            login(request, form.save(request), backend=settings.AUTHENTICATION_BACKENDS[0])
        commands.become_first_organiser(viewer_of(request.user), secret)
        messages.success(request, "You now run this site. Create a competition whenever you are ready.")
        return redirect("home")
    return render(request, "accounts/first_organiser.html", {"form": form})


def forgotten_password(request: Request) -> HttpResponse:
    if settings.MAIL_CONFIGURED:
        return PasswordResetView.as_view()(request)
    return render(request, "accounts/no_mail.html")


@never_cache
def reset_password(request: Request, secret: str) -> HttpResponse:
    username = reads.reset_link_holder(secret)
    if username is None:
        return render(request, "accounts/spent_link.html", status=404)
    form = NewPasswordForm(request.POST or None)
    if form.is_valid():
        with shown_on(form, "password"):
            commands.reset_password(secret, form.cleaned_data["password"])
            messages.success(request, f"Your password is changed. Sign in as {username}.")
            return redirect("account_login")
    return render(request, "accounts/reset_password.html", {"form": form, "username": username})


@require_POST
def make_reset_link(request: Request) -> HttpResponse:
    username = request.POST.get("username", "")
    link = settings.SITE_URL + commands.password_reset_link(request.viewer, username, secret_for(request))
    context = {"username": username, "link": link, "life": commands.RESET_LINK_LIFE}
    return render(request, "accounts/reset_link.html", context)


def profile(request: Request) -> HttpResponse:
    person = reads.profile(request.viewer)
    form = ProfileForm(request.POST or None, initial=asdict(person))
    if form.is_valid():
        commands.update_profile(request.viewer, **form.cleaned_data)
        messages.success(request, "Your profile is saved.")
        return redirect("profile")
    context = {
        "form": form,
        "person": person,
        "providers": bool(settings.SOCIALACCOUNT_PROVIDERS),
        "sends_mail": settings.MAIL_CONFIGURED,
    }
    return render(request, "accounts/profile.html", context)


def teams(request: Request) -> HttpResponse:
    own = reads.own_teams(request.viewer)
    create = NewTeamForm(request.POST if "name" in request.POST else None)
    join = JoinTeamForm(request.POST if "code" in request.POST else None)
    if create.is_valid():
        with shown_on(create, "name"):
            team_commands.create_team(request.viewer, create.cleaned_data["name"])
            messages.success(request, "Your team is ready. Send its code to your teammates.")
            return redirect("teams")
    if join.is_valid():
        with shown_on(join, "code"):
            name = team_commands.join_team(request.viewer, join.cleaned_data["code"])
            messages.success(request, f"You are now in {name}.")
            return redirect("teams")
    return render(request, "accounts/teams.html", {"teams": own, "create": create, "join": join})


@require_POST
def remove_from_team(request: Request, team_id: str) -> HttpResponse:
    username = request.POST.get("username", "")
    with shown_as_message(request, f"{username} is no longer in the team."):
        team_commands.remove_from_team(request.viewer, team_id, username)
    return redirect("teams")


def people(request: Request) -> HttpResponse:
    search = request.GET.get("q", "")
    accounts = reads.accounts(request.viewer, search)
    form = RoleForm(request.POST or None)
    if form.is_valid():
        with shown_as_message(request, "The role of {username} is now: {role}.".format(**form.cleaned_data)):
            commands.set_role(request.viewer, **form.cleaned_data)
        return redirect(request.get_full_path())
    context = {
        "accounts": accounts,
        "search": search,
        "roles": [role.value for role in commands.Role],
        "more": len(accounts) == reads.PEOPLE_SHOWN,
    }
    return render(request, "accounts/people.html", context)
