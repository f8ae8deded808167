"""What a game declares, and what it is given to play one match."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol

from games.errors import HostFailure as HostFailure
from games.errors import InputError as InputError
from games.errors import MissingEngine as MissingEngine
from games.machine import Machine


class Fault(StrEnum):
    TIMEOUT = "timeout"
    CRASH = "crash"
    ILLEGAL = "illegal"
    MEMORY = "memory"


class SeatFault(Exception):
    """The bot in a seat misbehaved. `detail` completes a sentence that starts with its name; it is public."""

    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(detail)
        self.fault = fault
        self.detail = detail


class Seat(Protocol):
    """One running bot, as raw text. It computes only during `receive`, so it never uses another seat's time."""

    name: str

    def send(self, text: str) -> None:
        """Queue text for the bot's standard input. Never blocks: it is delivered during the next `receive`."""

    def receive(self, seconds: float, until: str | None = None) -> list[str]:
        """Let the bot think, and return its lines without their line ends.

        With `until`, return the lines before the first that equals it once trimmed and lower-cased; without,
        return one line. Later output is kept for the next call. Raises SeatFault.
        """


@dataclass(frozen=True)
class GameMap:
    name: str
    text: str


@dataclass
class Guest:
    """A bot that the game's engine loads itself, so that it has no Seat. The game fills in the last three fields."""

    handle: str
    known_as: str
    """What its opponents may call it: its handle, or else an alias."""
    entry: str
    files: Mapping[str, bytes]
    read: Mapping[str, bytes]
    """Its learning data."""
    log: Callable[[str, int], None]
    """Adds text to its private log, under a turn."""
    turn_ms: list[float] = field(default_factory=list)
    writes: Mapping[str, bytes] = field(default_factory=dict)
    write_problem: str = ""


@dataclass(frozen=True)
class Match:
    seed: int
    map: GameMap
    seats: Sequence[Seat]
    turn_seconds: float
    max_turns: int
    machine: Machine | None = None
    guests: Sequence[Guest] = ()
    """In place of `seats`, for a game with an engine."""
    memory_mb: int = 1024
    learning_mb: int = 10


@dataclass(frozen=True)
class SeatOutcome:
    rank: int
    """1 is best. Tied seats share a rank, so a draw ranks both 1."""
    score: float
    fault: Fault | None = None
    detail: str = ""
    """Public. Completes a sentence that starts with the bot's name: "took more than 1 s on turn 12"."""
    places: Sequence[int] = ()
    """For a match of several rounds: where it finished in each, from 1."""


@dataclass(frozen=True)
class Outcome:
    seats: Sequence[SeatOutcome]
    turns: int
    ending: str
    """How the game ended, in plain words. `{0}`, `{1}`… stand for the seats' names."""
    frames: Sequence[Any]
    """JSON values for the viewer. Frame 0 is the start, and frame n the position after turn n."""
    setup: Mapping[str, Any] = field(default_factory=dict)
    """What the viewer needs once, such as the board's geometry."""
    graph: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)
    """Curves for the player to draw under the board: label -> seat -> a value for each frame."""


@dataclass(frozen=True)
class HouseBot:
    folders: Sequence[Path]
    """Laid over one another to make the bot's upload, so that bots can share a library."""
    summary: str


@dataclass(frozen=True)
class Built:
    files: Mapping[str, bytes]
    entry: str
    repairs: Sequence[str] = ()


@dataclass(frozen=True)
class Engine:
    """A program that loads the bots into itself. It decides what an upload may be, and its matches have guests."""

    language: str
    advice: str
    """How to install it."""
    version: Callable[[], str]
    """Raises MissingEngine."""
    build: Callable[[Mapping[str, bytes], str, Machine], Built]
    """From an upload's files and its name. Raises InputError."""
    check_toolchain: Callable[[str], None] | None = None
    """Given the version of the language's tools, raises MissingEngine if it cannot run on them."""


@dataclass(frozen=True)
class Game:
    slug: str
    title: str
    summary: str
    rules: str
    """Markdown for bot authors: the rules and the wire protocol."""
    min_seats: int
    max_seats: int
    turn_seconds: float
    max_turns: int
    play: Callable[[Match], Outcome]
    maps: Callable[[], Sequence[GameMap]]
    check_map: Callable[[str], str]
    """Return a map's text in its clean form, or raise InputError naming the line."""
    generate_map: Callable[[int], GameMap] | None = None
    preview_map: Callable[[str], tuple[Mapping[str, Any], Any]] | None = None
    """The `setup` and first frame of a match on this map, for the viewer to draw."""
    house_bots: Mapping[str, HouseBot] = field(default_factory=dict)
    trial_opponent: str | None = None
    """The house bot that a new upload meets in its trial game. Without one it meets itself."""
    starters: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    """Language -> folders laid over one another."""
    viewer: Path | None = None
    engine: Engine | None = None
    preferred_seats: int | None = None
    ranked_by_share: bool = False
    """Standings of its melees go by APS, the mean share of each pair's score, rather than by finishing places."""
    folder: Path | None = None
    """Set for a game that is a folder with a game.toml. Workers fetch it as they fetch bots."""
    referee_language: str = ""

    @property
    def usual_seats(self) -> int:
        """How many play in a match, unless an organiser chooses otherwise."""
        return self.preferred_seats or self.min_seats
