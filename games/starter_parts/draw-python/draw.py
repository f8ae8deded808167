"""Draw over your bot's replay. Only you and the organisers see it. A point is (x, y) on the board.

    draw.line((0, 0), (3, 4), arrow=True, color="red")
    draw.text("wait here", (3, 4))
    draw.numbers(score=0.4, depth=6)

A style is any of color, opacity, fill, arrow, dashed and turns.
"""

from __future__ import annotations

import json
import sys


def line(*points: tuple[float, float], **style: object) -> None:
    _send(line=points, **style)


def circle(centre: tuple[float, float], radius: float = 0.5, **style: object) -> None:
    _send(circle=centre, radius=radius, **style)


def cell(point: tuple[float, float], **style: object) -> None:
    _send(cell=point, **style)


def text(words: object, at: tuple[float, float] | None = None, **style: object) -> None:
    """Without `at`, it is shown under the board."""
    _send(text=str(words), at=at, **style)


def numbers(**values: float) -> None:
    """Each name gets a curve."""
    _send(numbers=values)


def _send(**drawing: object) -> None:
    sys.stderr.write(f"@draw {json.dumps(drawing, default=_plain)}\n")
    sys.stderr.flush()


def _plain(value: object) -> object:
    """NumPy's numbers and arrays become Python's. Anything else is noted in your log, and does not crash the bot."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)
