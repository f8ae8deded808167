"""The messages of a match that is watched while it runs, or in which a person has a seat.

    POST attempts/<id>/frames   FrameBatch -> Watching. With no body it only asks
    POST attempts/<id>/reply    Awaited    -> Reply, or 204 after a short wait

A worker asks every ASK_SECONDS whether anybody is watching, and sends frames only if so.
"""

from pydantic import Field

from games.interface import Choice

from . import MB, Message

ASK_SECONDS = 1.0
MAX_STREAM_BYTES = 32 * MB
PEOPLE_FEATURE = "feature:people"
"""Workers that lack it send no frames either."""


class Question(Message):
    number: int = Field(ge=1)
    told: str
    """What the seat was sent since it last answered."""
    choices: list[Choice]


class FrameBatch(Message):
    first: int = Field(ge=0)
    """The number of its first frame. A repeated batch changes nothing."""
    frames: list[str]
    """Each as JSON text."""
    setup: str | None = None
    """Likewise, with frame 0."""
    seconds: list[float] = Field([], max_length=1000)
    """How long each seat has thought so far."""
    is_cut: bool = False
    """No more frames will be sent, since they have passed MAX_STREAM_BYTES."""
    question: Question | None = None


class Watching(Message):
    is_watched: bool


class Awaited(Message):
    question: int


class Reply(Message):
    answer: str = ""
    resigned: bool = False
