"""What a site does as it starts, so that a new one can be used."""

from django.conf import settings
from django.db import connection

from games.interface import InputError
from orchestrator.access import SYSTEM
from orchestrator.commands.accounts import first_organiser_link
from orchestrator.commands.workers import create_worker_token
from ringside import environment

SHORTEST_TOKEN = 20


def prepare() -> str:
    """For a site that is served alone. Returns what to tell its operator."""
    if token := environment.text("RINGSIDE_WORKER_TOKEN"):
        if len(token) < SHORTEST_TOKEN:
            raise InputError(f"RINGSIDE_WORKER_TOKEN must have at least {SHORTEST_TOKEN} characters.")
        create_worker_token(SYSTEM, "Deployment", token)
    welcome = f"Ringside is at {settings.SITE_URL}\n{invitation()}".strip()
    connection.close()
    return welcome


def invitation() -> str:
    """Empty once there is an organiser."""
    link = first_organiser_link()
    return f"To become the first organiser, open this link. It works once:\n  {settings.SITE_URL}{link}" if link else ""
