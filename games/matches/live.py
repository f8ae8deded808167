"""What a game tells onlookers while a match runs, and what it offers a person who has a seat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Choice:
    """One legal action."""

    answer: str
    """The line that a bot would write."""
    name: str
    at: Sequence[Sequence[float]] = ()
    """The places to click, in order and in that seat's board coordinates: [x, y], or [x, y, width, height]."""


class Live:
    """This one is for a match that nobody can watch. None of its calls ever waits."""

    is_watched = False

    def set_up(self, setup: Mapping[str, Any]) -> None:
        """What the viewer needs once. Call it before the first `show`."""

    def show(self, frame: Any) -> None:
        """One for each of the replay's frames, without what is secret until the end. It must not change afterwards.

        If a person has a seat, only that person sees it, so it may hold what that seat knows.
        """

    def show_json(self, frame: bytes | memoryview) -> None:
        """As `show`, for a frame that is JSON already."""

    def offer(self, choices: Sequence[Choice]) -> None:
        """What the person may answer to the next `receive` from their seat."""
