"""`ringside manage rebuild_tallies`: count every result again, and say where the stored sums were different."""

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from orchestrator.competitions import embargo, enforcement
from orchestrator.competitions.rulings import ON_MATCHES
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import tallies
from orchestrator.models import Competition, Round, Stage, StoredFit

TABLES = (
    tallies.PAIRS,
    tallies.ENTRIES,
    tallies.ROUNDS,
    tallies.PLACES,
    tallies.BLOCKS,
    tallies.Table(Round, key=("number",), sums=("matches", "done", "void")),
)


class Command(BaseCommand):
    help = (
        "Rebuild the tallies from the matches, make the matches agree with the rulings in force, "
        "and report each difference. "
        "Results wait while a stage is read, so pause busy competitions first."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slugs", nargs="*", metavar="SLUG", help="The competitions. By default, all of them.")
        parser.add_argument("--check", action="store_true", help="Change nothing, and exit with 1 on a difference.")

    def handle(self, *arguments: str, slugs: list[str], check: bool, **options: Any) -> None:
        stages = _stages_of(slugs)
        found = 0
        for stage in stages:
            for difference in _rebuild(stage, keep=not check):
                self.stdout.write(f"{stage.competition.slug}, stage {stage.number}: {difference}")
                found += 1
        if found and check:
            raise CommandError(f"Differences found: {found}. Run this again without --check to correct them.")
        outcome = f"Differences corrected: {found}." if found else "No differences."
        self.stdout.write(f"Stages read: {len(stages)}. {outcome}")


def _stages_of(slugs: list[str]) -> list[Stage]:
    published = Stage.objects.filter(competition__drafted_at=None)
    stages = published.select_related("competition").order_by("competition__slug", "number")
    if not slugs:
        return list(stages)
    known = Competition.objects.filter(slug__in=slugs).values_list("slug", flat=True)
    if unknown := sorted(set(slugs) - set(known)):
        raise CommandError(f"No competition has the slug {unknown[0]!r}. A slug is what follows /c/ in its address.")
    return list(stages.filter(competition__slug__in=slugs))


def _rebuild(stage: Stage, keep: bool) -> list[str]:
    """Returns the differences."""
    with transaction.atomic():
        # Otherwise a result that arrived between the two readings would look like a difference.
        lock_competition(stage.competition_id)
        before = _stored_sums(stage)
        tallies.rebuild(stage)
        after = _stored_sums(stage)
        if before != after:
            StoredFit.objects.filter(stage=stage).delete()
        wrongly_counted = _follow_rulings(stage)
        transaction.set_rollback(not keep)
    return wrongly_counted + [
        f"{name} was {before.get(name, 0)}, and the matches give {after.get(name, 0)}."
        for name in sorted(before.keys() | after.keys())
        if before.get(name) != after.get(name)
    ]


def _follow_rulings(stage: Stage) -> list[str]:
    """Returns the differences, such as the games that release 0.1.0 left in a bracket when a ruling was undone."""
    if not stage.competition.rulings.filter(kind__in=ON_MATCHES).exists():
        return []
    before = _outcomes(stage)
    enforcement.repair(stage)
    differences = []
    for match, (state, attempt) in _outcomes(stage).items():
        old_state, old_attempt = before[match]
        if state != old_state:
            differences.append(f"Match {match} was {old_state}, and the rulings in force make it {state}.")
        elif attempt != old_attempt:
            differences.append(f"Match {match} had the result of another run than the rulings in force give it.")
    if differences:
        embargo.publish(stage.competition)
    return differences


def _outcomes(stage: Stage) -> dict[str, tuple[str, int | None]]:
    rows = stage.matches.order_by("pk").values_list("public_id", "state", "accepted")
    return {match: (state, attempt) for match, state, attempt in rows.iterator()}


def _stored_sums(stage: Stage) -> dict[str, int]:
    """Such as `Round(number=1).done` -> 3. Zeros are left out, since a row of zeros means the same as no row."""
    sums: dict[str, int] = {}
    for table in TABLES:
        for row in table.model._default_manager.filter(stage=stage).values(*table.key, *table.sums).iterator():
            key = ", ".join(f"{column}={row[column]}" for column in table.key)
            sums |= {f"{table.model.__name__}({key}).{column}": row[column] for column in table.sums if row[column]}
    return sums
