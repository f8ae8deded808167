"""A Swiss stage's points and tie-breaks."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from orchestrator.stats.scores import Record

SWISS_ORDER = (
    "Ordered by points: 1 for a win or a bye, and ½ for a draw. Ties are split by Buchholz, then by Sonneborn–Berger, "
    "then by wins. Bots still level share a rank."
)


@dataclass(frozen=True)
class SwissScore:
    points: float = 0
    buchholz: float = 0
    """The sum of the points of the opponents that it played."""
    sonneborn_berger: float = 0
    """The points of the opponents that it beat, and half of those that it drew with."""
    wins: int = 0
    byes: int = 0
    """With the games that an opponent forfeited."""

    @property
    def merit(self) -> tuple[float, ...]:
        return self.points, self.buchholz, self.sonneborn_berger, self.wins


def swiss_scores(
    entries: Iterable[int], records: Mapping[tuple[int, int], Record], byes: Mapping[int, int]
) -> dict[int, SwissScore]:
    """All figures are multiples of ¼, so floats hold them exactly."""
    against: dict[int, dict[int, Record]] = {entry: {} for entry in entries}
    for (entry, opponent), record in records.items():
        against.setdefault(entry, {})[opponent] = record
    free = Counter(byes)
    points = {entry: free[entry] + sum(record.points for record in met.values()) for entry, met in against.items()}
    return {
        entry: SwissScore(
            points=points[entry],
            buchholz=sum(record.games * points[opponent] for opponent, record in met.items()),
            sonneborn_berger=sum(record.points * points[opponent] for opponent, record in met.items()),
            wins=sum(record.wins for record in met.values()),
            byes=free[entry],
        )
        for entry, met in against.items()
    }
