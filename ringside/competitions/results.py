"""A competition's results, as a JSON document and as a table."""

from dataclasses import asdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from games.interface import InputError
from orchestrator.access import SYSTEM
from orchestrator.errors import NotFound
from orchestrator.reads.competitions import finished_matches, scope_of
from orchestrator.reads.standings import standings
from orchestrator.reads.unattended import slugs

COUNTS = ("games", "wins", "draws", "losses", "faults")


def results_of(slug: str, stage: int | None = None) -> dict[str, Any]:
    """The tables are those of the last stage that has begun, unless another is named."""
    try:
        scope = scope_of(SYSTEM, slug, stage)
    except NotFound:
        known = slugs(SYSTEM)
        if slug in known:
            raise InputError(f"{slug} has no stage {stage or 'yet'}.") from None
        others = f"It has: {', '.join(known)}." if known else "It has none: is --data right?"
        raise InputError(f"The data folder has no competition {slug!r}. {others}") from None
    table = standings(scope)
    return {
        "competition": slug,
        "name": scope.competition.name,
        "state": scope.competition.state,
        "stage": scope.stage.name,
        "matches": finished_matches(SYSTEM, slug),
        "standings": [
            {"rank": row.rank, "bot": row.player.name}
            | {count: getattr(row.totals, count) for count in COUNTS}
            | {"score": None if row.totals.score is None else round(row.totals.score, 6)}
            | {"elo": round(row.rating.elo, 1) if row.rating else None}
            for row in table.rows
        ],
        "crosstable": {
            bot: {opponent: asdict(record) for opponent, record in records.items()}
            for bot, records in table.crosstable.items()
        },
    }


def print_table(results: dict[str, Any]) -> None:
    figures = [Column(title.title(), justify="right") for title in ("score", *COUNTS, "elo")]
    table = Table(Column("#", justify="right"), Column("Bot", overflow="fold"), *figures, box=box.SIMPLE_HEAD)
    for row in results["standings"]:
        score = "" if row["score"] is None else f"{row['score']:.1%}"
        elo = "" if row["elo"] is None else f"{row['elo']:.0f}"
        table.add_row(str(row["rank"] or "-"), Text(row["bot"]), score, *(f"{row[count]:,}" for count in COUNTS), elo)
    console = Console(highlight=False)
    state = "" if results["state"] == "finished" else " so far"
    console.print(Text(f"{results['name']}: {results['stage']}", "bold"), f"({results['matches']:,} matches{state})")
    console.print(table)
