"""A stage's tallies cut other ways than the standings cut them: by map, seat, opponent, version and place."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import ceil
from statistics import fmean

from django.db.models import F, Sum

from orchestrator import access
from orchestrator.competitions import fits
from orchestrator.models import Entry, Map
from orchestrator.models.tallies import SHARE_UNIT
from orchestrator.reads import groups
from orchestrator.reads.competitions import MapName, Player, Scope, StageSummary
from orchestrator.reads.games import MapPreview, map_preview
from orchestrator.reads.matches import Selection, finished
from orchestrator.reads.standings import Standing, Standings, Totals, goes_by_share, totals_by
from orchestrator.stats import melee
from orchestrator.stats.scores import Record, total

LENGTH_SAMPLE = 100
"""The spread of a map's match lengths is that of so many of its latest matches."""
SPANS = 10
"""A bot's places over time are summed into at most so many spans of rounds."""


@dataclass(frozen=True)
class MapResult:
    map: MapName
    seats: list[Totals]
    """By position."""
    has_sides: bool = False

    @property
    def first_seat(self) -> Totals:
        """Every match has one, so its games and turns are the map's."""
        return self.seats[0] if self.seats else Totals()

    @property
    def draws(self) -> int:
        games = self.first_seat.games
        if not (self.has_sides and games):
            return games - sum(seat.wins for seat in self.seats)
        # A side's win is in the tally of each of its seats. Those seats are the ones that are not its opponents.
        seated = sum(seat.games for seat in self.seats) / games
        parts = [1 / max(seated - seat.pairs / seat.games, 1) for seat in self.seats]
        if round(sum(parts)) <= 2:
            return self.first_seat.draws
        return games - round(sum(part * seat.wins for part, seat in zip(parts, self.seats, strict=True)))

    @property
    def faults(self) -> int:
        return sum(seat.faults for seat in self.seats)


@dataclass(frozen=True)
class MapDetail:
    map: MapName
    text: str
    preview: MapPreview | None
    lengths: list[int]
    since: str = ""
    """The earliest match that `lengths` covers, unless it covers all."""


@dataclass(frozen=True)
class Opponent:
    standing: Standing
    record: Record
    """Against all its versions."""
    share: float
    problem_index: float | None
    """Where the standings have measures."""


@dataclass(frozen=True)
class VersionResult:
    stage: StageSummary
    version: int | None
    entry_id: int
    totals: Totals


@dataclass(frozen=True)
class Span:
    first: int
    last: int
    places: Counter[int]
    """How many of the matches in these rounds it finished in each place."""


def maps(scope: Scope) -> list[MapResult]:
    """Those of a large ladder are as of its stored fit."""
    if scope.stage.is_ladder and scope.is_large:
        totals = {tuple(row[:2]): Totals(*row[2:]) for row in fits.stored(scope).fit.seats.tolist()}
    else:
        totals = totals_by(scope.sight.entry_tallies(scope.row), "map", "position")
    results = []
    for game_map in scope.maps:
        keys = [(game_map.key, seat) for seat in range(scope.stage.seats)]
        results.append(MapResult(game_map, [totals[key] for key in keys if key in totals], scope.stage.has_sides))
    return results


def map_detail(scope: Scope, game_map: MapName) -> MapDetail:
    is_withheld = scope.has_secret_maps and not scope.sight.sees_hidden
    text = "" if is_withheld else Map.objects.get(pk=game_map.key).text
    preview = None if is_withheld else map_preview(scope.game_address, text)
    matches, _ = finished(scope, Selection(map=game_map))
    latest = list(matches.order_by("-pk").values_list("public_id", "turns")[: LENGTH_SAMPLE + 1])
    lengths = [turns for _, turns in latest[:LENGTH_SAMPLE] if turns]
    since = latest[LENGTH_SAMPLE - 1][0] if len(latest) > LENGTH_SAMPLE else ""
    return MapDetail(game_map, text, preview, lengths, since)


def by_entry_and_map(
    scope: Scope, only: Player | None = None, among: Collection[int] | None = None
) -> dict[tuple[int, ...], Totals]:
    """(entry, map's key) -> its totals there. Of all entries, unless one is named, or `among` gives several."""
    return totals_by(scope.sight.entry_tallies(scope.row, [only.entry_id] if only else among), "entry", "map")


def aps_by_map(
    scope: Scope, only: Player | None = None, among: Collection[int] | None = None
) -> dict[tuple[int, int], float]:
    """Likewise, its APS there."""
    tallies = scope.sight.pair_tallies(scope.row, [only.entry_id] if only else among)
    rows = tallies.values_list("entry", "map", "opponent")
    shares = defaultdict(list)
    for entry, key, _, share, games in rows.annotate(Sum("share"), games=Sum(F("wins") + F("draws") + F("losses"))):
        if games:
            shares[entry, key].append(share / SHARE_UNIT / games)
    return {where: fmean(taken) for where, taken in shares.items()}


def pair_by_map(scope: Scope, bot: Sequence[Player], opponent: Sequence[Player]) -> list[tuple[MapName, Record, float]]:
    """The bot's record and mean share on each map where the two have met."""
    tallies = scope.sight.pair_tallies(scope.row, [player.entry_id for player in bot])
    tallies = tallies.filter(opponent__in=[player.entry_id for player in opponent])
    rows = tallies.values_list("map").annotate(Sum("wins"), Sum("draws"), Sum("losses"), Sum("share"))
    results = {
        key: (Record(wins, draws, losses), share / SHARE_UNIT / (wins + draws + losses))
        for key, wins, draws, losses, share in rows
        if wins + draws + losses
    }
    return [(game_map, *results[game_map.key]) for game_map in scope.maps if game_map.key in results]


def opponents(scope: Scope, table: Standings, bot: Player) -> list[Opponent]:
    """Those that it does worst against first."""
    ranking = groups.entries_of(groups.ranked(table.rows))
    rated = bot.entry_id in ranking and any(row.measures for row in table.rows[:1])
    compared = [bot.entry_id, *(melee.neighbours_of(ranking, bot.entry_id) if rated else ())]
    records, shares = groups.results_among(scope, table, compared, None, None)
    own = {other: record for (entry, other), record in records.items() if entry == bot.entry_id}
    met = defaultdict(list)
    for other, handle in Entry.objects.filter(pk__in=own).values_list("pk", "entrant__handle"):
        met[handle].append((own[other], shares[bot.entry_id, other]))
    index = melee.problem_index(shares, ranking, bot.entry_id) if rated else {}

    found = []
    for row in [*groups.of_bots(scope, table.rows, met), *table.references]:
        if results := met.get(row.player.handle):
            record = total(record for record, _ in results)
            share = sum(part.games * share for part, share in results) / record.games
            found.append(Opponent(row, record, share, index.get(row.player.entry_id)))
    if goes_by_share(scope):
        return sorted(found, key=lambda opponent: (opponent.problem_index or 0, opponent.record.score))
    return sorted(found, key=lambda opponent: opponent.record.score or 0)


def versions(scope: Scope, bot: Player) -> list[VersionResult]:
    """Each version that the bot has had in any stage of the competition, newest first."""
    results = []
    for row, stage in zip(scope.sight.competition.stages.all(), scope.competition.stages, strict=False):
        own = replace(scope, stage=stage, row=row).entry_handles([bot.handle])
        numbers = dict(Entry.objects.filter(pk__in=own).order_by("pk").values_list("pk", "version__number"))
        totals = totals_by(scope.sight.entry_tallies(row, numbers), "entry")
        results += [VersionResult(stage, number, pk, totals.get((pk,), Totals())) for pk, number in numbers.items()]
    return results[::-1]


def places(scope: Scope, on: MapName | None = None, among: Collection[int] | None = None) -> dict[int, Counter[int]]:
    """Entry -> how often it finished in each place. Where a match has several rounds, each of them counts."""
    tallies = scope.sight.place_tallies(scope.row, among)
    rows = (tallies.filter(map=on.key) if on else tallies).values_list("entry", "place").annotate(Sum("rounds"))
    found: dict[int, Counter[int]] = defaultdict(Counter)
    for entry, place, rounds in rows:
        if rounds:
            found[entry][place] = rounds
    return found


def places_over_time(scope: Scope, bot: Player) -> list[Span]:
    """Round by round, or in a long stage several rounds at a time."""
    tallies = scope.sight.round_tallies(scope.row, [bot.entry_id]).filter(games__gt=0)
    rows = list(tallies.values_list("round__number", "place", "games"))
    if not rows:
        return []
    first = min(rows)[0]
    last = max(rows)[0]
    width = ceil((last - first + 1) / SPANS)
    spans: dict[int, Counter[int]] = defaultdict(Counter)
    for number, place, games in rows:
        spans[number - (number - first) % width][place] += games
    return [Span(start, min(start + width - 1, last), spans[start]) for start in sorted(spans)]


def keeps(scope: Scope, bot: Player) -> bool:
    """Whether the viewer may read the bot's learning files."""
    if scope.has_secret_maps and not scope.sight.sees_hidden:
        return False
    return access.readable_bots(scope.sight.viewer).filter(public_id=bot.bot_id).exists()
