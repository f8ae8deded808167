"""What a site does as it starts, so that a new one can be used."""

from django.conf import settings
from django.db import connection

from games.errors import InputError
from orchestrator.access import SYSTEM
from orchestrator.commands.accounts import first_organiser_link
from orchestrator.commands.workers import adopt_worker_token
from ringside.config import environment

MIN_TOKEN_LENGTH = 20


def prepare() -> str:
    """For a site that is served alone. Returns what to tell its operator."""
    lines = [f"Ringside is at {settings.SITE_URL}", invitation()]
    if token := environment.text("RINGSIDE_WORKER_TOKEN"):
        if len(token) < MIN_TOKEN_LENGTH:
            raise InputError(f"RINGSIDE_WORKER_TOKEN must have at least {MIN_TOKEN_LENGTH} characters.")
        if not adopt_worker_token(SYSTEM, token):
            lines.append("RINGSIDE_WORKER_TOKEN has been revoked, so its workers are refused. Give it a new value.")
    connection.close()
    return "\n".join(filter(None, lines))


def invitation() -> str:
    """Empty once there is an organiser."""
    link = first_organiser_link()
    return f"To become the first organiser, open this link. It works once:\n  {settings.SITE_URL}{link}" if link else ""
