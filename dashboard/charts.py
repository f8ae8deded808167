"""What <line-chart> is given to draw. See static/js/charts.js."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import orjson

from orchestrator.reads.competitions import Player, Scope
from orchestrator.reads.curves import History, RatingHistory, rating_history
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


def chart_of(
    rounds: Sequence[int], players: Iterable[Player], values: Mapping[str, Sequence[float | None]], up: str
) -> str:
    """A line for each bot whose handle has values. Empty if none has."""
    lines = [Line(bot.handle, bot.name, bot.hue, values[bot.handle]) for bot in players if bot.handle in values]
    return line_chart(rounds, lines, "Round", up, percent=up != "Rating") if lines else ""


def score_chart(history: History, players: Sequence[Player], form: Form) -> str:
    scores = {
        bot.handle: percentages(history.curve(bot.handle, form)) for bot in players if bot.handle in history.games
    }
    return chart_of(history.rounds, players, scores, "Score")


def rating_chart(history: RatingHistory, players: Sequence[Player]) -> str:
    rounded = {handle: [each and round(each) for each in ratings] for handle, ratings in history.ratings.items()}
    return chart_of(history.rounds, players, rounded, "Rating")


def race_chart(scope: Scope, history: History, players: Sequence[Player]) -> str:
    """How the figure that orders the standings has moved."""
    if scope.stage.is_ladder:
        return rating_chart(rating_history(scope, [bot.handle for bot in players]), players)
    return score_chart(history, players, Form.CUMULATIVE)


def forms_chart(history: History, bot: Player) -> str:
    """One bot's score so far, and its score lately."""
    if bot.handle not in history.games:
        return ""
    names = {Form.CUMULATIVE: "Cumulative", Form.ROLLING: f"Rolling, {history.span() * history.step} rounds"}
    if history.span() * history.step == 1:
        names[Form.ROLLING] = "Per round"
    lines = [Line(form, name, bot.hue, percentages(history.curve(bot.handle, form))) for form, name in names.items()]
    return line_chart(history.rounds, lines, "Round", "Score", percent=True)


def percentages(scores: Iterable[float | None]) -> list[float | None]:
    return [None if score is None else round(1000 * score) / 10 for score in scores]
