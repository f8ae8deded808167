"""A stage's bracket. It is worked out in competitions/, since it also decides who qualifies."""

from orchestrator.competitions.bracket_display import (
    MAX_SPOTLIGHT_SERIES,
    ORDER,
    SECTIONS,
    Bracket,
    Column,
    Corner,
    GameLink,
    Section,
    Tie,
    bracket,
)

__all__ = [
    "MAX_SPOTLIGHT_SERIES",
    "ORDER",
    "SECTIONS",
    "Bracket",
    "Column",
    "Corner",
    "GameLink",
    "Section",
    "Tie",
    "bracket",
]
