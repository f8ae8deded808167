"""Workers' tokens. A token lets a worker claim any competition's work, so only the site's administrators make them."""

from django.db import transaction
from django.utils import timezone

from orchestrator import audit
from orchestrator.access import Viewer, one
from orchestrator.errors import Forbidden, Invalid
from orchestrator.models import Match, Version, WorkerToken
from orchestrator.models.identifiers import hash_secret, new_secret
from orchestrator.naming import clean_name

LOCAL = WorkerToken.LOCAL
DEPLOYED = "RINGSIDE_WORKER_TOKEN"


def create_worker_token(actor: Viewer, name: str, secret: str | None = None) -> str:
    """Returns the secret, which is stored only as a hash. Giving the same secret again changes nothing."""
    _require_admin(actor)
    name = clean_name(name, "token")
    if name == LOCAL:
        raise Invalid(f"“{LOCAL}” is the name of the site’s own token. Choose another.")
    secret = secret or new_secret()
    with transaction.atomic():
        if not WorkerToken.objects.filter(secret_hash=hash_secret(secret)).exists():
            audit.record(actor, None, f"Made the worker token {name}.")
        return _create(name, secret)


def issue_worker_token(actor: Viewer, name: str, secret: str | None = None) -> str:
    """As `create_worker_token`, for showing to a person: never one that no longer works."""
    secret = create_worker_token(actor, name, secret)
    if WorkerToken.objects.get(secret_hash=hash_secret(secret)).revoked_at:
        raise Invalid("This form has already made a token, which has been revoked. Fill it in again for a new one.")
    return secret


def _create(name: str, secret: str) -> str:
    WorkerToken.objects.get_or_create(secret_hash=hash_secret(secret), defaults={"name": name})
    return secret


@transaction.atomic
def revoke_worker_token(actor: Viewer, token_id: str) -> None:
    """Its workers are refused from now on, and their work is offered to others."""
    _require_admin(actor)
    token = one(WorkerToken.objects.all(), public_id=token_id)
    if token.name == LOCAL and not token.revoked_at:
        raise Invalid("The site’s own worker needs this token. It gets a new one each time that Ringside starts.")
    if WorkerToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(actor, None, f"Revoked the worker token {token.name}.")


def renew_local_worker_token(actor: Viewer) -> str:
    """For each start of the local stack: what the last start left running or on offer is offered again at once."""
    _require_admin(actor)
    with transaction.atomic():
        WorkerToken.objects.filter(name=LOCAL, revoked_at=None).update(revoked_at=timezone.now())
        Match.objects.filter(state=Match.State.READY).exclude(offered_at=None).update(offered_at=None)
        Version.objects.filter(state=Version.State.QUEUED).update(offered_at=None)
        return _create(LOCAL, new_secret())


def adopt_worker_token(actor: Viewer, secret: str) -> bool:
    """The token that a deployment's settings give, in place of any that they gave before. False if it is revoked."""
    with transaction.atomic():
        create_worker_token(actor, DEPLOYED, secret)
        valid = WorkerToken.objects.filter(revoked_at=None)
        valid.filter(name=DEPLOYED).exclude(secret_hash=hash_secret(secret)).update(revoked_at=timezone.now())
        return valid.filter(secret_hash=hash_secret(secret)).exists()


def _require_admin(actor: Viewer) -> None:
    if not actor.is_admin:
        raise Forbidden("Only an administrator of the site can manage workers.")
