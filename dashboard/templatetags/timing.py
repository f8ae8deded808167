"""A bot's time for each turn of one game, as bars that show without JavaScript."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from django import template

register = template.Library()

MAX_BARS = 200


@register.inclusion_tag("bots/timing.html")
def timing(turn_ms: Sequence[float], limit_seconds: float | None) -> dict[str, Any]:
    """In a long game a bar stands for several turns, and shows the slowest of them."""
    stride = -(-len(turn_ms) // MAX_BARS)
    bars = [max(turn_ms[start : start + stride]) for start in range(0, len(turn_ms), stride)]
    longest = max(bars)
    limit = 1000 * (limit_seconds or 0)
    # Drawn against a limit that it is nowhere near, a quick bot would be a flat line.
    near = limit and longest > limit / 4
    top = (max(longest, limit) if near else longest) or 1
    return {
        "width": max(len(bars), 20),
        "path": "".join(f"M{at} 100h.8v-{max(100 * ms / top, 1):.1f}h-.8z" for at, ms in enumerate(bars)),
        "limit_at": f"{100 - 100 * limit / top:.1f}" if near else None,
        "limit_seconds": limit_seconds,
        "turns": len(turn_ms),
        "mean": fmean(turn_ms),
        "longest": longest,
        "slowest_turn": turn_ms.index(longest) + 1,
    }
