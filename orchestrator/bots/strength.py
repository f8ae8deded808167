"""The coordinator's part in a strength test: keep a few pairs ahead, and stop at a verdict."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from games.errors import InputError
from orchestrator.catalogue import game_named
from orchestrator.formats import pairs
from orchestrator.infra import notify, storage
from orchestrator.infra.guard import UNGUARDED, Guard
from orchestrator.infra.locks import lock_rows
from orchestrator.matches import corrections, terms, unrated
from orchestrator.models import Attempt, Match, Seat, StrengthTest, Worker
from orchestrator.stats import sprt

from . import seating

MAX_AHEAD = 64
MAX_FAILED_PAIRS = 5
"""Pairs that the site could not play, before it gives the test up."""


@dataclass(frozen=True)
class TestProgress:
    """How a test has gone."""

    evidence: sprt.Evidence
    points: dict[int, float]
    """The candidate's, by ordinal, in the games that are part of the evidence."""
    planned: int
    open: int
    spoilt: int
    mixed_sides: bool = False
    """Some pairs are spoilt because the two bots turned out to be partners."""


def advance_tests(guard: Guard = UNGUARDED) -> None:
    tests = StrengthTest.objects.filter(finished_at=None).select_related("new__bot", "old__bot")
    guard.each("Running the strength test of", tests, _advance)


def _advance(test: StrengthTest) -> None:
    progress = progress_of(test)
    decided = progress.evidence.verdict != sprt.Verdict.UNDECIDED
    spent = progress.planned >= test.max_games and not progress.open
    retired = test.new.bot.retired_at or test.old.bot.retired_at
    if decided or spent or retired or progress.spoilt >= MAX_FAILED_PAIRS:
        finish(test)
    else:
        _plan(test, progress)


def progress_of(test: StrengthTest) -> TestProgress:
    """Pairs count in schedule order, up to the first that is still open."""
    states: dict[int, str] = {}
    ranks: dict[int, list[int]] = defaultdict(list)
    sides: dict[int, list[int | None]] = defaultdict(list)
    candidates: dict[int, list[bool]] = defaultdict(list)
    seats = Seat.objects.filter(match__test=test).order_by("match__ordinal", "position")
    rows = seats.values_list("match__ordinal", "match__state", "rank", "side", "version")
    for ordinal, state, rank, side, version in rows:
        states[ordinal] = state
        ranks[ordinal].append(rank or 0)
        sides[ordinal].append(side)
        candidates[ordinal].append(version == test.new_id)

    points: dict[int, float] = {}
    evidence = sprt.Evidence(sprt.Bounds(test.elo0, test.elo1))
    spoilt = 0
    mixed = False
    for first in range(0, len(states), 2):
        pair = (first, first + 1)
        if evidence.verdict != sprt.Verdict.UNDECIDED or evidence.games == test.games:
            break
        if any(states[ordinal] in Match.OPEN for ordinal in pair):
            break
        if any(pairs.mixes_sides(candidates[ordinal], sides[ordinal]) for ordinal in pair):
            spoilt += 1
            mixed = True
        elif all(states[ordinal] == Match.State.DONE for ordinal in pair):
            points |= {ordinal: pairs.points(ordinal, ranks[ordinal], candidates[ordinal]) for ordinal in pair}
            evidence.add(points[first] + points[first + 1])
        elif Match.State.FAILED in (states[first], states[first + 1]):
            spoilt += 1
    still_open = sum(state in Match.OPEN for state in states.values())
    return TestProgress(evidence, points, len(states), still_open, spoilt, mixed)


def repeats(test: StrengthTest) -> bool:
    """Its first pairs were the same two games, so more are no more evidence. False once their replays are pruned."""
    first = test.matches.filter(ordinal__lt=2 * pairs.PAIRS_COMPARED, state=Match.State.DONE, accepted__has_replay=True)
    rows = list(first.order_by("ordinal").values_list("accepted__public_id", "map__text", "turns"))
    # Most tests are told apart here, with no replay read.
    if len(rows) < 2 * pairs.PAIRS_COMPARED or not _alternate([row[1:] for row in rows]):
        return False
    # A bot that always crashes repeats itself too, but that is not what its author needs to hear.
    if not first.exclude(pk__in=Seat.objects.filter(match__test=test).exclude(fault="").values("match")).exists():
        return False
    try:
        return _alternate([_digest_of_moves(row[0]) for row in rows])
    except (*storage.UNREADABLE, InputError):
        return False


def _alternate(games: Sequence[object]) -> bool:
    return games[2:] == games[:-2]


@lru_cache(maxsize=1024)
def _digest_of_moves(attempt_id: str) -> str:
    """Remembered, since a test's page is drawn again after every game."""
    attempt = Attempt.objects.select_related("match__map", "terms").get(public_id=attempt_id)
    match = attempt.match
    game = terms.game_of(attempt.terms) if attempt.terms else game_named(match.game)
    scores = list(match.seats.order_by("position").values_list("score", flat=True))
    record = storage.load(storage.record_name(attempt_id)) if attempt.has_record else b""
    return pairs.digest_of_moves(game, match.map.text, scores, storage.load_replay(attempt_id), record)


def finish(test: StrengthTest) -> None:
    with transaction.atomic():
        if not _hold(test):
            return
        evidence = progress_of(test).evidence
        ended = {"verdict": evidence.verdict, "games": evidence.games, "finished_at": timezone.now()}
        StrengthTest.objects.filter(pk=test.pk).update(**ended)
        corrections.void(test.matches.filter(state__in=Match.OPEN), ruling=None)
        notify.bot_changed(test.new.bot.public_id)


def _plan(test: StrengthTest, progress: TestProgress) -> None:
    slots = Worker.objects.available().aggregate(slots=Sum("slots", default=1))["slots"]
    room = min(4 * slots, MAX_AHEAD) - progress.open
    wanted = range(progress.planned, min(progress.planned + room // 2 * 2, test.max_games))
    if not wanted:
        return
    pinned = test.terms or terms.for_casual(test.new.bot.game, None, test.limits)
    game = terms.game_of(pinned)
    layout = seating.layout_for(game, game.fewest_seats)
    with transaction.atomic():
        if not _hold(test) or test.matches.count() != progress.planned:
            return
        for ordinal in wanted:
            seats = [test.new if candidate else test.old for candidate in pairs.lineup(ordinal, layout)]
            game_map, seed = pairs.setting(game, test.seed, ordinal)
            unrated.create_match(
                Match.Kind.TEST, test.new.bot, seats, game_map, seed, pinned, test=test, ordinal=ordinal
            )


def _hold(test: StrengthTest) -> bool:
    """Lock it against another coordinator, and against its author stopping it. False if it has ended."""
    return lock_rows(StrengthTest.objects.filter(pk=test.pk, finished_at=None))
