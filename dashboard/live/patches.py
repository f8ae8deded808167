"""A region as its difference from the one before. static/js/live/patches.js puts it together again.

A patch is a list of new text, and of [start, count] for a run of the old text's pieces.
"""

import re

SUBPROTOCOL = "ringside.patches"
"""A socket asks for patches by this. A page that has been open since before an upgrade may not know them."""

Patch = list[str | list[int]]

# Tags, and the numbers of a chart.
_PIECE = re.compile("[^>,]*[>,]|[^>,]+")


def difference(before: str, after: str) -> Patch:
    """In one pass: difflib would take longer than rendering the page."""
    old = _PIECE.findall(before)
    new = _PIECE.findall(after)
    starts = {run: at for at, run in enumerate(zip(old, old[1:], old[2:], strict=False))}
    patch: Patch = []
    unmatched = at = following = 0
    while at < len(new):
        # Most often one figure has changed, and the old text goes on where it would have.
        expected = following + at - unmatched
        run = new[at : at + 3]
        start = expected if old[expected : expected + 3] == run else starts.get(tuple(run))
        if start is None:
            at += 1
            continue
        count = 0
        while at + count < len(new) and start + count < len(old) and old[start + count] == new[at + count]:
            count += 1
        if unmatched < at:
            patch.append("".join(new[unmatched:at]))
        patch.append([start, count])
        unmatched = at = at + count
        following = start + count
    if unmatched < at:
        patch.append("".join(new[unmatched:]))
    return patch


def apply(before: str, patch: Patch) -> str:
    old = _PIECE.findall(before)
    return "".join(step if isinstance(step, str) else "".join(old[step[0] : step[0] + step[1]]) for step in patch)
