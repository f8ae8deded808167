"""Small pictures inside tables. They are SVG made here, so they show without JavaScript."""

from orchestrator.reads.curves import History
from orchestrator.reads.standings import Totals
from orchestrator.stats.curves import Form
from orchestrator.stats.scores import Record

TREND_POINTS = 20


def bar(share: float, label: str, marks: str = "") -> str:
    return (
        f'<svg class="score-bar" viewBox="0 0 100 10" preserveAspectRatio="none" role="img"><title>{label}</title>'
        f'<rect width="100" height="10"/><rect class="filled" width="{100 * share:.1f}" height="10"/>{marks}</svg>'
    )


def score_bar(result: Totals | Record) -> str:
    """The score as a bar, with a whisker for its interval."""
    if result.score is None or (interval := result.interval) is None:
        return ""
    low, high = interval
    whisker = f'<path d="M{100 * low:.1f} 2v6v-3H{100 * high:.1f}v-3v6"/>'
    return bar(result.score, f"95% interval: {low:.1%} to {high:.1%}", whisker)


def trend(history: History, handle: str) -> str:
    """The rolling score from the first round to the latest, on the same scale for every bot."""
    stride = -(-len(history.rounds) // TREND_POINTS) or 1
    curve = history.curve(handle, Form.ROLLING, max(history.cycle, stride * history.step))
    scores = [score for score in curve[::-stride][::-1] if score is not None]
    if len(scores) < 2:
        return ""
    points = " ".join(f"{60 * at // (len(scores) - 1)},{21 - 20 * score:.1f}" for at, score in enumerate(scores))
    return (
        '<svg class="trend" viewBox="0 0 60 22" role="img">'
        f"<title>From {scores[0]:.0%} at first to {scores[-1]:.0%} lately</title>"
        f'<path d="M0 11H60"/><polyline points="{points}"/></svg>'
    )
