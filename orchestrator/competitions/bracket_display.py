"""A bracket as far as the viewer may know it: drawn from released games only."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from orchestrator.competitions import bracket_results
from orchestrator.competitions.scope import Player, Scope
from orchestrator.formats.bracket import SERIES_RULE, Series, Source, places
from orchestrator.models import Match, Stage

ORDER = "Ordered by how far each bot got. Bots that went out in the same round share a rank."
MAX_SPOTLIGHT_SERIES = 2
SECTIONS = {"winners": "Winners’ bracket", "losers": "Losers’ bracket", "final": "Grand final"}


@dataclass(frozen=True)
class Corner:
    player: Player | None
    seed: int | None
    awaited: str
    """Without a player: "Bye", or where one will come from."""
    wins: int
    won: bool
    lost: bool


@dataclass(frozen=True)
class GameLink:
    id: str
    state: str
    winner: Player | None


@dataclass(frozen=True)
class Tie:
    """One series."""

    key: str
    number: int | None
    """Counts the series that are played, for "Winner of #3"."""
    corners: list[Corner]
    games: list[GameLink]
    decided_by: str
    """`games`, `sudden death`, `seeding`, `walkover`, `bye`, or empty."""

    @property
    def is_playing(self) -> bool:
        return any(game.state in Match.OPEN for game in self.games)

    @property
    def is_due(self) -> bool:
        """Both bots are known, and neither has won yet."""
        return not self.decided_by and all(corner.player for corner in self.corners)


@dataclass(frozen=True)
class Column:
    title: str
    ties: list[Tie]
    merges: bool
    """Its winners meet one another next, rather than bots from the other bracket."""


@dataclass(frozen=True)
class Section:
    title: str
    columns: list[Column]

    @property
    def current(self) -> int:
        """The place of the first column that is not wholly decided, or else of the last."""
        for place, column in enumerate(self.columns):
            if not all(tie.decided_by for tie in column.ties):
                return place
        return len(self.columns) - 1


@dataclass(frozen=True)
class Bracket:
    sections: list[Section]
    places: Mapping[int, int]
    """Entry -> rank, best first, without the disqualified."""
    winner: Player | None
    """Once the final is decided: the best-placed bot that may win, and of two the better seed."""
    best_of: int
    rule: str = SERIES_RULE
    order: str = ORDER

    @property
    def spotlight(self) -> list[tuple[str, Tie]]:
        """Once few are left, the series to follow, each with its round's title. At the end, the last one played."""
        ties = [(column.title, tie) for section in self.sections for column in section.columns for tie in column.ties]
        due = [(title, tie) for title, tie in ties if tie.is_due]
        shown = due or [(title, tie) for title, tie in ties if tie.games][-1:]
        return shown if len(shown) <= MAX_SPOTLIGHT_SERIES else []

    def near_play(self, most: int) -> "Bracket":
        """With at most so many columns of each section, leaving out first those that are over."""

        def cut(section: Section) -> Section:
            start = max(min(section.current, len(section.columns) - most), 0)
            return replace(section, columns=section.columns[start : start + most])

        return replace(self, sections=list(map(cut, self.sections)))


def bracket(scope: Scope) -> Bracket:
    stage = scope.row
    players = scope.players
    if len(players) < 2:
        return Bracket([], {}, None, stage.best_of)
    seeds = list(players)
    games = bracket_results.games_of(scope.sight.matches(stage))
    drawn = bracket_results.draw(stage, seeds, games, _absent(scope))
    played = sorted((series for series in drawn if not any(series.byes)), key=lambda series: series.wave)
    numbers = {series.slot.key: number for number, series in enumerate(played, start=1)}
    by_key = {series.slot.key: series for series in drawn}

    def awaited(source: Source) -> str:
        earlier = by_key[source.series]
        if any(earlier.byes):
            return awaited(earlier.slot.sources[earlier.byes.index(False)])
        return f"{'Winner' if source.winner else 'Loser'} of #{numbers[source.series]}"

    def placeholder(source: Source, bye: bool) -> str:
        return "Bye" if bye else awaited(source)

    def tie(series: Series) -> Tie:
        corners = [
            Corner(
                player=players[entry] if entry else None,
                seed=seeds.index(entry) + 1 if entry else None,
                awaited="" if entry else placeholder(source, bye),
                wins=series.games.count(entry) if entry else 0,
                won=bool(entry) and entry == series.winner,
                lost=bool(entry) and entry == series.loser,
            )
            for entry, bye, source in zip(series.players, series.byes, series.slot.sources, strict=True)
        ]
        links = [
            GameLink(game.id, game.state, players[game.winner] if game.winner else None)
            for game in bracket_results.games_in(series, games)
        ]
        return Tie(series.slot.key, numbers.get(series.slot.key), corners, links, series.decided_by)

    def columns(half: list[Series]) -> list[Column]:
        rounds = [list(column) for _, column in groupby(half, lambda series: series.slot.title)]
        return [
            Column(column[0].slot.title, list(map(tie, column)), merges=0 < len(following) < len(column))
            for column, following in zip(rounds, [*rounds[1:], []], strict=True)
        ]

    double = stage.format == Stage.Format.DOUBLE_ELIMINATION
    sections = [
        Section(SECTIONS[side] if double else "", columns(list(half)))
        for side, half in groupby(drawn, lambda series: series.slot.side)
    ]
    placed = places(drawn, [entry for entry in seeds if not players[entry].disqualified])
    eligible = (players[entry] for entry in placed if players[entry].eligible)
    return Bracket(sections, placed, next(eligible, None) if drawn[-1].winner else None, stage.best_of)


def _absent(scope: Scope) -> set[int]:
    """A bot that retires during an embargo may have played its hidden games first, so it forfeits none in advance."""
    retired = scope.sight.entries(scope.row).exclude(entrant__in=scope.sight.competition.entrants.not_retired())
    if scope.stage.hidden and not scope.sight.sees_hidden and scope.stage.state != Stage.State.FINISHED:
        latest = scope.sight.matches(scope.row).order_by("pk").last()
        retired = retired.filter(entrant__bot__retired_at__lt=latest.created_at) if latest else retired.none()
    return {*retired.values_list("pk", flat=True), *(key for key, one in scope.players.items() if one.disqualified)}
