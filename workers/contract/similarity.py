"""The source job that compares a stage's bots: its settings, and its answer."""

from pydantic import Field

from workers.contract import Message

SIMILARITY = "similarity"
MAX_PAIRS = 50
MAX_PASSAGES = 20
MAX_LINES = 60
MAX_LINE_LENGTH = 200


class SimilaritySettings(Message):
    starters: list[tuple[str, str]]
    """The name and the text of each file that everybody was given."""
    house: list[str] = []
    """The keys of house bots. Each is compared with the others' bots, and not with its own kind."""


class Excerpt(Message):
    path: str
    first_line: int = Field(ge=1)
    last_line: int = Field(ge=1)
    lines: list[str] = Field(max_length=MAX_LINES)
    """From the first line on. A long passage is cut short."""

    @property
    def is_cut(self) -> bool:
        return self.first_line + len(self.lines) <= self.last_line


class Passage(Message):
    """The same tokens in the same order, in two bots."""

    tokens: int = Field(ge=1)
    left: Excerpt
    right: Excerpt


class Pair(Message):
    left: str
    right: str
    """Keys of sources."""
    shared: int = Field(ge=1)
    """How many fingerprints both have."""
    left_share: float = Field(ge=0, le=1)
    right_share: float = Field(ge=0, le=1)
    """Of that bot's own fingerprints."""
    passages: list[Passage] = Field(max_length=MAX_PASSAGES)
    """The longest first."""


class Similarities(Message):
    pairs: list[Pair] = Field(max_length=MAX_PAIRS)
    """The closest first."""
    compared: int = Field(ge=0)
    """How many bots had code of their own."""
    common_above: int = Field(ge=1)
    """Code that more bots than this share was left out."""
    notes: dict[str, str]
    """By key: why a bot, or a part of it, was not compared."""
