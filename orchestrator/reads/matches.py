"""Lists of a stage's matches. Each is read from an index and cut short, so none grows with the stage."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet, Subquery, Sum, TextField
from django.db.models.functions import Cast

from orchestrator import access
from orchestrator.errors import Invalid
from orchestrator.models import Attempt, Match, Seat
from orchestrator.reads.competitions import MapName, Player, Scope
from orchestrator.stats import verdicts

RESULTS = {"win": "wins", "draw": "draws", "loss": "losses"}
FAULTS = {"crash": "crashes", "timeout": "timeouts", "illegal": "illegals", "memory": "memory_overruns"}
"""Each with the column of the tallies that counts it."""
ANY_FAULT = "any"
MAX_AT_ONCE = 100_000
BATCH = 2000
MAX_TURNS = 999_999_999
MAX_COUNTED = 5000
"""Where the tallies cannot tell how many matches fit, they are counted one by one up to here."""
RARE = 1000
"""In a large stage, a kind of seat is looked for directly if it has so few rows, and otherwise match by match."""


@dataclass(frozen=True)
class SeatLine:
    position: int
    name: str
    hue: int
    entry_id: int | None
    rank: int | None
    score: float | None
    fault: str
    side: int | None = None


@dataclass(frozen=True)
class MatchLine(verdicts.Sided):
    id: str
    state: str
    round: int | None
    round_label: str
    """In a bracket, such as "Final, game 2"."""
    map: str
    turns: int | None
    finished_at: datetime | None
    has_replay: bool
    seats: list[SeatLine]
    """In seat order."""
    has_record: bool = False
    secret_map: bool = False

    @property
    def placed(self) -> list[SeatLine]:
        return [seat for side in self.placed_sides for seat in side]

    @property
    def placed_sides(self) -> list[list[SeatLine]]:
        return sorted(verdicts.sides_of(self.seats), key=lambda side: side[0].rank or 0)

    @property
    def winning_side(self) -> list[SeatLine]:
        return verdicts.winning_side(self.seats)

    @property
    def winner(self) -> SeatLine | None:
        """In a game of teams, the first seat of the side that won."""
        return next(iter(self.winning_side), None)


@dataclass(frozen=True)
class Selection:
    """Finished matches. `result`, `fault`, `seat`, `rank` and `place` describe one seat: the bot's, if one is named."""

    bot: Sequence[Player] = ()
    opponent: Sequence[Player] = ()
    map: MapName | None = None
    first_round: int | None = None
    last_round: int | None = None
    result: str = ""
    """Against the opponent, if one is named."""
    fault: str = ""
    seat: int | None = None
    """From 0."""
    rank: int | None = None
    """In the match as a whole."""
    place: int | None = None
    """In any of the match's rounds. In a game without rounds, the same as `rank`."""
    min_turns: int | None = None
    max_turns: int | None = None
    since: str = ""
    """The id of the earliest match in the schedule to include."""

    @property
    def describes_a_seat(self) -> bool:
        described = (self.bot, self.opponent, self.result, self.fault, self.rank, self.place)
        return any(described) or self.seat is not None


@dataclass(frozen=True)
class Page:
    matches: list[MatchLine]
    """The latest in the schedule first."""
    older: str
    """The cursor for the next page, if there is one."""
    total: int | None
    """None where the tallies cannot tell."""


def running(scope: Scope, most: int) -> list[MatchLine]:
    """Without those that wait their turn in a batch."""
    queued = Attempt.objects.filter(state=Attempt.State.RUNNING, is_queued=True).values("match")
    claimed = scope.sight.matches(scope.row).filter(state=Match.State.RUNNING)
    return lines(claimed.exclude(pk__in=queued).order_by("pk")[:most])


def recent(scope: Scope, most: int) -> list[MatchLine]:
    # The order in which hidden matches finished is a secret of its own, and imported ones may have no times.
    if scope.competition.imported or _under_embargo(scope):
        return _lines_of(_ids(scope, Selection(), most))
    # Asking for `state=done` would tempt the planner to the index on state, and then to sort every match.
    finished = scope.sight.matches(scope.row).filter(finished_at__isnull=False).exclude(state=Match.State.VOID)
    return lines(finished.order_by("-finished_at")[:most])


def page(scope: Scope, wanted: Selection, most: int, before: str = "") -> Page:
    last = access.one(scope.sight.matches(scope.row), public_id=before).pk - 1 if before else None
    total = _count(scope, wanted)
    # Knowing how many there are stops the search at the last of them, and spares it when there is none.
    ids = _ids(scope, wanted, most + 1 if total is None else min(most + 1, total), last)
    shown = _lines_of(ids[:most])
    return Page(shown, shown[-1].id if len(ids) > most else "", total)


def count(scope: Scope, wanted: Selection) -> int | None:
    """For a selection whose page has no total. None if there are more than MAX_COUNTED."""
    found = len(_ids(scope, wanted, MAX_COUNTED + 1))
    return found if found <= MAX_COUNTED else None


def every(scope: Scope, wanted: Selection) -> Iterator[MatchLine]:
    ids = _ids(scope, wanted, MAX_AT_ONCE + 1)
    if len(ids) > MAX_AT_ONCE:
        raise Invalid(f"One download holds at most {MAX_AT_ONCE:,} matches. Choose a bot, a map or fewer rounds.")
    return (line for start in range(0, len(ids), BATCH) for line in _lines_of(ids[start : start + BATCH]))


def lines(matches: QuerySet[Match]) -> list[MatchLine]:
    """For matches that have already passed the gate. No list offers a secret map's replay, so none is projected."""
    columns = ("public_id", "state", "round__number", "round__label", "map__name", "turns", "finished_at")
    rows = list(matches.values_list("pk", *columns, "accepted__has_replay", "accepted__has_record", "map__secret_of"))
    seats = _seats(row[0] for row in rows)
    return [
        MatchLine(
            public_id,
            state,
            number,
            label or "",
            map_name,
            turns,
            finished_at,
            bool(replay and not secret),
            seats[pk],
            bool(record and not secret),
            bool(secret),
        )
        for pk, public_id, state, number, label, map_name, turns, finished_at, replay, record, secret in rows
    ]


def finished(scope: Scope, wanted: Selection, last: int | None = None) -> tuple[QuerySet[Match], Q]:
    """The matches of the wanted map, rounds and length, and the range of ids that holds their seats."""
    matches = scope.sight.matches(scope.row).filter(state=Match.State.DONE)
    if wanted.map:
        matches = matches.filter(map=wanted.map.key)
    if wanted.min_turns is not None:
        matches = matches.filter(turns__gte=wanted.min_turns)
    if wanted.max_turns is not None:
        matches = matches.filter(turns__lte=wanted.max_turns)
    first = 0
    rounds = scope.sight.rounds(scope.row)
    if wanted.first_round or wanted.last_round:
        numbers = (wanted.first_round or 1, wanted.last_round or scope.row.planned_rounds)
        matches = matches.filter(round__number__range=numbers)
        spanned = rounds.filter(number__range=numbers)
        if scope.is_large and scope.stage.is_ladder and not scope.competition.imported:
            played = list(spanned.filter(done__gt=0).values_list("pk", flat=True))
            spanned = spanned.filter(pk__in=played[:1] + played[-1:])
        first, end = _span(spanned.values("pk"))
        last = min(end, last or end)
    elif _under_embargo(scope):
        _, end = _span(rounds.order_by("-number").values("pk")[:1])
        last = min(end, last or end)
    if wanted.since:
        first = max(first, access.one(scope.sight.matches(scope.row), public_id=wanted.since).pk)
    ids = (first, 2**62 if last is None else last)
    return matches.filter(pk__range=ids), Q(match_id__gte=ids[0], match_id__lte=ids[1])


def _span(rounds: QuerySet) -> tuple[int, int]:
    """Rounds are stored in turn, so a range of ids spares the search from passing over all the others."""
    # Without the count, PostgreSQL would walk in from each end of the whole table.
    ends = Match.objects.filter(round__in=rounds).aggregate(
        Count("pk"), first=Min("pk", default=0), last=Max("pk", default=0)
    )
    return ends["first"], ends["last"]


def _under_embargo(scope: Scope) -> bool:
    return scope.stage.hidden and not scope.sight.sees_hidden


def _ids(scope: Scope, wanted: Selection, most: int, last: int | None = None) -> list[int]:
    matches, in_range = finished(scope, wanted, last)
    if not wanted.describes_a_seat:
        return list(matches.order_by("-pk").values_list("pk", flat=True)[:most])

    candidates = _candidates(scope, wanted)
    if candidates is None:
        # Such seats are common, so one walk back through the matches beats a walk for each bot.
        # Not `Exists`, which PostgreSQL may turn into a join of all matches with all seats.
        seat = Subquery(_described(Seat.objects.filter(match=OuterRef("pk")), wanted).order_by().values("pk")[:1])
        found = matches.alias(seat=seat).filter(seat__isnull=False)
        return list(found.order_by("-pk").values_list("pk", flat=True)[:most])

    seats = _described(Seat.objects.filter(in_range, entry__in=candidates), wanted)
    seats = seats.filter(Exists(matches.filter(pk=OuterRef("match"))))
    # Without a bot, several seats of one match can qualify.
    rows = seats.order_by("-match_id").values_list("match", flat=True)[
        : most * (1 if wanted.bot else scope.stage.seats)
    ]
    return list(dict.fromkeys(rows))[:most]


def _described(seats: QuerySet[Seat], wanted: Selection) -> QuerySet[Seat]:
    if wanted.fault:
        seats = seats.filter(fault__gt="")  # As the index of faults spells it.
    if wanted.fault in FAULTS:
        seats = seats.filter(fault=wanted.fault)
    if wanted.seat is not None:
        seats = seats.filter(position=wanted.seat)
    if wanted.rank:
        seats = seats.filter(rank=wanted.rank)
    if wanted.place:
        # SQLite cannot look inside a JSON list, so the list is searched as text.
        in_a_round = Q(listed__regex=rf"[^0-9]{wanted.place}[^0-9]")
        seats = seats.alias(listed=Cast("places", TextField())).filter(in_a_round | Q(listed="[]", rank=wanted.place))
    return _with_result(seats, wanted)


def _with_result(seats: QuerySet[Seat], wanted: Selection) -> QuerySet[Seat]:
    opposed = Q(side=None) | Q(side__lt=OuterRef("side")) | Q(side__gt=OuterRef("side"))
    others = Seat.objects.filter(opposed, match=OuterRef("match"))
    if wanted.opponent:
        others = others.filter(entry__in=_keys(wanted.opponent)).exclude(entry=OuterRef("entry"))
        lookup = {"win": "rank__gt", "draw": "rank", "loss": "rank__lt"}.get(wanted.result)
        return seats.filter(Exists(others.filter(**{lookup: OuterRef("rank")}) if lookup else others))
    if wanted.result == "loss":
        return seats.filter(rank__gt=1)
    if wanted.result:
        shared = Exists(others.filter(rank=1).exclude(pk=OuterRef("pk")))
        return seats.filter(shared if wanted.result == "draw" else ~shared, rank=1)
    return seats


def _candidates(scope: Scope, wanted: Selection) -> list[int] | None:
    """The entries worth searching, or None if that is most of them. A rare result is not looked for among all."""
    if wanted.bot:
        return _keys(wanted.bot)
    if wanted.opponent:
        met = scope.sight.pair_tallies(scope.row, _keys(wanted.opponent))
        return sorted(set(met.values_list("opponent", flat=True)))
    tallies = scope.sight.entry_tallies(scope.row).filter(**{f"{RESULTS.get(wanted.result, 'games')}__gt": 0})
    entries: QuerySet
    entries = (tallies.filter(map=wanted.map.key) if wanted.map else tallies).values_list("entry", flat=True)
    if scope.is_large:
        if wanted.fault:
            everyone = scope.sight.entries(scope.row).values("pk")
            faults = _described(Seat.objects.filter(entry__in=everyone), Selection(fault=wanted.fault))
            entries = faults.order_by().values_list("entry", flat=True)
        some = list(entries[: RARE + 1])
        return sorted(set(some)) if len(some) <= RARE else None
    found = sorted(set(entries))
    is_plain_result = wanted.result and not (wanted.fault or wanted.rank or wanted.place)
    return None if is_plain_result and 2 * len(found) > len(scope.players) else found


def _count(scope: Scope, wanted: Selection) -> int | None:
    one_seat = bool(wanted.bot) or wanted.seat is not None
    if wanted.place or wanted.since or wanted.min_turns is not None or wanted.max_turns is not None:
        return None
    if wanted.first_round or wanted.last_round or wanted.rank:
        return _count_by_round(scope, wanted)
    if wanted.fault and (wanted.result or wanted.opponent):
        return None
    if (wanted.opponent and (wanted.seat is not None or not wanted.bot)) or (
        not one_seat and (wanted.fault or wanted.result)
    ):
        return None

    if scope.is_large and not wanted.bot:
        # It has too many tallies to add up.
        return _count_by_round(scope, wanted)

    tallies: QuerySet
    entries = _keys(wanted.bot) if wanted.bot else None
    if wanted.opponent:
        tallies = scope.sight.pair_tallies(scope.row, entries).filter(opponent__in=_keys(wanted.opponent))
    else:
        tallies = scope.sight.entry_tallies(scope.row, entries)
        if wanted.seat is not None or not one_seat:
            tallies = tallies.filter(position=wanted.seat or 0)
    if wanted.map:
        tallies = tallies.filter(map=wanted.map.key)
    kinds, kind = (FAULTS, wanted.fault) if wanted.fault else (RESULTS, wanted.result)
    columns = [kinds[kind]] if kind in kinds else kinds.values()
    return sum(amount or 0 for amount in tallies.aggregate(*map(Sum, columns)).values())


def _count_by_round(scope: Scope, wanted: Selection) -> int | None:
    numbers = (wanted.first_round or 1, wanted.last_round or scope.row.planned_rounds)
    if not (wanted.describes_a_seat or wanted.map):
        rounds = scope.sight.rounds(scope.row).filter(number__range=numbers)
        return int(rounds.aggregate(played=Sum("done", default=0))["played"])
    if not wanted.bot or wanted.opponent or wanted.result or wanted.fault or wanted.seat is not None:
        return None
    tallies = scope.sight.round_tallies(scope.row, _keys(wanted.bot)).filter(round__number__range=numbers)
    if wanted.map:
        tallies = tallies.filter(map=wanted.map.key)
    if wanted.rank:
        tallies = tallies.filter(place=wanted.rank)
    return int(tallies.aggregate(played=Sum("games", default=0))["played"])


def _keys(players: Iterable[Player]) -> list[int]:
    return [player.entry_id for player in players]


def _lines_of(ids: Sequence[int]) -> list[MatchLine]:
    return lines(Match.objects.filter(pk__in=ids).order_by("-pk"))


def _seats(matches: Iterable[int]) -> dict[int, list[SeatLine]]:
    seats = defaultdict(list)
    columns = ("position", "bot__name", "bot__hue", "entry", "rank", "score", "fault", "side")
    for match, *seat in Seat.objects.filter(match__in=list(matches)).values_list("match", *columns):
        seats[match].append(SeatLine(*seat))
    return seats
