"""What to tell somebody whose request met a full disk."""

from orchestrator.infra import health

NOT_SAVED = "The site's disk is full, so this was not saved. Tell an organiser, and try again later."


def full_disk_message(error: BaseException) -> str:
    """Empty if the error has another cause."""
    return NOT_SAVED if health.is_disk_full(error) else ""
