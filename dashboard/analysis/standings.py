"""The standings as a table, in short and in full."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from html import escape
from operator import attrgetter

from dashboard.analysis import columns
from dashboard.analysis.links import Links
from dashboard.analysis.pictures import trend
from dashboard.analysis.tables import MISSING, Column, Table
from dashboard.templatetags.ui import language_name
from orchestrator.reads import groups
from orchestrator.reads.competitions import MapName, Player, Scope
from orchestrator.reads.curves import History
from orchestrator.reads.standings import Standing, Standings, Totals, goes_by_share

ABOUT = ("author", "organisation", "country", "language")
MEASURES = {
    "APS": "Average percentage score: the mean share of a pair’s score, over all opponents",
    "PWIN": "The percentage of opponents against which it takes more than half of the score",
    "ANPP": "Its share against each opponent, scaled between the worst and the best that anyone takes from them",
    "Vote": "The percentage of opponents against which nobody does better",
}
SWISS = {
    "points": ("Points", "Points", "1 for a win or a bye, and ½ for a draw"),
    "buchholz": ("Buchholz", "Buch.", "Buchholz: the sum of its opponents’ points"),
    "sonneborn_berger": (
        "Sonneborn-Berger",
        "S–B",
        "Sonneborn–Berger: beaten opponents’ points, and half of drawn ones’",
    ),
    "byes": ("Byes", "Byes", "Rounds that it sat out, and games that an opponent forfeited"),
}

totals: Callable[[Standing], Totals] = attrgetter("totals")


def about(player: Player, name: str) -> str:
    return language_name(player.language) if name == "language" else getattr(player, name)


def identify(row: Standing) -> tuple[str, int]:
    return row.player.handle, row.player.hue


def _status() -> list[Column[Standing]]:
    """For the CSV: what the page shows beside a bot's name."""
    return [Column("Version", attrgetter("player.version"), None), Column("Status", attrgetter("player.status"), None)]


class StandingsTable:
    def __init__(
        self,
        scope: Scope,
        standings: Standings,
        history: History | None,
        on: MapName | None = None,
        curves_are_paged: bool = False,
    ) -> None:
        self.scope = scope
        self.standings = standings
        self.history = history
        self.on = on
        self.curves_are_paged = curves_are_paged
        self.links = Links(scope)
        self.by_share = goes_by_share(scope)
        # Among house bots alone, there is no need to say who cannot win.
        self.starred = scope.is_large or len({row.player.eligible for row in standings.rows}) > 1
        self.own_figures = self._of_format()

    def short(self, rows: Sequence[Standing]) -> Table[Standing]:
        if self.own_figures:
            middle = [*self.own_figures, columns.games(totals, self._matches)]
        elif self.scope.stage.is_free_for_all:
            middle = [
                *self._free_for_all(["APS", "PWIN"] if self.by_share else []),
                columns.games(totals, self._matches, "num wide-only"),
            ]
        else:
            middle = [*columns.score(totals, self._matches), *columns.results(totals, self._matches)]
        faults = columns.faults(totals, self._matches, classes="num wide-only")
        return self._table([self._name(False), *self._with_rating([*middle, faults]), *self._trend(), *_status()], rows)

    def projected(self, rows: Sequence[Standing]) -> Table[Standing]:
        if self.own_figures:
            figures = [self.own_figures[0], columns.games(totals, self._matches)]
        elif self.scope.stage.is_free_for_all:
            figures = self._free_for_all(["APS"] if self.by_share else [])
            figures[2:] = [replace(column, draw=None) for column in figures[2:]]
        else:
            wins, draws, losses = columns.results(totals, self._matches)
            results = [wins, draws, losses] if any(row.totals.draws for row in rows) else [wins, losses]
            figures = [columns.score(totals, self._matches)[0], *results]
        if self.scope.stage.is_ladder:
            figures = [*self._rating(), figures[0]]
        return self._table([self._name(False), *figures, *_status()], rows)

    def full(self, rows: Sequence[Standing]) -> Table[Standing]:
        score = columns.score(totals, self._matches)
        results = columns.results(totals, self._matches)
        if self.own_figures:
            score = self.own_figures
            results = [] if self.scope.stage.is_solo else results
        elif self.scope.stage.is_free_for_all:
            score = self._free_for_all(list(MEASURES))
            results = [replace(results[0], heading="Firsts")]
        faults = {"Crashes": "crash", "Timeouts": "timeout", "Illegals": "illegal", "Memory overruns": "memory"}
        counted = [columns.faults(totals, self._matches, title, kind) for title, kind in faults.items()]
        # The rarer faults take room on the page only once there are some.
        counted[2:] = [
            column if column.value and any(map(column.value, rows)) else replace(column, draw=None)
            for column in (replace(counted[2], heading="Illegal"), replace(counted[3], heading="Memory"))
        ]
        facts = [Column(name.capitalize(), attrgetter(f"player.{name}"), None) for name in ABOUT]
        figures = [
            *score,
            columns.games(totals, self._matches),
            *results,
            *counted,
            columns.length(self.scope.competition.game, totals, self._matches),
        ]
        return self._table([self._name(True), *self._with_rating(figures), *self._trend(), *facts, *_status()], rows)

    def in_order(self, rows: Sequence[Standing], sort: str) -> Sequence[Standing]:
        """As the full table would sort them."""
        empty = self.full([]).sorted(sort)
        if not empty.sort:
            return rows
        quick = groups.quickly_sorted(rows, sort)
        return replace(empty, rows=list(rows)).sorted(sort).rows if quick is None else quick

    def _of_format(self) -> list[Column[Standing]]:
        """What a solo, gauntlet or Swiss stage is ordered by."""
        if self.scope.stage.is_solo:
            return [columns.points("Mean score", attrgetter("mean_score"), self._matches, "num strong")]
        if self.scope.stage.is_gauntlet:
            score, _, *interval = columns.score(totals, self._matches)
            return [score, *interval, *(self._against(row.player) for row in self.standings.references)]
        if not self.scope.stage.is_swiss or self.on:
            return []
        figures = [
            Column(title, attrgetter(f"swiss.{name}"), "{:g}", self._matches, columns.abbreviation(short, meaning))
            for name, (title, short, meaning) in SWISS.items()
        ]
        return [
            replace(figures[0], classes="num strong"),
            figures[1],
            *(replace(one, classes="num wide-only") for one in figures[2:]),
        ]

    def _against(self, reference: Player) -> Column[Standing]:
        column: Column[Standing] = columns.percentage(
            f"Against {reference.name}",
            lambda row: row.against[reference.handle].score,
            lambda row: self.links.matches(bot=row.player, opponent=reference, map=self.on),
            "num wide-only",
        )
        return replace(
            column, heading=columns.abbreviation(f"v {reference.name}", f"Its score against {reference.name}")
        )

    def _with_rating(self, figures: list[Column[Standing]]) -> list[Column[Standing]]:
        """A ladder is ordered by rating, so there it comes first."""
        if self.scope.row.has_set_matches:
            return figures
        return self._rating() + figures if self.scope.stage.is_ladder else figures + self._rating()

    def _table(self, shown: Sequence[Column[Standing]], rows: Sequence[Standing]) -> Table[Standing]:
        note = self.standings.order
        if self.scope.is_large and self.scope.stage.is_ladder and self.scope.stage.state != "finished":
            note += " A ladder of this size is brought up to date every so often, not after each result."
        if self.starred and not (self.scope.is_large and all(row.player.eligible for row in rows)):
            note += " * Plays, but cannot win."
        shown = [columns.rank(attrgetter("rank")), *shown]
        return Table("standings", "Standings", shown, rows, note, "standings", identify)

    def _matches(self, row: Standing, **more: str) -> str:
        return self.links.matches(bot=row.player, map=self.on, **more)

    def _name(self, with_details: bool) -> Column[Standing]:
        def draw(row: Standing) -> str:
            player = row.player
            html = columns.chip(player, self.links.bot(player))
            if self.scope.stage.takes_new_versions and player.version:
                html += f' <small class="muted">v{player.version}</small>'
            if player.disqualified:
                html += ' <span class="badge bad">disqualified</span>'
            elif player.dropped_out:
                html += ' <span class="badge">retired</span>'
            elif self.starred and not player.eligible:
                html += " " + columns.abbreviation("*", "Plays, but cannot win")
            if with_details and (details := " · ".join(filter(None, (about(player, name) for name in ABOUT)))):
                html += f'<small class="about" title="{escape(details)}">{escape(details)}</small>'
            return html

        return Column("Bot", attrgetter("player.name"), draw, classes="name")

    def _free_for_all(self, names: Sequence[str]) -> list[Column[Standing]]:
        """A figure that means nothing in this game is in the CSV alone."""

        def measure(name: str) -> Column[Standing]:
            return Column(
                name,
                lambda row: getattr(row.measures, name.lower(), None),
                "{:.2f}",
                self._matches,
                columns.abbreviation(name, MEASURES[name]),
                "num strong" if name == "APS" and self.by_share else "num wide-only",
            )

        survival = columns.percentage("Survival", attrgetter("totals.survival"), self._matches)
        score = columns.percentage("Score", attrgetter("totals.score"), self._matches)
        survival = replace(survival, heading=columns.abbreviation("Survival", "The share of rounds finished first"))
        score = replace(
            score, heading=columns.abbreviation("Score", "The share of opponents that it finished ahead of")
        )
        if self.by_share:
            return [*map(measure, names), survival, score]
        meaning = "Its mean finishing place. Bots that tie share the mean of their places"
        heading = columns.abbreviation("Mean place", meaning)
        place = Column("Mean place", attrgetter("mean_place"), "{:.2f}", self._matches, heading)
        if not any(row.totals.rounds_played for row in self.standings.rows[:1]):
            survival = replace(survival, draw=None)
        unshown = [replace(measure(name), draw=None) for name in names]
        return [replace(score, classes="num strong"), place, survival, *unshown]

    def _rating(self) -> list[Column[Standing]]:
        def draw(row: Standing) -> str:
            if row.rating is None:
                return MISSING
            return f'{row.rating.elo:.0f}<small class="margin wide-only">±{row.rating.margin:.0f}</small>'

        classes = "num strong" if self.scope.stage.is_ladder else "num"
        return [
            Column("Rating", lambda row: row.rating.elo if row.rating else None, draw, self._matches, classes=classes),
            Column("Rating low", lambda row: row.rating.low if row.rating else None, None),
            Column("Rating high", lambda row: row.rating.high if row.rating else None, None),
        ]

    def _trend(self) -> list[Column[Standing]]:
        if (history := self.history) is None or self.scope.stage.is_solo:
            return []

        def curves(row: Standing) -> str:
            around = row.player.handle if self.curves_are_paged else None
            return self.links.to("curves", form="rolling", map=self.on, around=around) + f"#show={row.player.handle}"

        return [Column("Trend", None, lambda row: trend(history, row.player.handle), curves, classes="wide-only")]
