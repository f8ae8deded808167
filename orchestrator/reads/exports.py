"""Whose view an export shows."""

from orchestrator import access
from orchestrator.access import Viewer


def spectator_of(actor: Viewer, slug: str) -> Viewer:
    """An export is made to be handed on, so it holds what any spectator may see, although only an organiser may ask."""
    return Viewer(guest_of=access.competition_to_organise(actor, slug).pk)
