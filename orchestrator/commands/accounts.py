"""Profiles, site-wide roles, and the one-time links that stand in for a mail server."""

from datetime import timedelta
from enum import StrEnum

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from orchestrator import audit
from orchestrator.access import Viewer, one, organised_competitions, signed_in
from orchestrator.errors import Forbidden, Invalid, NotFound
from orchestrator.models import Competition, Invitation, User
from orchestrator.models.identifiers import hash_secret, new_secret
from orchestrator.reads.accounts import open_invitations, resettable_people

RESET_LINK_LIFE = timedelta(days=2)


class Role(StrEnum):
    CONTESTANT = "contestant"
    ORGANISER = "organiser"
    ADMINISTRATOR = "administrator"
    SUSPENDED = "suspended"


def first_organiser_link() -> str | None:
    """The path of a page that makes the site's first organiser; None once there is one."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    secret = new_secret()
    Invitation.objects.create(purpose=Invitation.Purpose.FIRST_ORGANISER, secret_hash=hash_secret(secret))
    return f"/accounts/first/{secret}/"


@transaction.atomic
def become_first_organiser(actor: Viewer, secret: str) -> None:
    user_id = signed_in(actor)
    links = open_invitations(Invitation.Purpose.FIRST_ORGANISER)
    one(links, secret_hash=hash_secret(secret))
    # Every start prints a new link. Using one spends them all, so of two people racing only one finds any left.
    if not links.update(used_at=timezone.now(), user=user_id):
        raise NotFound
    User.objects.filter(pk=user_id).update(is_superuser=True, is_organiser=True)
    audit.record(actor, None, "Became the site’s first administrator.")


@transaction.atomic
def password_reset_link(actor: Viewer, username: str, secret: str | None = None) -> str:
    """The path of a page where this person chooses a new password. It replaces any earlier link.

    Giving the same random `secret` again returns the same link, and changes nothing.
    """
    if not actor.may_organise:
        raise Forbidden("Only an organiser can make a reset link.")
    user = person_named(username)
    if not resettable_people(actor).filter(pk=user.pk).exists():
        raise Forbidden(f"Only an administrator of the site can reset the password of {user.username}.")
    secret = secret or new_secret()
    links = open_invitations(Invitation.Purpose.PASSWORD_RESET).filter(user=user)
    if not Invitation.objects.filter(secret_hash=hash_secret(secret)).exists():
        links.update(expires_at=timezone.now())
        Invitation.objects.create(
            purpose=Invitation.Purpose.PASSWORD_RESET,
            secret_hash=hash_secret(secret),
            user=user,
            expires_at=timezone.now() + RESET_LINK_LIFE,
        )
        joined: list[Competition | None] = list(organised_competitions(actor).filter(memberships__user=user))
        for competition in joined or [None]:
            audit.record(actor, competition, f"Made a password reset link for {user.username}.", about=user)
    elif not links.filter(secret_hash=hash_secret(secret)).exists():
        raise Invalid(
            f"That link for {user.username} has been used or replaced, or has expired. Make another on People."
        )
    return f"/accounts/reset/{secret}/"


@transaction.atomic
def reset_password(secret: str, password: str) -> None:
    link = open_invitations(Invitation.Purpose.PASSWORD_RESET).filter(secret_hash=hash_secret(secret))
    user = one(User.objects.all(), pk=one(link).user_id)
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from None
    if not link.update(used_at=timezone.now()):
        raise NotFound
    user.set_password(password)
    user.save(update_fields=["password"])


def update_profile(actor: Viewer, *, organisation: str, country: str) -> None:
    if len(organisation) > 100 or len(country) > 60:
        raise Invalid("An organisation has at most 100 characters, and a country 60.")
    User.objects.filter(pk=signed_in(actor)).update(organisation=organisation.strip(), country=country.strip())


@transaction.atomic
def set_role(actor: Viewer, username: str, role: Role) -> None:
    if not actor.is_admin:
        raise Forbidden("Only an administrator of the site can change roles.")
    user = person_named(username)
    if user.deleted_at:
        raise Invalid(f"The account {user.username} has been deleted.")
    if user.pk == actor.user_id:
        raise Invalid("Ask another administrator to change your own role, so that the site always has one.")
    User.objects.filter(pk=user.pk).update(
        is_superuser=role == Role.ADMINISTRATOR,
        is_organiser=role in (Role.ORGANISER, Role.ADMINISTRATOR),
        is_active=role != Role.SUSPENDED,
    )
    audit.record(actor, None, f"Set the role of {user.username} to {role}.", about=user)


def person_named(username: str) -> User:
    try:
        return one(User.objects.all(), username__iexact=username.strip())
    except NotFound:
        raise Invalid(f"Nobody here is called {username.strip()!r}. They need to sign up first.") from None
