"""What a stage's analysis pages show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Annotated, Any, Literal

from ninja import Router
from pydantic import AliasPath, Field

from dashboard.api.competitions import Competition, Progress
from dashboard.api.matches import MatchLine
from dashboard.api.shapes import MAX_NUMBER, Handle, MapName, Round, Shape, StageNumber, query
from dashboard.api.streaming import answer, array, mapping, shaped
from dashboard.middleware import Request
from orchestrator.access import Viewer
from orchestrator.reads import breakdowns, competitions, curves, feed, groups, matches, students
from orchestrator.reads.aps_curves import ApsHistory, aps_history
from orchestrator.reads.competitions import Scope, scope_of
from orchestrator.reads.curves import History
from orchestrator.reads.progress import progress
from orchestrator.reads.standings import Standing as Row
from orchestrator.reads.standings import Standings as Table
from orchestrator.reads.standings import Totals as Sums
from orchestrator.reads.standings import latest_standings, mean_scores, settled_standings
from orchestrator.stats.curves import Form

router = Router(tags=["Analysis"])

SHOWN_LIVE = 10
BOTS_AT_ONCE = 500

Search = Annotated[
    str,
    query(
        "Only the bots with this in their name, author or organisation, or of this country or language. "
        "Or several whole names, with commas.",
        max_length=groups.MAX_SEARCH,
    ),
]
Most = Annotated[int | None, query("At most so many bots, in rank order. By default, all.", ge=1, le=500)]
Offset = Annotated[int, query("So many of the best are left out.", ge=0, le=MAX_NUMBER)]


def of(*path: str) -> Any:
    return Field(validation_alias=AliasPath(*path))


class Player(Shape):
    handle: str
    """Names it in this competition's addresses and filters."""
    bot_id: str
    name: str
    version: int | None
    language: str
    author: str
    organisation: str
    country: str
    eligible: bool
    disqualified: bool
    dropped_out: bool
    """It was retired before its round robin ended, and so has no rank."""


class Record(Shape):
    games: int
    wins: int
    draws: int
    losses: int
    score: float | None
    """From 0 to 1."""
    interval: tuple[float, float] | None
    """95%, of the score."""


class Totals(Record):
    faults: int
    crashes: int
    timeouts: int
    illegals: int
    memory_overruns: int
    mean_turns: float | None
    mean_turn_ms: float | None
    longest_turn_ms: float | None
    survival: float | None


class Rating(Shape):
    elo: float
    margin: float
    """Half the width of its 95% interval."""


class Melee(Shape):
    aps: float
    pwin: float
    anpp: float
    vote: float


class SwissScore(Shape):
    points: float
    buchholz: float
    sonneborn_berger: float
    byes: int
    """With the games that an opponent forfeited."""


class Standing(Shape):
    rank: int | None
    bot: Player = of("player")
    totals: Totals
    rating: Rating | None
    melee: Melee | None = of("measures")
    mean_place: float | None
    """In a free-for-all. Bots that tie share the mean of their places."""
    mean_score: float | None
    """In a solo stage."""
    swiss: SwissScore | None
    against: dict[str, Record]
    """In a gauntlet: its record against each reference, by handle."""


class Standings(Shape):
    order: str
    """How the rows are ordered and ties are broken."""
    rows: list[Standing]
    references: list[Standing]
    """A gauntlet's. They have no rank."""
    total: int
    """How many rows there are, before `offset` and `limit`."""
    is_current: bool
    """False while a large stage's ratings, and a large ladder's whole table, are behind its latest results."""


class Pairing(Shape):
    bot: str = of("bot", "player", "handle")
    opponent: str = of("opponent", "player", "handle")
    record: Record
    share: float
    """Its mean percentage of the pair's score."""
    is_upset: bool


class Curves(Shape):
    rounds: list[int]
    """The last round that each point stands for."""
    curves: dict[str, list[float | None]]
    """By handle."""


class ScoreCurves(Curves):
    first_round: int
    """The first that is covered. A long range is widened to whole blocks of rounds, or for APS cut short."""


class MapResult(Shape):
    id: str = of("map", "id")
    name: str = of("map", "name")
    seats: list[Totals]
    """The results from each seat, which show its advantage."""


class Opponent(Shape):
    handle: str = of("standing", "player", "handle")
    record: Record
    share: float
    problem_index: float | None


class VersionResult(Shape):
    stage: int = of("stage", "number")
    version: int | None
    totals: Totals


class Entrant(Shape):
    standing: Standing | None
    opponents: list[Opponent]
    """Those that it does worst against first."""
    maps: dict[str, Totals]
    versions: list[VersionResult]
    places: dict[str, int]
    """How often it finished in each place."""


class LiveState(Shape):
    competition: Competition
    stage: int
    progress: Progress
    standings: Standings
    running: list[MatchLine]
    recent: list[MatchLine]
    feed_cursor: str
    """Where the results feed now ends. If yours differs, there is more to read."""


@router.get("/competitions/{slug:slug}/snapshot", response=LiveState, summary="The front page, as the socket sends it")
def get_snapshot(request: Request, slug: str, stage: StageNumber = None, limit: Most = None) -> Any:
    scope, parts = _live_parts(request.viewer, slug, stage, limit, settled=True)
    table = parts["standings"]
    parts["standings"] = mapping((table | {"rows": array(table["rows"])}).items())
    return answer(scope, mapping(parts.items()))


@router.get("/competitions/{slug:slug}/standings", response=Standings, summary="The standings")
def get_standings(
    request: Request,
    slug: str,
    stage: StageNumber = None,
    map: MapName = "",
    section: Annotated[str, query("For organisers: only this section of the roster.", max_length=200)] = "",
    search: Search = "",
    offset: Offset = 0,
    limit: Most = None,
) -> Any:
    scope = scope_of(request.viewer, slug, stage)
    table = _table(scope, map)
    rows = groups.matching(scope, table.rows, search)
    if section:
        rows = students.in_section(scope, rows, section)
    parts = _standings(table, _page(rows, offset, limit), len(rows))
    return answer(scope, mapping((parts | {"rows": array(parts["rows"])}).items()))


@router.get("/competitions/{slug:slug}/crosstable", response=list[Pairing], summary="Each pair that has met")
def get_crosstable(
    request: Request,
    slug: str,
    stage: StageNumber = None,
    map: MapName = "",
    search: Search = "",
    offset: Offset = 0,
    limit: Most = None,
) -> Any:
    """Both ways round, in rank order. `search`, `offset` and `limit` choose a group, which both bots are in."""
    scope = scope_of(request.viewer, slug, stage)
    table = _table(scope, map)
    rows = _page(groups.matching(scope, table.rows, search), offset, limit)
    pairings = groups.each_pairing(scope, table, rows, scope.map(map) if map else None)
    return answer(scope, array(shaped(Pairing, pairing) for pairing in pairings))


@router.get("/competitions/{slug:slug}/curves", response=ScoreCurves, summary="Learning curves")
def get_curves(
    request: Request,
    slug: str,
    stage: StageNumber = None,
    form: Form = Form.CUMULATIVE,
    window: Annotated[
        int | None, query("Of a rolling curve. By default, a cycle of the maps.", ge=1, le=MAX_NUMBER)
    ] = None,
    bot: Handle = "",
    opponent: Handle = "",
    map: MapName = "",
    first_round: Round = None,
    last_round: Round = None,
    measure: Literal["score", "aps"] = "score",
    search: Search = "",
    offset: Offset = 0,
    limit: Most = None,
) -> Any:
    """Scores from 0 to 1. In a long stage, each point stands for several rounds."""
    scope = scope_of(request.viewer, slug, stage)
    ours, theirs = (scope.entries(handle) if handle else () for handle in (bot, opponent))
    on = scope.map(map) if map else None
    among = _group(scope, search, offset, limit)
    drawn: History | ApsHistory
    if measure == "aps":
        drawn = aps_history(scope, on, of=ours, against=theirs, first=first_round, last=last_round, among=among)
        handles = sorted(drawn.shares)
    else:
        drawn = curves.history(scope, on, of=ours, against=theirs, first=first_round, last=last_round, among=among)
        handles = sorted(drawn.games)
    lines = mapping((handle, drawn.curve(handle, form, window)) for handle in handles)
    return answer(scope, mapping({"rounds": drawn.rounds, "curves": lines, "first_round": drawn.first}.items()))


@router.get("/competitions/{slug:slug}/ratings", response=Curves, summary="A ladder's ratings, round by round")
def get_ratings(
    request: Request, slug: str, stage: StageNumber = None, search: Search = "", offset: Offset = 0, limit: Most = None
) -> Any:
    scope = scope_of(request.viewer, slug, stage)
    history = curves.rating_history(scope, _group(scope, search, offset, limit))
    return answer(scope, mapping([("rounds", history.rounds), ("curves", mapping(sorted(history.ratings.items())))]))


@router.get("/competitions/{slug:slug}/map-results", response=list[MapResult], summary="A stage's maps")
def list_map_results(request: Request, slug: str, stage: StageNumber = None) -> Any:
    return breakdowns.maps(scope_of(request.viewer, slug, stage))


@router.get(
    "/competitions/{slug:slug}/bots-by-map", response=dict[str, dict[str, Record]], summary="Each bot on each map"
)
def get_bots_by_map(
    request: Request, slug: str, stage: StageNumber = None, search: Search = "", offset: Offset = 0, limit: Most = None
) -> Any:
    """Handle -> map's name -> record."""
    scope = scope_of(request.viewer, slug, stage)
    playing = groups.playing(scope, _group(scope, search, offset, limit))
    return answer(scope, mapping(_records_by_map(scope, playing)))


@router.get(
    "/competitions/{slug:slug}/scores-by-map", response=dict[str, dict[str, float]], summary="A solo stage's scores"
)
def get_scores_by_map(request: Request, slug: str, stage: StageNumber = None) -> Any:
    """Handle -> map's name -> mean score, of each bot's current version. Empty in any other format."""
    scope = scope_of(request.viewer, slug, stage)
    if not scope.stage.is_solo:
        return {}
    means = mean_scores(scope).by_map
    return {
        player.handle: {each.name: means[entry, each.key] for each in scope.maps if (entry, each.key) in means}
        for entry, player in scope.players.items()
        if player.active
    }


@router.get("/competitions/{slug:slug}/bots/{handle}", response=Entrant, summary="One bot's results")
def get_entrant(request: Request, slug: str, handle: str, stage: StageNumber = None) -> Any:
    viewer = request.viewer
    scope = scope_of(viewer, slug, stage) if stage else competitions.latest_scope_with(viewer, slug, handle)
    bot = scope.player(handle)
    table = settled_standings(scope)
    places = breakdowns.places(scope, among=[bot.entry_id]).get(bot.entry_id, Counter())
    return {
        "standing": groups.row_of(scope, table.rows, bot),
        "opponents": breakdowns.opponents(scope, table, bot),
        "maps": _by_map(scope, breakdowns.by_entry_and_map(scope, bot), bot.entry_id),
        "versions": breakdowns.versions(scope, bot),
        "places": {str(place): times for place, times in sorted(places.items())},
    }


def live_state(viewer: Viewer, slug: str, stage: int | None, limit: int | None = None) -> dict[str, Any]:
    """A `LiveState`, for the socket, which is told of the next fit and so waits for none."""
    _, parts = _live_parts(viewer, slug, stage, limit, settled=False)
    parts["standings"]["rows"] = list(parts["standings"]["rows"])
    return parts


def _live_parts(
    viewer: Viewer, slug: str, stage: int | None, limit: int | None, settled: bool
) -> tuple[Scope, dict[str, Any]]:
    # Read first: a cursor older than the tables only makes a client look once more.
    position = feed.latest_position(viewer, slug)
    scope = scope_of(viewer, slug, stage)
    table = settled_standings(scope) if settled else latest_standings(scope)
    return scope, {
        "competition": shaped(Competition, scope.competition),
        "stage": scope.stage.number,
        "progress": shaped(Progress, progress(scope)),
        "standings": _standings(table, _page(table.rows, 0, limit), len(table.rows)),
        "running": [shaped(MatchLine, match) for match in matches.running(scope, SHOWN_LIVE)],
        "recent": [shaped(MatchLine, match) for match in matches.recent(scope, SHOWN_LIVE)],
        "feed_cursor": str(position),
    }


def _standings(table: Table, rows: Iterable[Row], total: int) -> dict[str, Any]:
    """A `Standings` whose rows are made as they are read."""
    return {
        "order": table.order,
        "rows": (shaped(Standing, row) for row in rows),
        "references": [shaped(Standing, row) for row in table.references],
        "total": total,
        "is_current": table.is_current,
    }


def _table(scope: Scope, map_name: str) -> Table:
    return settled_standings(scope, scope.map(map_name) if map_name else None)


def _page(rows: Sequence[Row], offset: int, limit: int | None) -> Sequence[Row]:
    return rows[offset : offset + limit if limit else None] if offset or limit else rows


def _group(scope: Scope, search: str, offset: int, limit: int | None) -> list[str] | None:
    """The handles of the chosen bots, or None if no choice was made."""
    if not (search or offset or limit):
        return None
    rows = groups.matching(scope, settled_standings(scope).rows, search)
    return [row.player.handle for row in _page(rows, offset, limit)]


def _records_by_map(scope: Scope, playing: dict[int, str]) -> Iterator[tuple[str, object]]:
    entries = iter(playing)
    while batch := list(islice(entries, BOTS_AT_ONCE)):
        totals = breakdowns.by_entry_and_map(scope, among=batch)
        for entry in batch:
            yield playing[entry], {name: shaped(Record, sums) for name, sums in _by_map(scope, totals, entry).items()}


def _by_map(scope: Scope, totals: dict[tuple[int, ...], Sums], entry: int) -> dict[str, Sums]:
    return {game_map.name: totals[key] for game_map in scope.maps if (key := (entry, game_map.key)) in totals}
