"""Personal API tokens. Only a hash is stored, so a token can be shown once and never again."""

from datetime import timedelta

from django.utils import timezone

from orchestrator.access import Viewer, one, signed_in, viewer_of
from orchestrator.errors import Invalid
from orchestrator.infra.optional_writes import unless_locked
from orchestrator.models import ApiToken
from orchestrator.models.identifiers import hash_secret, new_secret
from orchestrator.naming import clean_name

PREFIX = "ringside_"
"""Lets people, and scanners for leaked secrets, tell what a token is for."""
MAX_TOKENS = 20
USE_NOTED_EVERY = timedelta(minutes=5)


def create_token(actor: Viewer, name: str, secret: str | None = None) -> str:
    """Returns the token. Giving the same random `secret` again returns the same one, and changes nothing."""
    user_id = signed_in(actor)
    name = clean_name(name, "token")
    secret = PREFIX + (secret or new_secret())
    if made := ApiToken.objects.filter(user=user_id, secret_hash=hash_secret(secret)).first():
        if made.revoked_at:
            raise Invalid("This form has already made a token, which has been revoked. Send it again for a new one.")
        return secret
    if ApiToken.objects.filter(user=user_id, revoked_at=None).count() >= MAX_TOKENS:
        raise Invalid(f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
    ApiToken.objects.create(user_id=user_id, name=name, secret_hash=hash_secret(secret))
    return secret


def revoke_token(actor: Viewer, token_id: str) -> None:
    token = one(ApiToken.objects.filter(user=signed_in(actor), revoked_at=None), public_id=token_id)
    ApiToken.objects.filter(pk=token.pk).update(revoked_at=timezone.now())


def use_token(secret: str) -> Viewer | None:
    """Whose it is, or None if it is unknown or revoked, or its owner's account is closed."""
    tokens = ApiToken.objects.filter(secret_hash=hash_secret(secret), revoked_at=None, user__is_active=True)
    token = tokens.select_related("user").first()
    now = timezone.now()
    if token is None:
        return None
    # A write for every call would queue readers behind SQLite's one writer.
    if token.used_at is None or now - token.used_at > USE_NOTED_EVERY:
        with unless_locked():
            ApiToken.objects.filter(pk=token.pk).update(used_at=now)
    return viewer_of(token.user)
