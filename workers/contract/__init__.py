"""All that the server and a worker know of each other: task names, routes and messages.

A Celery message only names the work. Everything else is HTTP under `/worker/v1/`, with the worker's token
as a bearer token and its name in the `Ringside-Worker` header:

    POST hello                    Hello        -> Welcome. Every HELLO_SECONDS; a silent worker is offered no work
    POST goodbye                               draining: offer it nothing more
    POST matches/<id>/claim                    -> MatchOrder
    POST attempts/<id>/renew
    POST attempts/<id>/report     MatchReport  in a parcel
    POST attempts/<id>/fail       Failure
    POST claims, reports, attempts/<id>/frames, attempts/<id>/reply    see batches.py and live.py
    POST builds/<id>/claim                     -> BuildOrder
    POST build-attempts/<id>/renew   BuildProgress
    POST build-attempts/<id>/report  BuildReport  in a parcel
    POST build-attempts/<id>/fail    Failure
    POST source-jobs/<id>/claim, source-attempts/<id>/…    see sources.py
    GET  files/<digest>                        only files that this worker's running attempts name
    GET  runtimes/<id>                         -> a Pin as JSON. Only runtimes that the site has installed
    GET  runtime-files/<digest>                a file that one of those pins
    POST packages/<attempt>/rules              -> PackageRules. These five are for a running build or match
    POST packages/<attempt>/list      PackageQuery -> the index's files of a package, as JSON, without addresses
    POST packages/<attempt>/download  PackageQuery -> one of those files
    POST packages/<attempt>/recall    PackageQuery -> Recalled
    POST packages/<attempt>/keep      SharedPackages in a parcel -> Packages

202 means that the site is still downloading the file: ask again. 424 means that the package index has failed.
409 means that there is nothing to claim, or that the attempt is stale: drop the work. 5xx and a refused
connection mean try again; a repeated report changes nothing.

features.py says how to add a field to an order.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from games.interface import Fault
from games.matches.parameters import Parameters
from workers.contract.features import Feature as Feature
from workers.contract.features import Message as Message
from workers.contract.features import features_needed as features_needed
from workers.contract.features import features_of
from workers.contract.features import pack_order as pack_order

PLAY_TASK = "ringside.play"
BUILD_TASK = "ringside.build"
SOURCE_TASK = "ringside.sources"
ROUTES = "/worker/v1/"
NAME_HEADER = "Ringside-Worker"
HELLO_SECONDS = 5
PROTOCOL = 2
"""Raised when an existing route or its meaning changes. A worker that names no number speaks 1."""
RUNTIMES_FEATURE = "feature:runtimes"
GAME_RUNTIMES_FEATURE = "feature:game-runtimes"
PACKAGES_FEATURE = "feature:packages"
BATCHES_FEATURE = "feature:batches"
SOURCE_PURPOSES = {"files": "feature:source-files", "similarity": "feature:similarity"}
"""What a source job can be for, and the feature that a worker needs for it."""
PYTHON_RUNTIME = "python-abi"
"""The name of the runtimes that stand for a Python, such as `python-abi-311x0c5a2f7e`. Packages fit one."""
NOT_INSTALLED = "was not installed."
"""In a build's note, it follows the line of a requirements.txt that was left out."""
LANGUAGES_ARE = "The languages here are"
"""End a refusal with this, and `with_languages` completes it."""
MB = 1024 * 1024

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
RuntimeId = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,59}$")]
"""A name and a digest, such as `go-081071400d27a2d3`. `csharp-system` stands for a language's other implementation."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def queue_for(abilities: Iterable[str]) -> str:
    """Workers that can do the same things share a queue."""
    return "ringside." + digest_of(",".join(sorted(abilities)).encode())[:12]


def runtime_needs(runtimes: Iterable[str]) -> set[str]:
    """What a worker must have announced to play a build that was made with these."""
    needs = {f"runtime:{runtime}" for runtime in runtimes}
    return needs | {RUNTIMES_FEATURE} if needs else needs


def runtime_name(runtime: str) -> str:
    return runtime.rpartition("-")[0]


def with_languages(refusal: str, titles: Iterable[str]) -> str:
    """A refusal that ends by listing every language that a worker knows of lists only these instead."""
    names = ", ".join(sorted(set(titles), key=str.lower)) or "none"
    listing = f"{LANGUAGES_ARE}: {names}."
    if "An organiser adds" not in refusal:
        listing += " An organiser can add more, and `ringside languages` says how."
    return re.sub(r"The languages (?:here )?are\b.*$", lambda _: listing, refusal)


def verified_broker(url: str) -> str:
    """Celery checks no certificate unless the address asks it to."""
    if not url.lower().startswith("rediss:") or "ssl_cert_reqs=" in url:
        return url
    return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required&ssl_check_hostname=true"


class Limits(Message):
    """The `[limits]` table of a competition. A turn's time and the turn limit default to the game's own."""

    model_config = ConfigDict(extra="forbid")

    upload_mb: int = Field(50, ge=1, le=500)
    unpacked_mb: int = Field(250, ge=1, le=4096)
    upload_files: int = Field(5000, ge=1, le=100_000)
    build_seconds: int = Field(300, ge=1, le=7200)
    build_memory_mb: int = Field(2048, ge=64, le=262_144)
    memory_mb: int = Field(1024, ge=16, le=262_144)
    processes: int = Field(64, ge=4, le=4096)
    scratch_mb: int = Field(64, ge=1, le=16_384)
    turn_seconds: float | None = Field(None, gt=0, le=3600)
    max_turns: int | None = Field(None, ge=1, le=1_000_000)
    output_kb: int = Field(1024, ge=1, le=65_536)
    log_kb: int = Field(64, ge=1, le=4096)
    learning_mb: int = Field(10, ge=1, le=500)
    learning_files: int = Field(1000, ge=1, le=100_000)
    match_seconds: Annotated[int | None, Feature("match-time-limit")] = Field(None, ge=1, le=604_800)


class LanguageNote(Message):
    """What a worker says of a language in its tables, whether or not it has the tools."""

    title: str
    libraries: list[str] = []
    """What its bots can use besides the standard library."""
    how_to_add: str = ""
    """What an organiser does on a worker that lacks it."""
    secondary: bool = False
    """An upload in it is refused, and not kept waiting, if none of the site's workers has the tools."""


class Hello(Message):
    slots: int = Field(ge=1, le=4096)
    abilities: dict[str, str]
    """`language:go`, `runtime:ID`, `game:SLUG`, `feature:…` -> its version. It consumes `queue_for(abilities)`."""
    isolation: str = Field(max_length=100)
    problem: str = ""
    """Why it cannot work just now, such as a full disk. It is offered nothing until this is empty."""
    protocol: int = Field(1, ge=1, le=10_000)
    probe_passed: bool = False
    """It has tested itself since the last Welcome asked it to, and found nothing wrong."""
    languages: dict[str, LanguageNote] = {}
    runtime_problems: dict[RuntimeId, Annotated[str, Field(max_length=1000)]] = {}
    """Why it could not get a runtime that the site offered."""


class Welcome(Message):
    probe: bool = False
    """The worker is suspended, and may come back once it has tested itself."""
    runtimes: list[RuntimeId] = []
    """The site has these and the worker has not announced them, so it is to fetch them."""


class PackageRules(Message):
    """What a requirements.txt may have installed."""

    enabled: bool = True
    allowed: list[str] = []
    """If there are any, the only packages that it may name. What they depend on comes with them."""
    max_mb: int = Field(500, ge=1)
    """For all its packages together, unpacked."""
    seconds: int = Field(600, ge=1)
    waits: bool = True
    """For an index that is down. Otherwise a program is built without its packages, if it starts so."""

    @property
    def max_bytes(self) -> int:
        return self.max_mb * MB


class Packages(Message):
    """What was installed for a requirements.txt."""

    digest: Digest
    """Of a packed folder, which goes on PYTHONPATH."""
    versions: dict[str, str]
    python: RuntimeId
    """They work only on a worker that announces `runtime:ID` for this."""


class PackageQuery(Message):
    name: str = Field("", max_length=500)
    file: str = Field("", max_length=500)
    key: Digest | None = None
    """Stands for a set of requirements and a Python."""


class Recalled(Message):
    packages: Packages | None = None
    versions: dict[str, str] = {}
    """If their files have been lost: what they were, so that the same can be installed again."""


class SharedPackages(Message):
    key: Digest
    packages: Packages


class Refusal(Message):
    """The body of an answer that is not a success."""

    error: str = ""
    rest_seconds: float = Field(0, ge=0, le=60)
    """How long the slot should leave its queue to other workers."""
    is_outage: bool = False
    """The work is to wait for the package index, so failing for this reason does not count against it."""


class GameRef(Message):
    slug: str
    bundle: Digest | None = None
    """A game that is not installed on workers travels as a packed folder."""
    extended: Annotated[bool, Feature("extended-games")] = False
    """Its game.toml or its referee uses what release 0.1.0 did not have."""
    runtime: Annotated[RuntimeId | None, Feature("game-runtimes")] = None
    """The game's runtime. It is played with exactly this one, by a worker that announces `runtime:ID`."""


class Program(Message):
    """A built bot. The server stores this and hands it back; `launch` means something to workers only."""

    artifact: Digest
    language: str = Field(max_length=40)
    runtime: str = Field(max_length=200)
    """The toolchain's version, for people."""
    command: str
    """What is run, for people."""
    launch: dict[str, Any]
    runtimes: Annotated[list[RuntimeId], Feature("runtimes")] = Field([], max_length=50)
    """Those that it was built with. It plays only on a worker that announces `runtime:ID` for each."""
    parameters: Annotated[Parameters, Feature("bot-parameters")] = Field(default_factory=Parameters)
    """From its bot.toml."""
    packages: Annotated[Packages | None, Feature("packages")] = None

    @property
    def needed_runtimes(self) -> list[str]:
        return [*self.runtimes, self.packages.python] if self.packages else self.runtimes

    @property
    def digests(self) -> list[str]:
        """Of the files that it plays from."""
        return [self.artifact, self.packages.digest] if self.packages else [self.artifact]


def seat_environment(name: str, opponents: Iterable[str], game_map: str, number: int, seed: int) -> dict[str, str]:
    """What a bot is told of its match in round `number`."""
    return {
        "RINGSIDE_NAME": name,
        "RINGSIDE_OPPONENTS": ",".join(opponents),
        "RINGSIDE_MAP": game_map,
        "RINGSIDE_ROUND": str(number),
        "RINGSIDE_SEED": str(seed),
    }


class SeatOrder(Message):
    name: str
    """For the replay."""
    program: Program
    environment: dict[str, str]
    read: dict[str, Digest] = {}
    """The learning snapshot: path -> digest."""
    keep_writes: bool = False
    parameters: Annotated[Parameters, Feature("bot-parameters")] = Field(default_factory=Parameters)
    """Laid over the program's own."""


class PersonOrder(Message):
    position: int
    """The bots of `seats` fill the other seats, in order."""
    name: str
    idle_seconds: float
    game_seconds: float
    """They lose if one move takes longer than the first, or the whole game longer than this."""


class MatchOrder(Message):
    attempt: str
    lease_seconds: float
    game: GameRef
    map_name: str
    map_text: str
    seed: int
    limits: Limits
    seats: list[SeatOrder]
    options: Annotated[dict[str, Any], Feature("game-options")] = {}
    """A value for every option that the game declares."""
    person: Annotated[PersonOrder | None, Feature("people")] = None


class SeatReport(Message):
    rank: int = Field(ge=1)
    score: float
    fault: Fault | None = None
    detail: str = ""
    exit_status: int | None = None
    log: str = ""
    """Standard error, capped; private."""
    log_marks: list[tuple[int, int]] = []
    """(turn, offset in `log`) where each turn's logging starts."""
    drawings: str = Field("", max_length=4 * MB)
    """Its `@draw` lines, packed by games/matches/drawings.py; private."""
    turn_ms: list[float] = []
    """The time charged for each turn."""
    rounds_first: int = 0
    rounds_played: int = 0
    """For games made of several rounds: how many of them this seat finished first, of how many."""
    places: list[Annotated[int, Field(ge=1, le=1000)]] = []
    """Likewise, where it finished in each of them."""
    side: int | None = Field(None, ge=0, le=1000)
    """In a game of teams."""
    writes: dict[str, Digest] = {}
    """What the bot left in write/: path -> digest of a file in the parcel."""
    write_problem: str = ""
    """What was not kept from write/, and why; for the owner."""


class MatchReport(Message):
    seats: list[SeatReport]
    turns: int = Field(ge=0)
    ending: str
    isolation: str = Field(max_length=100)
    replay: Digest
    """A gzipped replay in the parcel."""
    record: Digest | None = None
    """The game's own record, gzipped, in the parcel."""


class BuildOrder(Message):
    attempt: str
    lease_seconds: float
    game: GameRef
    source: Digest
    filename: str
    limits: Limits


class BuildProgress(Message):
    log: str
    """The whole log so far."""


class BuildReport(Message):
    status: Literal["built", "refused", "needs-language"]
    """`refused` is the upload's own fault. `needs-language` sends it to a worker that has `language`."""
    language: str = Field("", max_length=40)
    program: Program | None = None
    """Its artifact is in the parcel."""
    error: str = ""
    repairs: list[str] = []
    log: str = ""


class Failure(Message):
    reason: str
    counts: bool = True
    """False when the work is not to blame (a full disk, a shutdown), so that it is retried without limit."""
    unfit: bool = False
    """The worker then tested itself and failed, so it is to be suspended."""


_MARKED = frozenset(feature for kind in Message.__subclasses__() for feature in features_of(kind).values())
FEATURES = _MARKED.union(SOURCE_PURPOSES.values(), [BATCHES_FEATURE])
