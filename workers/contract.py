"""All that the server and a worker know of each other: task names, routes and messages.

A Celery message only names the work. Everything else is HTTP under `/worker/v1/`, with the worker's token
as a bearer token and its name in the `Ringside-Worker` header:

    POST hello                    Hello        every HELLO_SECONDS; a silent worker is offered no work
    POST goodbye                               draining: offer it nothing more
    POST matches/<id>/claim                    -> MatchOrder
    POST attempts/<id>/renew
    POST attempts/<id>/report     MatchReport  in a parcel
    POST attempts/<id>/fail       Failure
    POST builds/<id>/claim                     -> BuildOrder
    POST build-attempts/<id>/renew   BuildProgress
    POST build-attempts/<id>/report  BuildReport  in a parcel
    POST build-attempts/<id>/fail    Failure
    GET  files/<digest>                        only files that this worker's running attempts name

409 means that there is nothing to claim, or that the attempt is stale: drop the work. 5xx and a refused
connection mean try again; a repeated report changes nothing.
"""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar

import orjson
from pydantic import BaseModel, ConfigDict, Field

from games.interface import Fault

PLAY_TASK = "ringside.play"
BUILD_TASK = "ringside.build"
ROUTES = "/worker/v1/"
NAME_HEADER = "Ringside-Worker"
HELLO_SECONDS = 5
MB = 1024 * 1024

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def queue_for(abilities: Iterable[str]) -> str:
    """Workers that can do the same things share a queue."""
    return "ringside." + digest_of(",".join(sorted(abilities)).encode())[:12]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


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


class Hello(Message):
    slots: int = Field(ge=1, le=4096)
    abilities: dict[str, str]
    """`language:python`, `game:planet-wars`… -> its version. The worker consumes `queue_for(abilities)`."""
    isolation: str = Field(max_length=100)
    problem: str = ""
    """Why it cannot work just now, such as a full disk. It is offered nothing until this is empty."""


class GameRef(Message):
    slug: str
    bundle: Digest | None = None
    """A game that is not installed on workers travels as a packed folder."""


class Program(Message):
    """A built bot. The server stores this and hands it back; `launch` means something to workers only."""

    artifact: Digest
    language: str = Field(max_length=40)
    runtime: str = Field(max_length=200)
    """The toolchain's version, for people."""
    command: str
    """What is run, for people."""
    launch: dict[str, Any]


class SeatOrder(Message):
    name: str
    """For the replay."""
    program: Program
    environment: dict[str, str]
    """The RINGSIDE_* variables."""
    read: dict[str, Digest] = {}
    """The learning snapshot: path -> digest."""
    keep_writes: bool = False


class MatchOrder(Message):
    attempt: str
    lease_seconds: float
    game: GameRef
    map_name: str
    map_text: str
    seed: int
    limits: Limits
    seats: list[SeatOrder]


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
    turn_ms: list[float] = []
    """The time charged for each turn."""
    rounds_first: int = 0
    rounds_played: int = 0
    """For games made of several rounds: how many of them this seat finished first, of how many."""
    places: list[Annotated[int, Field(ge=1, le=1000)]] = []
    """Likewise, where it finished in each of them."""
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


M = TypeVar("M", bound=Message)


def pack_parcel(message: Message, files: Mapping[str, bytes]) -> bytes:
    """A message and files by digest in one body: two lines of JSON, then the files end to end."""
    sizes = orjson.dumps({digest: len(content) for digest, content in files.items()})
    return b"".join([message.model_dump_json().encode(), b"\n", sizes, b"\n", *files.values()])


def open_parcel(kind: type[M], body: bytes) -> tuple[M, dict[str, bytes]]:
    """Raises ValueError if the parcel is malformed or a file does not match its digest."""
    message, sizes, rest = body.split(b"\n", 2)
    files = {}
    offset = 0
    for digest, size in orjson.loads(sizes).items():
        files[digest] = rest[offset : offset + size]
        offset += size
        if digest_of(files[digest]) != digest:
            raise ValueError(f"File {digest} did not arrive whole.")
    return kind.model_validate_json(message), files
