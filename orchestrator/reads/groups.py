"""Parts of a long table: searching it, sorting it, and finding one's own bot, without making all of its rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from django.db.models import Q, Value
from django.db.models.functions import Coalesce, Lower

from orchestrator import access
from orchestrator.competitions.ladder_rows import LadderRows
from orchestrator.competitions.pair_results import PairResults, pair_results
from orchestrator.competitions.standings import pairings_among
from orchestrator.models import Version
from orchestrator.reads.competitions import MapName, Player, Scope
from orchestrator.reads.standings import Pairing, Standing, Standings

MAX_SEARCH = 2000
ROWS_AT_ONCE = 200
FACTS = {
    "author": Coalesce("entrant__bot__team__name", "entrant__bot__owner__username", Value("")),
    "organisation": Coalesce("entrant__bot__owner__organisation", Value("")),
    "country": Coalesce("entrant__bot__owner__country", Value("")),
    "language": Coalesce("version__language", Value("")),
}
"""As `Player` has them."""


def matching(
    scope: Scope, rows: Sequence[Standing], search: str = "", facts: Mapping[str, str] | None = None
) -> Sequence[Standing]:
    """`search` is a country, a language, or part of a name, author or organisation. With commas, it lists whole names.

    `facts` must match exactly. Ranks stay as they are among all bots.
    """
    search = search.replace("\0", " ").strip()[:MAX_SEARCH]
    facts = facts or {}
    if not (search or facts):
        return rows
    if not isinstance(rows, LadderRows) or scope.archived_credits:
        fitting = (row for row in rows if all(getattr(row.player, name) == facts[name] for name in facts))
        return [row for row in fitting if _is_found(row.player, search.lower())]
    entries = scope.sight.entries(scope.row).filter(active=True).order_by()
    # Languages take the costliest join, so they are searched only for a word that is one.
    is_language = search and Version.objects.alias(folded=Lower("language")).filter(folded=search.lower()).exists()
    searched = [name for name in FACTS if search and (name != "language" or is_language)]
    entries = entries.alias(**{name: FACTS[name] for name in (*searched, *facts)})
    found = Q(**{name: value.replace("\0", " ") for name, value in facts.items()})
    if search:
        entries = entries.alias(name=Lower("entrant__bot__name"))
        listed = _listed(search)
        names = Q(entrant__handle__in=listed) | Q(name__in=[Lower(Value(name)) for name in listed])
        parts = Q(name__icontains=search) | Q(author__icontains=search) | Q(organisation__icontains=search)
        found &= names | parts | Q(country__iexact=search) | (Q(language__iexact=search) if is_language else Q())
    return rows.only(entries.filter(found).values_list("pk", flat=True))


def of_bots(scope: Scope, rows: Sequence[Standing], handles: Collection[str]) -> Sequence[Standing]:
    if isinstance(rows, LadderRows):
        return rows.only(scope.entry_handles(handles))
    return [row for row in rows if row.player.handle in handles]


def row_of(scope: Scope, rows: Sequence[Standing], bot: Player) -> Standing | None:
    """None for a version that has been replaced."""
    return next((row for row in of_bots(scope, rows, [bot.handle]) if row.player.entry_id == bot.entry_id), None)


def place_of(scope: Scope, rows: Sequence[Standing], handle: str) -> int | None:
    """From 0."""
    wanted = scope.entry_handles([handle])
    return next((place for place, entry in enumerate(entries_of(rows)) if entry in wanted), None)


def entries_of(rows: Sequence[Standing]) -> list[int]:
    return rows.entries.tolist() if isinstance(rows, LadderRows) else [row.player.entry_id for row in rows]


def ranked(rows: Sequence[Standing]) -> Sequence[Standing]:
    return rows.ranked() if isinstance(rows, LadderRows) else [row for row in rows if row.rank]


def quickly_sorted(rows: Sequence[Standing], sort: str) -> Sequence[Standing] | None:
    """By a column's key, with `-` for the other way round. None if the rows must be made and compared."""
    return rows.sorted_by(sort.removeprefix("-"), sort.startswith("-")) if isinstance(rows, LadderRows) else None


def own_handle(scope: Scope, rows: Sequence[Standing]) -> str:
    """That of the viewer's best bot among the rows, if there is one."""
    if scope.sight.viewer.user_id is None:
        return ""
    own = scope.sight.competition.entrants.filter(bot__in=access.own_bots(scope.sight.viewer))
    best = of_bots(scope, rows, set(own.values_list("handle", flat=True)))[:1]
    return best[0].player.handle if best else ""


def handle_named(scope: Scope, name: str) -> str | None:
    """That of a bot in this stage, whatever the case of its name."""
    named = scope.sight.competition.entrants.filter(bot__name__iexact=name.replace("\0", " "))
    return next(iter(scope.entry_handles(list(named.values_list("handle", flat=True))).values()), None)


def playing(scope: Scope, handles: Collection[str] | None = None) -> dict[int, str]:
    """Entry -> handle, for the current version of each bot or of these, in seeding order."""
    if handles is not None:
        return {player.entry_id: player.handle for player in scope.versions_of(handles) if player.active}
    return dict(scope.sight.entries(scope.row).filter(active=True).values_list("pk", "entrant__handle"))


def results_among(
    scope: Scope, table: Standings, entries: Collection[int], opponents: Collection[int] | None, on: MapName | None
) -> PairResults:
    """At least those of these entries against these opponents, or against all."""
    if isinstance(table.rows, LadderRows):
        return pair_results(scope, on, entries, opponents)
    return table.records, table.shares


def each_pairing(scope: Scope, table: Standings, rows: Sequence[Standing], on: MapName | None) -> Iterator[Pairing]:
    """`table.pairings(rows)`, a few rows at a time."""
    if not isinstance(table.rows, LadderRows):
        yield from table.pairings(rows)
        return
    rows = list(rows)
    opponents = set(entries_of(rows))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        batch = rows[start : start + ROWS_AT_ONCE]
        yield from pairings_among(batch, rows, results_among(scope, table, entries_of(batch), opponents, on))


def _listed(search: str) -> list[str]:
    return [name.strip() for name in search.split(",") if name.strip()]


def _is_found(player: Player, search: str) -> bool:
    return (
        any(name in (player.name.lower(), player.handle.lower()) for name in _listed(search))
        or any(search in text.lower() for text in (player.name, player.author, player.organisation))
        or search in (player.country.lower(), player.language.lower())
    )
