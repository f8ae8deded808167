"""What <line-chart> is given to draw. See static/js/charts.js."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import orjson

from orchestrator.reads.competitions import Player
from orchestrator.reads.curves import History
from orchestrator.stats.curves import Form


@dataclass(frozen=True)
class Line:
    key: str
    name: str
    hue: int
    y: Sequence[float | None]


def line_chart(x: Sequence[float], lines: Sequence[Line], across: str, up: str, percent: bool = False) -> str:
    """Give the lines in order of importance: the first few are shown, and the rest wait in the legend."""
    return orjson.dumps({"x": x, "lines": lines, "across": across, "up": up, "percent": percent}).decode()


def score_chart(history: History, players: Iterable[Player], form: Form, window: int | None = None) -> str:
    lines = [
        Line(player.handle, player.name, player.hue, _percentages(history.curve(player.handle, form, window)))
        for player in players
        if player.handle in history.games
    ]
    return line_chart(history.rounds, lines, "Round", "Score", percent=True) if lines else ""


def _percentages(scores: Iterable[float | None]) -> list[float | None]:
    return [None if score is None else round(1000 * score) / 10 for score in scores]
