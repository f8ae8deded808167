"""Learning data: each round's writes are laid over an entry's snapshot, and sealed as the next."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Min

from games.matches.learning import lay_over, quota_problem
from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Entry, Match, PartialRound, Seat, Snapshot, Stage
from workers.contract import Limits

from .terms import limits_of_stage

Files = Mapping[str, Sequence[Any]]
"""Path -> (digest, size)."""

NAMED_CLASHES = 20


@dataclass(frozen=True)
class Written:
    """What an entry left in write/ after one match."""

    match: str
    files: Files
    problem: str = ""


def snapshot_read_in(entry: Entry, round_number: int) -> Files:
    # Plain SQL, since a round's sealing asks this for each entry: see infra/prepared.py.
    latest = Snapshot.objects.raw(
        "SELECT id, files FROM orchestrator_snapshot WHERE entry_id = %s AND round_number <= %s "
        "ORDER BY round_number DESC LIMIT 1",
        [entry.pk, round_number],
    )
    return next((snapshot.files for snapshot in latest), {})


def begin(entry: Entry, files: Files, round_number: int = 1) -> None:
    """Give a new entry what it reads in its first round."""
    Snapshot.objects.create(entry=entry, round_number=round_number, files=dict(files))
    Entry.objects.filter(pk=entry.pk).update(learned_through=round_number - 1)


def merge(snapshot: Files, writes: Sequence[Written], limits: Limits) -> tuple[Files, list[dict[str, Any]]]:
    """Lay a round's writes over a snapshot, in the order given. Returns the files, and what the owner should know."""
    files = dict(snapshot)
    problems = []
    writers: dict[str, dict[str, str]] = defaultdict(dict)
    for written in writes:
        if written.problem:
            problems.append(_problem("quota", written.problem, [written.match]))
        laid = lay_over(files, written.files)
        sizes = [size for _, size in laid.values()]
        if overrun := quota_problem(sizes, limits.learning_files, limits.learning_mb):
            problems.append(_problem("quota", overrun, [written.match]))
            continue
        files = laid
        for path, (digest, _) in written.files.items():
            writers[path][written.match] = digest

    clashes = [(path, list(by)) for path, by in sorted(writers.items()) if len(set(by.values())) > 1]
    for path, matches in clashes[:NAMED_CLASHES]:
        message = f"{len(matches)} matches of this round wrote {path}; only the last in the schedule was kept."
        problems.append(_problem("clash", f"{message} Keep one file for each opponent.", matches))
    if rest := clashes[NAMED_CLASHES:]:
        problems.append(_problem("clash", f"{len(rest)} more files were written by several matches.", []))
    return files, problems


def _problem(kind: str, message: str, matches: list[str]) -> dict[str, Any]:
    return {"kind": kind, "message": message, "matches": matches}


def seal(stage: Stage) -> None:
    """Seal every round that an entry has finished. A failed match holds its entries back until it is ruled on."""
    limits = limits_of_stage(stage)
    if not _due(stage):
        return
    with transaction.atomic():
        lock_competition(stage.competition_id)
        for entry, last in _due(stage):
            by_round: dict[int, list[Written]] = defaultdict(list)
            seats = Seat.objects.filter(
                entry=entry,
                match__round__in=stage.round_set.filter(number__gt=entry.learned_through, number__lte=last),
                match__state=Match.State.DONE,
            ).order_by("match__round__number", "match__ordinal", "position")
            for number, match, written, problem in seats.values_list(
                "match__round__number", "match__public_id", "writes", "write_problem"
            ):
                by_round[number].append(Written(match, written, problem))
            for number, writes in by_round.items():
                files, problems = merge(snapshot_read_in(entry, number), writes, limits)
                Snapshot.objects.create(entry=entry, round_number=number + 1, files=files, problems=problems)
            Entry.objects.filter(pk=entry.pk).update(learned_through=last)
        notify.competition_changed(stage.competition.slug, public=not stage.hidden)


def _due(stage: Stage) -> list[tuple[Entry, int]]:
    """Entries that have finished rounds which are not yet sealed, each with the last such round."""
    unplayed = Match.objects.filter(stage=stage, state__in=[*Match.OPEN, Match.State.FAILED])
    first_open = dict(unplayed.values_list("seats__entry").annotate(Min("round__number")).order_by())
    partial = PartialRound.objects.filter(round__stage=stage).values_list("round__number", flat=True)
    whole = min([stage.planned_rounds, *(number - 1 for number in partial)])
    return [
        (entry, last)
        for entry in Entry.objects.filter(stage=stage, is_reference=False, learned_through__lt=whole)
        if (last := min(first_open.get(entry.pk, whole + 1) - 1, whole)) > entry.learned_through
    ]
