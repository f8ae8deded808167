"""What a game declares, and what it is given to play one match."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol

from games.bundles import files_in
from games.errors import HostFailure as HostFailure
from games.errors import InputError as InputError
from games.errors import MissingEngine as MissingEngine
from games.folder.library.ringside_referee import Bank as Bank
from games.machine import Machine
from games.matches.live import Choice as Choice
from games.matches.live import Live as Live
from games.matches.options import Option as Option
from games.matches.options import OptionType as OptionType
from games.matches.options import checked_options, with_defaults
from games.matches.seat_counts import check_seat_count
from games.runtimes.pins import Pin


class Fault(StrEnum):
    TIMEOUT = "timeout"
    CRASH = "crash"
    ILLEGAL = "illegal"
    MEMORY = "memory"


class Scoring(StrEnum):
    DUEL = "duel"
    FREE_FOR_ALL = "free-for-all"
    TEAMS = "teams"
    """Each seat's outcome names its side. Seats of one side are never opponents."""
    SOLO = "solo"
    """One seat. The higher score is the better."""


class SeatFault(Exception):
    """The bot in a seat misbehaved. `detail` completes a sentence that starts with its name; it is public."""

    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(detail)
        self.fault = fault
        self.detail = detail


class Seat(Protocol):
    """One running bot, as raw text. It computes only during `receive`, so it never uses another seat's time."""

    name: str
    options: Mapping[str, str | int | float | bool]
    """The bot's own, from its bot.toml or a competition file. What they mean is up to the game."""
    charged: float
    """The seconds that its last `receive` cost it."""
    turn: int | None
    """The replay's turn that its log is now filed under. Unless a game sets it, each `receive` is a turn."""

    def send(self, text: str) -> None:
        """Queue text for the bot's standard input. Never blocks: it is delivered during the next `receive`."""

    def receive(
        self, seconds: float, until: str | None = None, *, until_prefix: str | None = None, lines: int = 1
    ) -> list[str]:
        """Let the bot think, and return its lines without their line ends.

        With `until`, return the lines before the first that equals it once trimmed and lower-cased. With
        `until_prefix`, return the lines up to and including the first that starts with it. With neither, return
        so many `lines`. Later output is kept for the next call. Raises SeatFault.
        """

    def restart(self) -> None:
        """Start the bot again in a fresh sandbox, so that it knows nothing of the match so far.

        That is for playing a deal again from another seat. Only what it writes after its last start is kept.
        """

    def note(self, text: str) -> None:
        """Add a line to the bot's private log, under its latest turn."""


@dataclass(frozen=True)
class GameMap:
    name: str
    text: str


STAND_IN_MAP = GameMap("default", "")
"""The one map of a game that has none."""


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
    options: Mapping[str, Any] = field(default_factory=dict)
    """A value for every option that the game declares."""
    round: int = 1
    live: Live = field(default_factory=Live)
    person: int | None = None
    """The seat that a person has. It is charged no time, and needs a `live.offer` before each `receive`."""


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
    side: int | None = None
    """In a game of teams. Partners have the same side, numbered from 0, and the same rank."""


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
    record: bytes | None = None
    """The game's own file of the match, in its `record` format."""


@dataclass(frozen=True)
class RecordedMatch:
    """One match, as a game has read it from its own kind of file."""

    names: Sequence[str]
    seats: Sequence[SeatOutcome]
    replay: Callable[[], Outcome]
    """Works out the frames, which an import does not need. Raises InputError."""
    map_name: str = ""
    round: int | None = None
    turns: int = 0
    ending: str = ""


@dataclass(frozen=True)
class RecordFormat:
    """The file that a game's own tools read, such as PGN."""

    title: str
    suffix: str
    """With its dot."""
    joins: bool = False
    """Records written end to end make a valid file, so many can be downloaded as one."""
    read: Callable[[bytes], Iterable[RecordedMatch]] | None = None
    """Raises InputError, which names the place."""
    read_in_sandbox: Callable[[Machine, bytes], Iterable[RecordedMatch]] | None = None
    """In place of `read`, for a reader that is a program. Only the command line has a sandbox to run it in."""
    moves: Callable[[bytes], bytes] | None = None
    """For a game whose frames do not show them: the moves in one match's record, by which a repeat is known."""
    name_event: Callable[[bytes, str], bytes] | None = None
    """Writes a title into a record as it is downloaded: that of its competition and stage, which no referee knows."""


@dataclass(frozen=True)
class PageViewer:
    """A viewer that is a whole web page. It runs in a sandboxed iframe, with no origin and no network."""

    page: Callable[[], bytes]
    """One HTML file that holds all that it needs. Raises MissingEngine if it is in a runtime that is not here."""
    wants_record: bool = False
    """It is sent the game's record as well as the replay."""
    follows_live: bool = False
    """It can be sent a running match's frames. Otherwise they are shown without it."""


@dataclass(frozen=True)
class HouseBot:
    folders: Sequence[Path]
    """Laid over one another to make the bot's upload, so that bots can share a library."""
    summary: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Laid over the folders, for a bot that the game writes itself."""
    reserves_name: bool = True
    """False for one that is added to a released game, so that an upload which could have that name still can."""

    def all_files(self) -> dict[str, bytes]:
        return {**files_in(self.folders), **self.files}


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
class Submission:
    """An upload, unpacked, as a launcher sees it."""

    files: Mapping[str, bytes]
    filename: str
    entry: str | None = None
    """From its bot.toml. It need not be a file."""
    language: str | None = None
    """Likewise."""


@dataclass(frozen=True)
class Launch:
    """How to build and start an upload that is not a whole program. It is then an ordinary seat."""

    files: Mapping[str, bytes]
    """The upload's, with the game's own laid beside them."""
    language: str
    entry: str
    """The file that is built and started, in its language's usual way."""
    args: Sequence[str] = ()
    build: str | None = None
    """A shell command, in place of the language's own."""
    run: Sequence[str] = ()
    """In place of the language's command. `{heap_mb}` stands for a heap that fits the bot's memory."""
    paths: Sequence[str] = ()
    """Absolute paths at which its folder appears too."""
    uses_runtime: bool = False
    """The game's runtime is mounted for its build and its matches, as it is for the referee."""
    notes: Sequence[str] = ()
    """For the upload's page."""
    check: Sequence[str] = ()
    """More arguments, with which it is started once after its build. What it prints joins the notes, unless it fails:
    the upload is then refused with those words."""


Launcher = Callable[[Submission], Launch | None]
"""None leaves an upload to be built as any bot is. Raises InputError for one that the game does not take."""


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
    options: Sequence[Option] = ()
    check_options: Callable[[Mapping[str, Any]], object] | None = None
    """Given a value for every option, raises InputError if they do not fit together."""
    match_seconds: Callable[[Mapping[str, Any]], float] | None = None
    """Given the options, the most that a match's bots may think in all, where `turn_seconds` does not tell it."""
    seat_counts: Sequence[int] = ()
    """The only numbers of seats that it takes, if not all from `min_seats` to `max_seats`."""
    seat_names: Sequence[str] = ()
    """Such as White and Black."""
    scoring: Scoring | None = None
    """Without it, a match of two is a duel and a larger one a free-for-all."""
    sides: Sequence[Sequence[int]] = ()
    """For teams, the side of each seat, for each number of seats: [(0, 1, 0, 1)]. Without it, results tell."""
    split_maps: Callable[[str, str], Sequence[GameMap]] | None = None
    """For a game whose map files may hold many maps: from a file's stem and text. Raises InputError."""
    runtime: Pin | None = None
    """What `ringside games install` fetches for it."""
    launcher: Launcher | None = None
    picture: Path | None = None
    """A small SVG for lists of games."""
    has_clock: Callable[[Mapping[str, Any]], bool] | None = None
    """Given the options, whether a clock of its own takes the place of `turn_seconds`, which pages then leave out."""
    record: RecordFormat | None = None
    page_viewer: PageViewer | None = None
    """In place of `viewer`."""
    extended: bool = False
    """It is a folder that workers of release 0.1.0 cannot play."""
    limits: Mapping[str, int] = field(default_factory=dict)
    """Those that it needs other than Ringside's defaults, such as `memory_mb`. A new competition starts with them."""
    any_language: bool = True
    """False if its launcher takes only its own kind of bot, so that pages do not list the site's languages."""
    live: bool = False
    """It shows its frames to `match.live` as they are made."""
    hidden_information: bool = False
    """What it shows there leaves something out, which pages then say."""
    playable: bool = False
    """A person can take a seat."""
    options_for_people: Mapping[str, Any] = field(default_factory=dict)
    """Those that a match with a person has in place of the defaults."""
    map_for_people: str = ""
    """The name of the one that such a match is on, unless another is chosen. By default, the first."""
    turn_limit: Callable[[Mapping[str, Any]], int | None] | None = None
    """Given the options, the number of turns that they put in place of `max_turns`, if they do."""
    generate_opening: Callable[[int], GameMap] | None = None
    """For a game whose contests always start alike: another start, which only `--map generated` asks for."""

    def checked_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given values, typed and under their declared names. Raises InputError, which names the option."""
        checked = checked_options(self.options, given, self.title)
        if self.check_options:
            self.check_options(with_defaults(self.options, checked))
        return checked

    def all_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """As `checked_options`, with the defaults of the rest."""
        return with_defaults(self.options, self.checked_options(given))

    def maps_in(self, stem: str, text: str) -> Sequence[GameMap]:
        """The maps in one file, each in its clean form. Raises InputError."""
        return self.split_maps(stem, text) if self.split_maps else [GameMap(stem, self.check_map(text))]

    @property
    def usual_seats(self) -> int:
        """How many play in a match, unless an organiser chooses otherwise."""
        return self.preferred_seats or self.min_seats

    @property
    def allowed_seats(self) -> Sequence[int]:
        """Every number of seats that it takes, in rising order."""
        return sorted(self.seat_counts) or range(self.min_seats, self.max_seats + 1)

    @property
    def fewest_seats(self) -> int:
        """Those of its smallest match in which a bot has an opponent. It is 1 only for a game that is played alone."""
        return next((count for count in self.allowed_seats if count > 1), 1)

    def check_seats(self, count: int) -> None:
        """Raises InputError."""
        check_seat_count(self.title, count, self.min_seats, self.max_seats, self.seat_counts)

    def seats_within(self, most: int) -> int:
        """Those of its largest match that needs no more than so many bots, or else of its smallest."""
        return max((count for count in self.allowed_seats if count <= most), default=self.min_seats)

    def scoring_for(self, seats: int) -> Scoring:
        """With one seat any game is solo, and with two it is a duel."""
        if seats <= 2:
            return Scoring.SOLO if seats == 1 else Scoring.DUEL
        return Scoring.TEAMS if self.scoring is Scoring.TEAMS else Scoring.FREE_FOR_ALL


@dataclass(frozen=True)
class Member:
    """One game of a family, as far as it is known without building it."""

    name: str
    """Lower-case letters, digits, `_` and `-`. The game's slug is FAMILY/NAME, of at most 60 characters."""
    title: str
    summary: str = ""
    featured: bool = False
    """It is shown in lists of games. The rest are built only when somebody names them."""
    group: str = ""
    """A heading for lists of games, such as "Card games"."""
    picture: Path | None = None


@dataclass(frozen=True)
class Family:
    """Many games behind one adapter. A worker that can play its first member announces the whole family."""

    slug: str
    title: str
    summary: str
    members: Callable[[], Sequence[Member]]
    game: Callable[[str], Game]
    """Builds the member of this name. Raises InputError."""
    record_suffix: str = ""
    member_of_record: Callable[[bytes], str | None] | None = None
    """Given a file with that suffix, the name of the member that it is a record of, if any."""
    why_not: Callable[[str], str | None] | None = None
    """Given a name that is not a member's, a sentence on why that game is left out, if the family knows of it."""
