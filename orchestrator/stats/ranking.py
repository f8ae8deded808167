"""The order of a table."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from orchestrator.stats.scores import Record, total

TIE_BREAK = "Equal scores are split by the games among those bots, then by wins. Bots still level share a rank."


def by_score(bots: Sequence[int], records: Mapping[tuple[int, int], Record], wins: Mapping[int, int]) -> dict[int, int]:
    """Bot -> rank, best first. Bots that share a rank stay in the order given."""
    against: dict[int, dict[int, Record]] = {bot: {} for bot in bots}
    for (bot, opponent), record in records.items():
        if bot in against:
            against[bot][opponent] = record
    scores = {bot: _exact(total(against[bot].values())) for bot in bots}

    def merit(bot: int) -> tuple[Fraction, Fraction, int]:
        among_equals = total(record for other, record in against[bot].items() if scores.get(other) == scores[bot])
        return scores[bot], _exact(among_equals), wins.get(bot, 0)

    return ranks(bots, {bot: merit(bot) for bot in bots}.__getitem__)


def ranks(bots: Sequence[int], merit: Callable[[int], tuple[float | Fraction, ...]]) -> dict[int, int]:
    """Bot -> rank, best first: 1, 2, 2, 4."""
    ranked: dict[int, int] = {}
    for _, level in groupby(sorted(bots, key=merit, reverse=True), key=merit):
        ranked |= dict.fromkeys(level, len(ranked) + 1)
    return ranked


def _exact(record: Record) -> Fraction:
    return Fraction(2 * record.wins + record.draws, 2 * record.games) if record.games else Fraction(1, 2)
