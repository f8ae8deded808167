"""A stage's table and crosstable, from its tallies: the cost grows with bots and maps, never with matches."""

import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from django.db import connection

from orchestrator.catalogue import known_game
from orchestrator.competitions import fits
from orchestrator.competitions.bracket_display import Bracket, bracket
from orchestrator.competitions.ladder_rows import LadderRows
from orchestrator.competitions.pair_results import PairResults, pair_results, when_needed
from orchestrator.competitions.scope import MapName, Player, Scope
from orchestrator.competitions.solo_scores import SOLO_ORDER, mean_scores
from orchestrator.competitions.swiss_results import free_points
from orchestrator.competitions.totals import Standing, Totals, totals_by
from orchestrator.infra import health
from orchestrator.models import Stage
from orchestrator.stats import melee, ranking, ratings
from orchestrator.stats.ratings import Rating
from orchestrator.stats.scores import Record
from orchestrator.stats.swiss import SWISS_ORDER, swiss_scores

LADDER_ORDER = "Ordered by rating. Bots with equal ratings share a rank."
GAUNTLET_ORDER = (
    "Ordered by score against the references, which are not ranked. Every bot plays the same set of matches. "
    "Bots with equal scores share a rank."
)
SHARE_ORDER = "Ordered by APS, then by score. Bots still level share a rank."
MAX_WAIT_SECONDS = 60

_fitting_here = threading.Lock()


@dataclass(frozen=True)
class Pairing:
    """One bot's results against another."""

    bot: Standing
    opponent: Standing
    record: Record
    share: float

    @property
    def is_upset(self) -> bool:
        """The bot is ranked below its opponent, and has beaten it more often than not."""
        return self.record.wins > self.record.losses and self.bot.is_below(self.opponent)


@dataclass(frozen=True)
class Standings:
    rows: Sequence[Standing]
    """Best first."""
    order: str
    """How they are ordered and how ties are broken, in words."""
    records: Mapping[tuple[int, int], Record]
    """(entry, opponent's entry) -> its record, for the pairs that have met."""
    shares: Mapping[tuple[int, int], float]
    """Likewise, its mean percentage of the pair's score."""
    ratings: Mapping[int, Rating]
    """By entry, replaced versions included."""
    bracket: Bracket | None
    references: Sequence[Standing] = ()
    """A gauntlet's. They have no rank, and are not among the rows."""
    is_current: bool = True
    """False if it rests on a stored fit, and results have come or changed since."""

    @property
    def winner(self) -> Player | None:
        """The best of the bots that may win, unless another is level with it."""
        if self.bracket:
            return self.bracket.winner
        if isinstance(self.rows, LadderRows) and not self.is_current:
            return None
        eligible = list(islice((row for row in self.rows if row.rank and row.player.eligible), 2))
        alone = eligible and all(row.rank != eligible[0].rank for row in eligible[1:])
        return eligible[0].player if alone else None

    @property
    def guest_ahead(self) -> Player | None:
        """The bot that is first, if it may not win."""
        return next((row.player for row in self.rows[:1] if row.rank and not row.player.eligible), None)

    def pairings(self, rows: Sequence[Standing]) -> list[Pairing]:
        """Each pair of these that has met, both ways round. In a gauntlet, each of these with each reference."""
        return pairings_among(rows, self.references or rows, (self.records, self.shares))

    @property
    def crosstable(self) -> dict[str, dict[str, Record]]:
        """Bot's name -> opponent's name -> record, both in rank order."""
        players = [row.player for row in self.rows]
        table = {}
        for one in players:
            others = [row.player for row in self.references] or [other for other in players if other is not one]
            table[one.name] = {
                other.name: self.records.get((one.entry_id, other.entry_id), Record()) for other in others
            }
        return table


def pairings_among(rows: Sequence[Standing], opponents: Sequence[Standing], results: PairResults) -> list[Pairing]:
    """In the order of the rows, and then of the opponents."""
    records, shares = results
    ours, theirs = ({row.player.entry_id: (place, row) for place, row in enumerate(side)} for side in (rows, opponents))
    met = [pair for pair in records if pair[0] in ours and pair[1] in theirs]
    met.sort(key=lambda pair: (ours[pair[0]][0], theirs[pair[1]][0]))
    return [Pairing(ours[pair[0]][1], theirs[pair[1]][1], records[pair], shares[pair]) for pair in met]


def goes_by_share(scope: Scope) -> bool:
    """Whether the figure to lead with is APS rather than the score."""
    return bool(has_measures(scope) and (game := known_game(scope.competition.game)) and game.ranked_by_share)


def has_measures(scope: Scope) -> bool:
    """Whether JSON and CSV give APS and its kin. Release 0.1.0 gave them for any game, before one could declare."""
    if not scope.stage.is_free_for_all or scope.stage.is_gauntlet:
        return False
    game = known_game(scope.competition.game)
    return game is None or game.scoring is None or game.ranked_by_share


def standings(scope: Scope, on: MapName | None = None) -> Standings:
    """Exact. If a large stage's stored fit is behind, this fits it first, which can take seconds."""
    bring_up_to_date(scope)
    table = latest_standings(scope, on)
    return replace(table, rows=list(table.rows))


def settled_standings(scope: Scope, on: MapName | None = None) -> Standings:
    """For downloads, the API and marks: the latest while a stage runs, and exact once it has finished."""
    if has_stored_fit(scope) and (scope.stage.state == Stage.State.FINISHED or not fits.exists(scope)):
        _wait_for_fit(scope)
    return latest_standings(scope, on)


def latest_standings(scope: Scope, on: MapName | None = None) -> Standings:
    """For pages. A large stage's ratings, and a large ladder's whole table, are as they were last stored."""
    if not has_stored_fit(scope):
        return _counted(scope, on, None)
    stored = fits.stored(scope, on)
    if not scope.stage.is_ladder:
        return replace(_counted(scope, on, stored.fit.ratings), is_current=stored.is_current)
    rows = LadderRows.of(scope, stored.fit, has_measures(scope))
    records, shares = when_needed(scope, on)
    return Standings(rows, LADDER_ORDER, records, shares, stored.fit.ratings, None, is_current=stored.is_current)


def has_stored_fit(scope: Scope) -> bool:
    return not scope.row.has_set_matches and scope.is_large


def bring_up_to_date(scope: Scope, but_for: int = 0) -> None:
    """Fit a large stage now, unless its stored fit is current or lacks only so many of the newest results."""
    if not has_stored_fit(scope) or fits.is_current(scope):
        return
    if not (but_for and fits.exists(scope) and fits.stored(scope).missing <= but_for):
        fits.refresh(scope)


def _wait_for_fit(scope: Scope) -> None:
    """It is the coordinator's job, and is done here only if there is none."""
    if connection.in_atomic_block:
        bring_up_to_date(scope)
        return
    give_up = time.monotonic() + MAX_WAIT_SECONDS
    is_running = scope.stage.state != Stage.State.FINISHED
    while not (fits.is_current(scope) or (is_running and fits.exists(scope))):
        if time.monotonic() > give_up or not health.coordinator_is_alive():
            with _fitting_here:
                bring_up_to_date(scope)
            return
        time.sleep(0.25)


def _counted(scope: Scope, on: MapName | None, rated: Mapping[int, Rating] | None) -> Standings:
    records, shares = pair_results(scope, on)
    tallies = scope.sight.entry_tallies(scope.row)
    if on:
        tallies = tallies.filter(map=on.key)
    totals = {entry: summed for (entry,), summed in totals_by(tallies, "entry").items()}
    if rated is None:
        # In a gauntlet, a rating would make one bot's figure depend on who else has entered.
        rated = {} if scope.row.has_set_matches else dict(ratings.fit(records))
    means = mean_scores(scope, on).overall if scope.stage.is_solo else {}
    swiss = swiss_scores(scope.players, records, free_points(scope)) if scope.stage.is_swiss and not on else {}
    measured = melee.measures(shares) if has_measures(scope) else {}

    references = [player for player in scope.players.values() if player.is_reference]
    shows_replaced = not (scope.stage.is_ladder or scope.row.has_set_matches)
    listed = [one for one in scope.players.values() if (one.active or shows_replaced) and not one.is_reference]
    # A first result can land between two queries.
    played = totals.keys() & (means if scope.stage.is_solo else {entry for entry, _ in records})
    played |= {entry for entry, score in swiss.items() if score.byes}
    ranked = [one.entry_id for one in listed if one.entry_id in played and not (one.disqualified or one.dropped_out)]
    tree = bracket(scope) if scope.stage.is_bracket and scope.stage.begun and not on else None
    if tree:
        order = tree.order
        ranks = dict(tree.places)
    elif scope.stage.is_ladder:
        order = LADDER_ORDER
        ranks = ranking.ranks(ranked, lambda entry: (round(rated[entry].elo, 3),))
    elif scope.stage.is_solo:
        order = SOLO_ORDER
        ranks = ranking.ranks(ranked, lambda entry: (means[entry],))
    elif scope.stage.is_gauntlet:
        order = GAUNTLET_ORDER
        ranks = ranking.ranks(ranked, lambda entry: (totals[entry].score or 0,))
    elif scope.stage.is_swiss and not on:
        order = SWISS_ORDER
        ranks = ranking.ranks(ranked, lambda entry: swiss[entry].merit)
    elif measured and goes_by_share(scope):
        order = SHARE_ORDER
        ranks = ranking.ranks(ranked, lambda entry: (round(measured[entry].aps, 6), totals[entry].score or 0))
    else:
        won = {entry: summed.wins for entry, summed in totals.items()}
        order = ranking.TIE_BREAK
        ranks = ranking.by_score(ranked, records, won)

    rest = sorted((player for player in listed if player.entry_id not in ranks), key=lambda one: one.disqualified)
    entries = [*ranks, *(player.entry_id for player in rest)]

    def standing(entry: int) -> Standing:
        summed = totals.get(entry, Totals())
        return Standing(
            rank=ranks.get(entry),
            player=scope.players[entry],
            totals=summed,
            rating=rated.get(entry) if summed.games else None,
            measures=measured.get(entry),
            mean_place=summed.mean_place if scope.stage.is_free_for_all else None,
            mean_score=means.get(entry),
            swiss=swiss.get(entry),
            against={one.handle: records.get((entry, one.entry_id), Record()) for one in references},
        )

    rows = [standing(entry) for entry in entries]
    return Standings(rows, order, records, shares, rated, tree, [standing(one.entry_id) for one in references])
