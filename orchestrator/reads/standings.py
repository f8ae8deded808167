"""A stage's table and crosstable. They are worked out in competitions/, since they also decide who qualifies."""

from orchestrator.competitions.solo_scores import mean_scores
from orchestrator.competitions.standings import (
    LADDER_ORDER,
    SHARE_ORDER,
    Pairing,
    Standings,
    goes_by_share,
    has_measures,
    latest_standings,
    settled_standings,
    standings,
)
from orchestrator.competitions.totals import Standing, Totals, totals_by

__all__ = [
    "LADDER_ORDER",
    "SHARE_ORDER",
    "Pairing",
    "Standing",
    "Standings",
    "Totals",
    "goes_by_share",
    "has_measures",
    "latest_standings",
    "mean_scores",
    "settled_standings",
    "standings",
    "totals_by",
]
