"""Strength tests, for the keepers of the bot that is tested."""

from dataclasses import dataclass
from datetime import datetime

from orchestrator import access
from orchestrator.access import Viewer, one
from orchestrator.bots import strength
from orchestrator.formats.pairs import MIXED_SIDES
from orchestrator.models import Seat, StrengthTest, Version
from orchestrator.reads.listings import after
from orchestrator.reads.terms import TermsShown, seat_names, shown
from orchestrator.stats import sprt
from orchestrator.stats.scores import Record


@dataclass(frozen=True)
class Side:
    bot_id: str
    name: str
    hue: int
    version: int

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"


@dataclass(frozen=True)
class StrengthLine:
    id: str
    new: Side
    old: Side
    verdict: str | None
    """None while it runs."""
    elo0: float
    elo1: float
    max_games: int
    created_at: datetime
    finished_at: datetime | None


@dataclass(frozen=True)
class LostGame:
    id: str
    game: int
    map: str
    seat: int
    turns: int | None
    fault: str
    seat_name: str = ""
    """Such as White, in a game that names its seats."""


@dataclass(frozen=True)
class StrengthReport:
    test: StrengthLine
    record: Record
    pairs: tuple[int, ...]
    """How many gave the new version 0, ½, 1, 1½ and 2 points."""
    llr: float
    trail: list[float]
    """The LLR after each pair."""
    elo: float
    elo_interval: tuple[float, float]
    summary: str
    lost_games: list[LostGame]
    spoilt_pairs: int
    """Left out, because the site could not play them."""
    terms: TermsShown | None = None
    repeats: bool = False
    """The first pairs were the same two games, move for move."""


def strength_tests(viewer: Viewer, bot_id: str, most: int, cursor: str = "") -> list[StrengthLine]:
    """Newest first."""
    bot = one(access.readable_bots(viewer), public_id=bot_id)
    tests = after(StrengthTest.objects.filter(new__bot=bot), cursor).select_related("new__bot", "old__bot")
    return [_line(test) for test in tests.defer("new__log", "old__log", "learning")[:most]]


def report(viewer: Viewer, test_id: str) -> StrengthReport:
    test = one(access.visible_tests(viewer).select_related("new__bot", "old__bot"), public_id=test_id)
    line = _line(test)
    progress = strength.progress_of(test)
    evidence = progress.evidence
    points = list(progress.points.values())
    elo, interval = sprt.estimate(evidence.counts)
    seats = Seat.objects.filter(match__test=test, version=test.new).order_by("match__ordinal", "-position")
    columns = ("match__ordinal", "position", "match__public_id", "match__map__name", "match__turns", "fault")
    first_seats = {row[0]: row for row in seats.values_list(*columns)}
    summary = sprt.in_words(evidence, str(line.new), str(line.old))
    terms = shown(test.terms) if test.terms else None
    names = seat_names(terms.address if terms else test.new.bot.game)
    return StrengthReport(
        test=line,
        record=Record(points.count(1), points.count(0.5), points.count(0)),
        pairs=evidence.counts,
        llr=evidence.llr,
        trail=evidence.trail,
        elo=elo,
        elo_interval=interval,
        summary=f"{summary} Some games were left out. {MIXED_SIDES}" if progress.mixed_sides else summary,
        lost_games=[
            LostGame(match_id, ordinal + 1, map_name, position + 1, turns, fault, names.get(position, ""))
            for ordinal, position, match_id, map_name, turns, fault in first_seats.values()
            if progress.points.get(ordinal) == 0
        ],
        spoilt_pairs=progress.spoilt,
        terms=terms,
        repeats=strength.repeats(test),
    )


def _line(test: StrengthTest) -> StrengthLine:
    sides = (_side(test.new), _side(test.old))
    times = (test.created_at, test.finished_at)
    return StrengthLine(test.public_id, *sides, test.verdict or None, test.elo0, test.elo1, test.max_games, *times)


def _side(version: Version) -> Side:
    return Side(version.bot.public_id, version.bot.name, version.bot.hue, version.number)
