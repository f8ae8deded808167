"""A ladder goes on without the bots that no worker can play, such as a Java bot on a site with no Java worker."""

from dataclasses import dataclass
from functools import cache

from django.utils import timezone

from orchestrator.matches import terms
from orchestrator.matches.runtimes import RESTART, successors
from orchestrator.models import Entry, Rebuild, Stage, Worker
from workers.contract import runtime_needs


@dataclass(frozen=True)
class Stranded:
    entry: int
    name: str
    language: str
    runtime: str = ""
    """What it was built with, if workers have its language but not that."""


def stranded_on(ladder: Stage) -> list[Stranded]:
    """Empty when nobody can play: then the ladder just waits."""
    recent = Worker.objects.filter(seen_at__gte=timezone.now() - RESTART, token__revoked_at=None)
    working = recent.filter(problem="", suspended_until=None)
    abilities = [set(announced) for announced in working.values_list("abilities", flat=True)]
    entries = Entry.objects.filter(stage=ladder, active=True)
    rows = entries.values_list("pk", "entrant__bot__name", "version", "version__language", "version__program__runtimes")
    kinds = list(entries.order_by().values_list("version__language", "version__program__runtimes").distinct())
    # A bot whose runtime has a successor is built again once it has a match, unless that has been tried.
    instead = successors(runtime for _, runtimes in kinds for runtime in runtimes or ())
    failed = Rebuild.objects.filter(state=Rebuild.State.FAILED).values_list("version", flat=True)

    @cache
    def is_playable(language: str, *runtimes: str) -> bool:
        pinned = terms.of_stage(ladder)
        own = {f"language:{language}", *runtime_needs(runtimes)}
        needs = terms.needs_of(pinned).union(terms.seating_needs(pinned, [own]).split(","))
        return any(needs <= able for able in abilities)

    if not instead and len({is_playable(language, *runtimes or ()) for language, runtimes in kinds}) < 2:
        return []
    stranded = []
    for entry, name, version, language, built_with in rows:
        runtimes = built_with or []
        if instead and version not in failed:
            runtimes = [instead.get(runtime, runtime) for runtime in runtimes]
        if not is_playable(language, *runtimes):
            stranded.append(Stranded(entry, name, language, ", ".join(runtimes) if is_playable(language) else ""))
    return [] if len(stranded) == len(rows) else stranded
