"""Keeps the tallies equal to the sums over done matches, at a cost that does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from django.db import connection, transaction
from django.db.models import Count, Model, Prefetch, Q, Sum

from games.interface import Fault
from games.matches.sides import are_partners
from orchestrator.infra.locks import lock_competition
from orchestrator.models import (
    BlockTally,
    EntryTally,
    Match,
    PairTally,
    PlaceTally,
    Round,
    RoundTally,
    Seat,
    Stage,
)
from orchestrator.models.tallies import BLOCK, SHARE_UNIT

Key = tuple[int | None, ...]


@dataclass(frozen=True)
class Table:
    model: type[Model]
    key: tuple[str, ...]
    sums: tuple[str, ...]


PAIRS = Table(PairTally, ("entry_id", "opponent_id", "map_id", "released"), ("wins", "draws", "losses", "share"))
ROUNDS = Table(RoundTally, ("entry_id", "round_id", "map_id", "place"), ("games", "points", "pairs"))
PLACES = Table(PlaceTally, ("entry_id", "map_id", "place", "released"), ("rounds",))
BLOCKS = Table(BlockTally, ("entry_id", "opponent_id", "block", "released"), ("points", "pairs"))
ENTRIES = Table(
    EntryTally,
    ("entry_id", "map_id", "position", "released"),
    (
        *("games", "points", "pairs", "wins", "draws", "losses"),
        *("crashes", "timeouts", "illegals", "memory_overruns"),
        *("turns", "mean_turn_us", "longest_turn_us", "rounds_first", "rounds_played"),
    ),
)
COUNTED_FAULTS = (Fault.CRASH, Fault.TIMEOUT, Fault.ILLEGAL, Fault.MEMORY)


class Changes:
    """Additions to and subtractions from one stage's tallies, gathered so that each row is written once."""

    def __init__(self, stage_id: int) -> None:
        self.stage_id = stage_id
        self._rows: dict[Table, dict[Key, list[int]]] = defaultdict(dict)

    def count(self, match: Match, seats: Sequence[Seat], released: bool, sign: int = 1) -> None:
        """Add a result, or with a `sign` of -1 take it back."""
        block = (match.round.number - 1) // BLOCK if match.round else 0
        for seat in seats:
            rank = seat.rank or 0
            others = [other for other in seats if other is not seat and not are_partners(seat.side, other.side)]
            beaten = 0
            tied = 0
            for other in others:
                won = rank < (other.rank or 0)
                drew = rank == other.rank
                if won:
                    beaten += 1
                elif drew:
                    tied += 1
                points = points_against(rank, other.rank or 0)
                key = (seat.entry_id, other.entry_id, match.map_id, released)
                share = round(100 * SHARE_UNIT * share_of(seat.score, other.score))
                self._add(PAIRS, key, sign, (won, drew, not (won or drew), share))
                self._add(BLOCKS, (seat.entry_id, other.entry_id, block, released), sign, (points, 1))
            for place in seat.places or ([rank] if len(seats) > 2 and seat.side is None else []):
                self._add(PLACES, (seat.entry_id, match.map_id, place, released), sign, (1,))
            first = beaten + tied == len(others)
            score = (1, 2 * beaten + tied, len(others))
            self._add(ROUNDS, (seat.entry_id, match.round_id, match.map_id, rank), sign, score)
            self._add(BLOCKS, (seat.entry_id, seat.entry_id, block, released), sign, score[1:])
            self._add(
                ENTRIES,
                (seat.entry_id, match.map_id, seat.position, released),
                sign,
                (
                    *score,
                    *(first and not tied, first and tied > 0, not first),
                    *(seat.fault == fault for fault in COUNTED_FAULTS),
                    *(match.turns or 0, round(seat.mean_ms * 1000), round(seat.max_ms * 1000)),
                    *(seat.rounds_first, seat.rounds_played),
                ),
            )

    def save(self) -> None:
        """Call with the competition locked, in the transaction that changes the matches."""
        with connection.cursor() as cursor:
            for table, rows in self._rows.items():
                changed = [(self.stage_id, *key, *sums) for key, sums in rows.items() if any(sums)]
                cursor.executemany(_upsert(table), changed)
        self._rows.clear()

    def _add(self, table: Table, key: Key, sign: int, amounts: Sequence[int]) -> None:
        sums = self._rows[table].setdefault(key, [0] * len(amounts))
        for column, amount in enumerate(amounts):
            sums[column] += sign * amount


def points_against(rank: int, other_rank: int) -> int:
    """What a seat earns against one opponent: 2 for a better rank, 1 for the same."""
    if rank < other_rank:
        return 2
    return 1 if rank == other_rank else 0


def share_of(own: float | None, other: float | None) -> float:
    """A seat's part of the score that it and one opponent have between them, from 0 to 1."""
    own = max(own or 0, 0)
    other = max(other or 0, 0)
    return own / (own + other) if own + other else 0.5


@cache
def _upsert(table: Table) -> str:
    # The ORM can only overwrite on conflict, not add. SQLite and PostgreSQL share this syntax.
    name = table.model._meta.db_table
    columns = ("stage_id", *table.key, *table.sums)
    return (
        f"INSERT INTO {name} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))}) "
        f"ON CONFLICT ({', '.join(table.key)}) DO UPDATE SET "
        + ", ".join(f"{column} = {name}.{column} + excluded.{column}" for column in table.sums)
    )


def done_matches(round_: Round) -> Iterable[Match]:
    seats = Prefetch("seats", Seat.objects.defer("writes", "detail", "write_problem"))
    return round_.match_set.filter(state=Match.State.DONE).prefetch_related(seats).iterator(500)


def rebuild(stage: Stage) -> None:
    """Recompute a stage's tallies from its matches.

    The reading is done outside any transaction, and started again if a result changes meanwhile, so that the
    only write is one short swap. Pause a busy stage first.
    """
    while True:
        before = _fingerprint(stage)
        changes = Changes(stage.pk)
        for round_ in Round.objects.filter(stage=stage):
            for match in done_matches(round_):
                changes.count(match, list(match.seats.all()), round_.released)
        with transaction.atomic():
            lock_competition(stage.competition_id)
            if _fingerprint(stage) != before:
                continue
            for model in (PairTally, EntryTally, RoundTally, PlaceTally, BlockTally):
                model.objects.filter(stage=stage).delete()
            changes.save()
            for number, _, matches, done, void, *_ in before:
                Round.objects.filter(stage=stage, number=number).update(matches=matches, done=done, void=void)
            return


def _fingerprint(stage: Stage) -> list[tuple[int, ...]]:
    rounds = Round.objects.filter(stage=stage).annotate(
        all_=Count("match_set"),
        done_=Count("match_set", filter=Q(match_set__state=Match.State.DONE)),
        void_=Count("match_set", filter=Q(match_set__state=Match.State.VOID)),
        attempts=Sum("match_set__accepted"),
    )
    return list(rounds.order_by("number").values_list("number", "released", "all_", "done_", "void_", "attempts"))
