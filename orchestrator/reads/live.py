"""A match while it runs: its frames so far, and what a person in it is being asked."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

import msgspec
import orjson

from games.matches.replays import unzipped
from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.catalogue import address_in, known_game
from orchestrator.errors import NotFound
from orchestrator.infra.notify import listen as listen
from orchestrator.infra.notify import listening as listening
from orchestrator.infra.notify import stream_group as stream_group
from orchestrator.infra.optional_writes import unless_locked
from orchestrator.matches import streams
from orchestrator.models import Attempt, Lease, Match, Stage, Stream, StreamPart
from orchestrator.reads.downloads import LostFile
from orchestrator.reads.match_details import address_of, find, whole_replay
from workers.contract import MB
from workers.contract.live import PEOPLE_FEATURE

MAX_BYTES = 2 * MB
"""Of frames at a time, give or take a batch."""
MAX_CANDIDATES = 20
NOT_LIVE = "This game cannot be watched while it is played. Its replay comes when it ends."
OLD_WORKER = "The worker that is playing it is too old to show it live. Its replay comes when it ends."
TOO_LONG = "This match has grown too large to follow live. Its replay comes when it ends."


@dataclass(frozen=True)
class Admission:
    """Everyone who may watch a match sees the same frames, so readers can share one of these."""

    key: int
    match_id: str
    is_live: bool
    """Its game shows frames."""
    person: int | None
    """The user who has a seat in it."""


@dataclass(frozen=True)
class News:
    state: str
    attempt: int = 0
    """From 1, or 0 before the first. Frames start again when it changes."""
    restarted: bool = False
    """An attempt before this one gave no result."""
    setup: str = "{}"
    """As JSON text, like each frame and the question."""
    first: int = 0
    frames: list[str] = field(default_factory=list)
    more: bool = False
    seconds: list[float] = field(default_factory=list)
    problem: str = ""
    """Why no frames are coming."""
    question: str = ""

    @property
    def is_open(self) -> bool:
        return self.state in Match.OPEN


class _Replay(msgspec.Struct):
    frames: list[msgspec.Raw]
    setup: msgspec.Raw = msgspec.field(default_factory=lambda: msgspec.Raw(b"{}"))


def admit(viewer: Viewer, match_id: str) -> Admission:
    match = find(viewer, match_id, "map", "terms", "stage__terms", "competition")
    if not access.sees_play(viewer, match):
        raise NotFound
    game = known_game(address_of(match))
    person = match.requested_by_id if match.kind == Match.Kind.PERSON else None
    return Admission(match.pk, match.public_id, bool(game and game.live), person)


def news(admission: Admission, first: int, attempt: int | None = None) -> News:
    """From frame `first`, or from the start if another `attempt` has begun. Asking counts as watching."""
    state = Match.objects.filter(pk=admission.key).values_list("state", flat=True).first() or Match.State.VOID
    attempts = list(Attempt.objects.filter(match=admission.key).order_by("pk").values_list("public_id", "state"))
    unfinished = [ending for _, ending in attempts if ending != Lease.State.RUNNING][-1:]
    restarted = unfinished in ([Lease.State.FAILED], [Lease.State.LOST])
    first = first if attempt in (None, len(attempts)) else 0
    found = News(state, len(attempts), restarted, first=first, problem="" if admission.is_live else NOT_LIVE)
    if state != Match.State.RUNNING or not (admission.is_live or admission.person):
        return found
    attempt_id = attempts[-1][0]
    with unless_locked():
        streams.watch(admission.key)
    if stream := Stream.objects.filter(pk=admission.key, attempt=attempt_id).first():
        return _with_frames(found, stream)
    is_old = not Attempt.objects.filter(public_id=attempt_id, worker__abilities__has_key=PEOPLE_FEATURE).exists()
    return replace(found, problem=OLD_WORKER) if is_old else found


def _with_frames(found: News, stream: Stream) -> News:
    parts = StreamPart.objects.filter(stream=stream, stream__attempt=stream.attempt)
    wanted = parts.filter(end__gt=found.first, end__lte=stream.count).order_by("end")
    frames: list[str] = []
    size = 0
    for end, text in wanted.values_list("end", "frames").iterator(20) if stream.count > found.first else ():
        frames += text.split("\n")[found.first + len(frames) - end :]
        if (size := size + len(text)) > MAX_BYTES:
            break
    more = found.first + len(frames) < stream.count
    return replace(
        found,
        setup=stream.setup,
        frames=frames,
        more=more,
        seconds=stream.seconds,
        problem=TOO_LONG if stream.is_cut else found.problem,
        question="" if more or stream.resigned else stream.question,
    )


def frames_after(viewer: Viewer, match_id: str, after: int) -> News:
    """Once it has ended they are the replay's, with nothing left out."""
    found = replace(news(admit(viewer, match_id), after + 1), question="")
    accepted = None if found.is_open else find(viewer, match_id).accepted
    if not (accepted and accepted.has_replay):
        return found
    try:
        replay = msgspec.json.decode(unzipped(whole_replay(viewer, match_id)), type=_Replay)
    except msgspec.DecodeError:
        raise LostFile("This match’s replay") from None
    frames = [bytes(frame).decode() for frame in replay.frames[after + 1 :]]
    return replace(found, setup=bytes(replay.setup).decode(), frames=frames, problem="")


def as_json(found: News, **more: object) -> bytes:
    """Its frames are spliced in as they are."""
    told = {name: getattr(found, name) for name in ("state", "attempt", "restarted", "first", "more", "seconds")}
    told["problem"] = found.problem
    told["setup"] = orjson.Fragment(found.setup)
    told["frames"] = orjson.Fragment(f"[{','.join(found.frames)}]")
    return orjson.dumps(told | more)


def has_open_play(viewer: Viewer) -> bool:
    """Between two of a stage's matches none may be running, so this asks only about the stage."""
    return bool(_open_stages(viewer))


def match_to_watch(viewer: Viewer) -> str | None:
    """One that has just begun or is about to, in the stage whose matches last longest."""
    for stage in sorted(_open_stages(viewer), key=_length_of_latest, reverse=True):
        shown = Match.objects.filter(stage=stage, round__released=True, map__secret_of=None)
        running = shown.filter(state=Match.State.RUNNING).order_by("-pk")
        ready = shown.filter(state=Match.State.READY).order_by("pk")
        if match := running.first() or ready.first():
            return match.public_id
    return None


def _open_stages(viewer: Viewer) -> list[Stage]:
    """Those that are being played in the open, in a game that can be watched."""
    competitions = access.visible_competitions(viewer).filter(paused=False, imported=False)
    running = Stage.objects.filter(state=Stage.State.RUNNING, public_state=Stage.State.RUNNING)
    stages = running.filter(competition__in=competitions, hidden=False, secret_maps=None)
    newest = stages.select_related("competition").order_by("-pk")[:MAX_CANDIDATES]
    return [stage for stage in newest if (game := known_game(address_in(stage.competition))) and game.live]


def _length_of_latest(stage: Stage) -> timedelta:
    finished = Match.objects.filter(stage=stage, finished_at__isnull=False).order_by("-finished_at")
    for seconds, started, ended in finished.values_list("accepted__seconds", "accepted__started_at", "finished_at")[:1]:
        if seconds is not None:
            return timedelta(seconds=seconds)
        if started and ended:
            return ended - started
    return timedelta.max
