"""What the site can run, from what its workers have said."""

from collections.abc import Iterable

from orchestrator.models import Worker
from workers.contract import LanguageNote, with_languages


def slugs_on(workers: Iterable[Worker]) -> set[str]:
    abilities = (ability for worker in workers for ability in worker.abilities)
    return {ability.removeprefix("language:") for ability in abilities if ability.startswith("language:")}


def note_on(slug: str, workers: Iterable[Worker]) -> LanguageNote | None:
    """None if only workers of release 0.1.0, which send no notes, know the language."""
    return next((LanguageNote(**worker.languages[slug]) for worker in workers if slug in worker.languages), None)


def with_site_languages(refusal: str) -> str:
    """The worker that refused an upload knew only of its own tools."""
    workers = list(Worker.objects.alive())
    notes = {slug: note_on(slug, workers) for slug in slugs_on(workers)}
    return with_languages(refusal, (note.title if note else slug for slug, note in notes.items()))


def is_worth_waiting_for(slug: str) -> bool:
    """An upload that waits holds up its stage, so one in a language that the site has not taken up is refused."""
    workers = list(Worker.objects.filter(token__revoked_at=None))
    note = note_on(slug, workers)
    return not (note and note.secondary) or slug in slugs_on(workers)
