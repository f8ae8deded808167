"""Small pictures inside tables. They are SVG made here, so they show without JavaScript."""

from datetime import timedelta

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboard.templatetags.ui import duration
from orchestrator.reads.curves import History
from orchestrator.reads.standings import Totals
from orchestrator.stats.curves import Form

register = template.Library()

TREND_POINTS = 20


@register.simple_tag
def score_bar(totals: Totals) -> str:
    """The score as a bar, with a whisker for its interval."""
    if totals.score is None or totals.interval is None:
        return ""
    low, high = totals.interval
    return SafeString(
        '<svg class="score-bar" viewBox="0 0 100 10" preserveAspectRatio="none" role="img">'
        f"<title>95% interval: {low:.1%} to {high:.1%}</title>"
        f'<rect width="100" height="10"/><rect class="filled" width="{100 * totals.score:.1f}" height="10"/>'
        f'<path d="M{100 * low:.1f} 2v6v-3H{100 * high:.1f}v-3v6"/></svg>'
    )


@register.simple_tag
def trend(history: History, handle: str) -> str:
    """The rolling score from the first round to the latest, on the same scale for every bot."""
    stride = -(-len(history.rounds) // TREND_POINTS) or 1
    curve = history.curve(handle, Form.ROLLING, max(history.cycle, stride * history.step))
    scores = [score for score in curve[::-stride][::-1] if score is not None]
    if len(scores) < 2:
        return ""
    points = " ".join(f"{60 * at / (len(scores) - 1):.0f},{21 - 20 * score:.1f}" for at, score in enumerate(scores))
    return format_html(
        '<svg class="trend" viewBox="0 0 60 22" role="img"><title>{}</title>'
        '<path d="M0 11H60"/><polyline points="{}"/></svg>',
        f"From {scores[0]:.0%} at first to {scores[-1]:.0%} lately",
        SafeString(points),
    )


@register.filter
def roughly(length: timedelta) -> str:
    """An estimate, with no more precision than it deserves."""
    seconds = length.total_seconds()
    unit = 5 if seconds < 60 else 60 if seconds < 3600 else 600
    return duration(max(round(seconds / unit), 1) * unit)
