"""A stage's table and crosstable, from its tallies: the cost grows with bots and maps, never with matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from django.db.models import QuerySet, Sum

from orchestrator.catalogue import known_game
from orchestrator.competitions.bracket_display import Bracket, bracket
from orchestrator.competitions.scope import MapName, Player, Scope
from orchestrator.competitions.solo_scores import SOLO_ORDER, mean_scores
from orchestrator.competitions.swiss_results import free_points
from orchestrator.models import EntryTally
from orchestrator.models.tallies import SHARE_UNIT
from orchestrator.stats import melee, ranking, ratings
from orchestrator.stats.melee import Measures
from orchestrator.stats.ratings import Rating
from orchestrator.stats.scores import Record, wilson
from orchestrator.stats.swiss import SWISS_ORDER, SwissScore, swiss_scores

LADDER_ORDER = "Ordered by rating. Bots with equal ratings share a rank."
GAUNTLET_ORDER = (
    "Ordered by score against the references, which are not ranked. Every bot has the same maps, seats and seeds. "
    "Bots with equal scores share a rank."
)
SHARE_ORDER = "Ordered by APS, then by score. Bots still level share a rank."


@dataclass(frozen=True)
class Totals:
    """Sums of `EntryTally`. A win is first place, and a draw first place shared with an opponent."""

    games: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    points: int = 0
    pairs: int = 0
    crashes: int = 0
    timeouts: int = 0
    illegals: int = 0
    memory_overruns: int = 0
    turns: int = 0
    mean_turn_us: int = 0
    longest_turn_us: int = 0
    rounds_first: int = 0
    rounds_played: int = 0

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*map(sum, zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def score(self) -> float | None:
        """From 0 to 1. With more than two seats, each opponent finished ahead of counts as a win."""
        return self.points / (2 * self.pairs) if self.pairs else None

    @property
    def interval(self) -> tuple[float, float] | None:
        # The pair results of one match are not independent, so it counts as one trial however many seats it has.
        return None if self.score is None else wilson(self.score, self.games)

    @property
    def mean_place(self) -> float | None:
        """In a free-for-all. Two bots that tie for first place both count 1½."""
        return 1 + (self.pairs - self.points / 2) / self.games if self.games else None

    @property
    def faults(self) -> int:
        return self.crashes + self.timeouts + self.illegals + self.memory_overruns

    @property
    def mean_turns(self) -> float | None:
        return self.turns / self.games if self.turns else None

    @property
    def mean_turn_ms(self) -> float | None:
        return self.mean_turn_us / self.games / 1000 if self.mean_turn_us else None

    @property
    def longest_turn_ms(self) -> float | None:
        """A typical match's longest turn."""
        return self.longest_turn_us / self.games / 1000 if self.longest_turn_us else None

    @property
    def survival(self) -> float | None:
        """The share of rounds finished first. In a game without rounds, each match is one."""
        if self.rounds_played:
            return self.rounds_first / self.rounds_played
        return self.wins / self.games if self.games else None


@dataclass(frozen=True)
class Standing:
    rank: int | None
    """None for a bot that is disqualified, has dropped out or has no game yet."""
    player: Player
    totals: Totals
    rating: Rating | None
    measures: Measures | None
    """In a free-for-all whose scores may be points to share out."""
    mean_place: float | None = None
    """In any free-for-all."""
    mean_score: float | None = None
    """In a solo stage: the mean of the game's own scores."""
    swiss: SwissScore | None = None
    against: Mapping[str, Record] = field(default_factory=dict)
    """In a gauntlet: each reference's handle -> this bot's record against it, which may be empty."""

    def is_below(self, other: "Standing") -> bool:
        return bool(self.rank and other.rank and self.rank > other.rank)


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
    rows: list[Standing]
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

    @property
    def winner(self) -> Player | None:
        """The best of the bots that may win, unless another is level with it."""
        if self.bracket:
            return self.bracket.winner
        eligible = [row for row in self.rows if row.rank and row.player.eligible]
        alone = eligible and all(row.rank != eligible[0].rank for row in eligible[1:])
        return eligible[0].player if alone else None

    @property
    def guest_ahead(self) -> Player | None:
        """The bot that is first, if it may not win."""
        return next((row.player for row in self.rows[:1] if row.rank and not row.player.eligible), None)

    def pairings(self, rows: Sequence[Standing]) -> list[Pairing]:
        """Each pair of these that has met, both ways round. In a gauntlet, each of these with each reference."""
        return [
            Pairing(bot, opponent, self.records[pair], self.shares[pair])
            for bot in rows
            for opponent in self.references or rows
            if (pair := (bot.player.entry_id, opponent.player.entry_id)) in self.records
        ]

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
    pairs = scope.sight.pair_tallies(scope.row)
    tallies = scope.sight.entry_tallies(scope.row)
    if on:
        pairs = pairs.filter(map=on.key)
        tallies = tallies.filter(map=on.key)
    records = {}
    shares = {}
    sums = pairs.values_list("entry", "opponent").annotate(Sum("wins"), Sum("draws"), Sum("losses"), Sum("share"))
    for entry, opponent, wins, draws, losses, share in sums:
        if games := wins + draws + losses:
            records[entry, opponent] = Record(wins, draws, losses)
            shares[entry, opponent] = share / SHARE_UNIT / games
    totals = {entry: summed for (entry,), summed in totals_by(tallies, "entry").items()}
    # In a gauntlet, a rating would make one bot's figure depend on who else has entered.
    rated = {} if scope.row.has_set_matches else ratings.fit(records)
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
            rating=rated.get(entry),
            measures=measured.get(entry),
            mean_place=summed.mean_place if scope.stage.is_free_for_all else None,
            mean_score=means.get(entry),
            swiss=swiss.get(entry),
            against={one.handle: records.get((entry, one.entry_id), Record()) for one in references},
        )

    rows = [standing(entry) for entry in entries]
    return Standings(rows, order, records, shares, rated, tree, [standing(one.entry_id) for one in references])


def totals_by(tallies: QuerySet[EntryTally], *keys: str) -> dict[tuple[int, ...], Totals]:
    rows = tallies.values_list(*keys).annotate(*(Sum(column.name) for column in fields(Totals)))
    return {row[: len(keys)]: Totals(*row[len(keys) :]) for row in rows if row[len(keys)]}
