"""The recent matches that are most worth showing to an audience."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from orchestrator.reads import matches
from orchestrator.reads.competitions import Scope
from orchestrator.reads.matches import MatchLine
from orchestrator.reads.standings import Standings
from orchestrator.stats.ratings import Floats, Ratings

CANDIDATES = 40
UPSET_ELO = 100
"""A win counts as an upset when the winner is rated at least this far below the runner-up."""


@dataclass(frozen=True)
class Highlight:
    match: MatchLine
    reason: str
    """Why it was chosen, without giving away the result."""


def highlights(scope: Scope, standings: Standings, most: int) -> list[Highlight]:
    """Best first. When rounds are being revealed or are those of a bracket, the latest round comes first."""
    candidates = [match for match in matches.recent(scope, CANDIDATES) if match.has_replay]
    rated = standings.ratings
    field = rated.elos if isinstance(rated, Ratings) else np.array([rating.elo for rating in rated.values()])
    seated = {seat.entry_id or 0 for match in candidates for seat in match.seats}
    elos = {entry: rated[entry].elo for entry in seated if entry in rated}
    longest = max((match.turns or 0 for match in candidates), default=0)
    judged = [(*_judge(match, elos, field, longest), match) for match in candidates]
    judged.sort(key=lambda row: row[0], reverse=True)
    if scope.stage.hidden or scope.stage.is_bracket:
        judged.sort(key=lambda row: row[2].round or 0, reverse=True)
    return [Highlight(match, reason) for _, reason, match in judged[:most]]


def _judge(match: MatchLine, elos: Mapping[int, float], field: Floats, longest: int) -> tuple[float, str]:
    """Strong, evenly matched bots, a surprise and a long fight all count for it; a fault spoils it."""
    rated = [fmean(elos.get(seat.entry_id or 0, 0) for seat in side) for side in match.placed_sides]
    standing = [float(np.mean(elo >= field)) if len(field) else 1.0 for elo in rated]
    upset = match.winner and rated[1] - rated[0] >= UPSET_ELO
    merits = {
        "Among the leaders": fmean(standing),
        "Evenly matched": 0.8 * max(1 - (max(rated) - min(rated)) / 400, 0),
        "A long fight": 0.5 * (match.turns or 0) / max(longest, 1),
    }
    interest = sum(merits.values())
    # An upset is never the reason given, since that would name the winner.
    if upset:
        interest += 1.2
    if any(seat.fault for seat in match.seats):
        interest -= 3
    return interest, max(merits, key=merits.__getitem__)
