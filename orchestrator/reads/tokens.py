"""A person's own API tokens, and whom one stands for."""

from dataclasses import dataclass
from datetime import datetime

from orchestrator.access import Viewer, one, signed_in
from orchestrator.models import ApiToken, User


@dataclass(frozen=True)
class TokenLine:
    id: str
    name: str
    created_at: datetime
    used_at: datetime | None


@dataclass(frozen=True)
class Identity:
    username: str
    may_organise: bool
    is_admin: bool


def own_tokens(viewer: Viewer) -> list[TokenLine]:
    tokens = ApiToken.objects.filter(user=signed_in(viewer), revoked_at=None).order_by("-pk")
    return [TokenLine(*row) for row in tokens.values_list("public_id", "name", "created_at", "used_at")]


def identity(viewer: Viewer) -> Identity:
    return Identity(one(User.objects.all(), pk=signed_in(viewer)).username, viewer.may_organise, viewer.is_admin)
