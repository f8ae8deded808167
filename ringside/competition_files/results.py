"""A competition's results, as a JSON document and as a table."""

from dataclasses import asdict
from typing import Any

from games.errors import InputError
from games.plurals import counted
from orchestrator.access import SYSTEM
from orchestrator.errors import NotFound
from orchestrator.reads.competitions import StageSummary, scope_of
from orchestrator.reads.from_file import slugs
from orchestrator.reads.progress import finished_matches
from orchestrator.reads.standings import Standing, goes_by_share, standings
from ringside.local.tables import table_lines
from workers.logs import printable

COUNTS = ("games", "wins", "draws", "losses", "faults")
COLUMNS = ("score", *COUNTS, "elo")
MELEE_COLUMNS = ("aps", "score", "games", "wins", "faults", "elo")
COLUMNS_WITH = {
    "aps": MELEE_COLUMNS,
    "mean_score": ("mean_score", "games", "faults"),
    "against": ("score", *COUNTS),
    "points": ("points", "buchholz", "wins", "draws", "losses", "faults"),
}
"""A figure that only some stages have -> the columns of their tables."""
SWISS_FIGURES = ("points", "buchholz", "sonneborn_berger", "byes")
HEADINGS = {"aps": "APS", "wins": "Won", "draws": "Drawn", "losses": "Lost"}
FORMATS = {"aps": ".2f", "score": ".1%", "elo": ".0f", "mean_score": ",.2f", "points": "g", "buchholz": "g"}


def results_of(slug: str, stage: int | None = None) -> dict[str, Any]:
    """The tables are those of the last stage that has begun, unless another is named."""
    try:
        scope = scope_of(SYSTEM, slug, stage)
    except NotFound:
        if slug in slugs(SYSTEM):
            raise InputError(f"{slug} has no stage {stage or 'yet'}.") from None
        raise no_competition(slug) from None
    table = standings(scope)
    by_share = goes_by_share(scope)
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
            | ({"aps": round(row.measures.aps, 2) if row.measures else None} if by_share else {})
            | _of_format(scope.stage, row)
            for row in table.rows
        ],
        "crosstable": {
            bot: {opponent: asdict(record) for opponent, record in records.items()}
            for bot, records in table.crosstable.items()
        },
    }


def no_competition(slug: str) -> InputError:
    known = slugs(SYSTEM)
    others = f"It has: {', '.join(known)}." if known else "It has none: is --data right?"
    return InputError(f"The data folder has no competition {slug!r}. {others}")


def _of_format(stage: StageSummary, row: Standing) -> dict[str, Any]:
    if stage.is_solo:
        return {"mean_score": row.mean_score}
    if stage.is_gauntlet:
        return {"against": {handle: record.score for handle, record in row.against.items()}}
    return {name: getattr(row.swiss, name) for name in SWISS_FIGURES} if row.swiss else {}


def print_table(results: dict[str, Any]) -> None:
    rows = results["standings"]
    shown = next((columns for key, columns in COLUMNS_WITH.items() if any(key in row for row in rows)), COLUMNS)
    headings = ["Rank", "Bot", *(HEADINGS.get(key, key.replace("_", " ").capitalize()) for key in shown)]
    lines = []
    for row in rows:
        cells = ("" if row[key] is None else format(row[key], FORMATS.get(key, ",")) for key in shown)
        lines.append([str(row["rank"] or "-"), row["bot"], *cells])
    played = counted(results["matches"], "match", "matches")
    if results["state"] != "finished":
        played += " so far"
    title = f"{results['name']}: {results['stage']} ({played})"
    print(printable("\n".join([title, "", *table_lines(headings, lines, words=["Bot"])])))
