"""A ladder goes on without the bots that no worker can play, such as a Java bot on a site with no Java worker."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from orchestrator.catalogue import match_needs
from orchestrator.models import Entry, Stage, Worker

RESTART = timedelta(minutes=2)
"""A worker that has been silent for less than this may only be restarting."""


@dataclass(frozen=True)
class Stranded:
    entry: int
    name: str
    language: str


def stranded_on(ladder: Stage) -> list[Stranded]:
    """Empty when nobody can play: then the ladder just waits."""
    recent = Worker.objects.filter(seen_at__gte=timezone.now() - RESTART, token__revoked_at=None)
    working = recent.filter(problem="", suspended_until=None)
    abilities = [set(announced) for announced in working.values_list("abilities", flat=True)]
    entries = Entry.objects.filter(stage=ladder, active=True)
    rows = [Stranded(*row) for row in entries.values_list("pk", "entrant__bot__name", "version__language")]
    languages = {row.language for row in rows}
    lacking = set()
    for language in languages:
        needs = set(match_needs(ladder.competition.game, [language]).split(","))
        if not any(needs <= able for able in abilities):
            lacking.add(language)
    return [] if lacking == languages else [row for row in rows if row.language in lacking]
