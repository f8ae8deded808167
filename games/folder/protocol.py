"""Our half of the referee's JSON-lines protocol. Whatever the referee does wrong is a HostFailure, never a bot's."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import orjson
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from games.errors import HostFailure
from games.interface import Choice, Fault, Match, Outcome, SeatFault, SeatOutcome
from games.machine import Process, Referee
from games.matches.endings import ending_of
from games.matches.frames import MAX_DEPTH, PackedFrames, is_too_deep
from games.plurals import enumerated
from games.seeds import derive_seed
from games.validation import describe

PROTOCOL = 1
LIBRARY = Path(__file__).with_name("library") / "ringside_referee.py"
MAX_FRAME_BYTES = 256 * 1024 * 1024
LARGE_LINE_BYTES = 1024 * 1024
MESSAGES_A_TURN = 100
"""For each seat. A referee that sends more than this over the whole match is taken to be in an endless loop."""


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Send(Message):
    do: Literal["send"]
    seat: int
    text: str


class Legal(Message):
    answer: str
    name: str = ""
    at: list[Annotated[list[float], Field(min_length=2, max_length=4)]] = []


class Receive(Message):
    do: Literal["receive"]
    seat: int
    seconds: float | None = Field(None, gt=0, le=604_800)
    until: str | None = None
    until_prefix: str | None = Field(None, min_length=1)
    lines: int | None = Field(None, ge=1, le=1_000_000)
    turn: int | None = Field(None, ge=1, le=2**31 - 1)
    legal: list[str | Legal] = []


class Frame(Message):
    do: Literal["frame"]
    frame: Any


class Show(Message):
    do: Literal["show"]
    frame: Any


class Setup(Message):
    do: Literal["setup"]
    setup: dict[str, Any]


class Note(Message):
    do: Literal["note"]
    seat: int
    text: str


class Restart(Message):
    do: Literal["restart"]
    seat: int


class Record(Message):
    do: Literal["record"]
    text: str


class LargeFrame(msgspec.Struct, forbid_unknown_fields=True):
    """Its frame is checked but never built. An engine's whole replay often comes as one."""

    do: Literal["frame"]
    frame: msgspec.Raw


class Result(Message):
    rank: int = Field(ge=1)
    score: float = Field(0, ge=-1e12, le=1e12)
    fault: Fault | None = None
    detail: str = ""
    places: list[Annotated[int, Field(ge=1)]] = []
    side: Annotated[int, Field(ge=0, le=1000)] | Annotated[str, Field(max_length=100)] | None = None
    name: str = Field("", max_length=1000)
    """Only when a record is read back, as is `Finish.more`."""


class Finish(Message):
    do: Literal["finish"]
    seats: list[Result]
    ending: str = ""
    turns: int | None = Field(None, ge=0, le=2**31 - 1)
    setup: dict[str, Any] = {}
    graph: dict[str, list[list[float]]] = {}
    more: bool = False


Order = Send | Receive | Note | Restart | Setup | Frame | Show | Record | Finish
ORDERS = ("send", "receive", "note", "restart", "setup", "frame", "show", "record", "finish")
_MESSAGE: TypeAdapter[Order] = TypeAdapter(Annotated[Order, Field(discriminator="do")])


def referee_of(files: Mapping[str, bytes], settings: Mapping[str, str | None], **more: Any) -> Referee:
    """`settings` are those of a bot.toml. A Python referee gets the library, unless it has a copy of its own."""
    own = dict(files)
    if settings["language"] == "python":
        own.setdefault(posixpath.join(posixpath.dirname(settings["entry"] or ""), LIBRARY.name), LIBRARY.read_bytes())
    # A JSON string is a TOML string too.
    lines = (b"%s = %s\n" % (key.encode(), orjson.dumps(value)) for key, value in settings.items() if value)
    return Referee(own | {"bot.toml": b"".join(lines)}, **more)


def play(referee: Referee, patience: float, match: Match, shows_frames: bool = True) -> Outcome:
    """Without `shows_frames`, onlookers see only what the referee's `show` orders hold."""
    assert match.machine, "a referee needs a sandbox of its own"
    process = match.machine.start_referee(referee)
    conversation = Conversation(match, process, shows_frames=shows_frames)
    try:
        conversation.begin()
        return conversation.outcome(conversation.listen(patience))
    except _SeatTrouble as trouble:
        raise HostFailure(str(trouble)) from None
    except HostFailure as failure:
        raise HostFailure(f"The referee failed. {failure}") from None


class _SeatTrouble(Exception):
    """A failure of the host while a bot was thinking, which is not the referee's."""


@dataclass
class Conversation:
    match: Match
    process: Process
    frames: PackedFrames = field(default_factory=PackedFrames)
    faults: dict[int, tuple[str, str]] = field(default_factory=dict)
    record: bytearray = field(default_factory=bytearray)
    setup: dict[str, Any] = field(default_factory=dict)
    shows_frames: bool = True

    def begin(self, **more: Any) -> None:
        match = self.match
        start = {
            "protocol": PROTOCOL,
            "seats": len(match.seats),
            # Every language can read 31 bits.
            "seed": derive_seed(match.seed, "referee", bits=31),
            "map": {"name": match.map.name, "text": match.map.text},
            "turn_seconds": match.turn_seconds,
            "max_turns": match.max_turns,
            "options": match.options,
            "round": match.round,
            "names": [seat.name for seat in match.seats],
            "seat_options": [seat.options for seat in match.seats],
        }
        if match.person is not None:
            start["person"] = match.person
        self._tell(start | more | ({"commands": self.process.relays} if self.process.relays else {}))

    def listen(self, patience: float) -> Finish:
        frame_bytes = 0
        max_messages = MESSAGES_A_TURN * max(len(self.match.seats), 1) * (self.match.max_turns + 100)
        for _ in range(max_messages):
            if (line := self.process.read(patience)) is None:
                raise HostFailure(f"It never sent `finish`. {self.process.post_mortem()}")
            message = _parse(line) if line.strip() else None
            if isinstance(message, Finish):
                return message
            if isinstance(message, Frame):
                if (frame_bytes := frame_bytes + len(line)) > MAX_FRAME_BYTES:
                    raise HostFailure(f"Its frames passed the limit of {MAX_FRAME_BYTES // 2**20} MB.")
                self._add_frame(message.frame)
            elif isinstance(message, Show):
                self._show(message.frame)
            elif isinstance(message, Setup):
                self.setup = message.setup
                self.match.live.set_up(message.setup)
            elif isinstance(message, Record):
                self.record += message.text.encode()
                if len(self.record) > MAX_FRAME_BYTES:
                    raise HostFailure(f"Its record passed the limit of {MAX_FRAME_BYTES // 2**20} MB.")
            elif message:
                self._drive(message)
        raise HostFailure(f"It sent {max_messages:,} messages without `finish`. It must stop after `max_turns` turns.")

    def _add_frame(self, frame: Any) -> None:
        text = memoryview(frame) if isinstance(frame, msgspec.Raw) else orjson.dumps(frame)
        self.frames.add(text)
        if self.shows_frames:
            self.match.live.show_json(text)

    def _show(self, frame: Any) -> None:
        if self.shows_frames:
            raise HostFailure("It sent `show`, which needs `hidden_information = true` in game.toml.")
        self.match.live.show_json(orjson.dumps(frame))

    def _tell(self, message: dict[str, Any]) -> None:
        self.process.write(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE))

    def _drive(self, message: Send | Receive | Note | Restart) -> None:
        seats = self.match.seats
        if self.process.relays and not isinstance(message, Note):
            raise HostFailure(f"It sent `{message.do}`, but with `relays = true` bots are reached by their commands.")
        if not 0 <= message.seat < len(seats):
            raise HostFailure(f"It named seat {message.seat}, but the seats are 0 to {len(seats) - 1}.")
        if isinstance(message, Send):
            seats[message.seat].send(message.text)
        elif isinstance(message, Note):
            seats[message.seat].note(message.text)
        elif isinstance(message, Restart):
            seats[message.seat].restart()
        else:
            answer = self._answer(message)
            if self.match.live.is_watched and not self.shows_frames:
                answer["watched"] = True
            self._tell(answer)

    def _answer(self, message: Receive) -> dict[str, Any]:
        if sum(end is not None for end in (message.until, message.until_prefix, message.lines)) > 1:
            raise HostFailure("Its `receive` may have only one of `until`, `until_prefix` and `lines`.")
        seat = self.match.seats[message.seat]
        seat.turn = message.turn
        if message.seat == self.match.person:
            self.match.live.offer([_choice(legal) for legal in message.legal])
        seconds = message.seconds or self.match.turn_seconds
        until = None if message.until is None else message.until.strip().lower()
        try:
            lines = seat.receive(seconds, until, until_prefix=message.until_prefix, lines=message.lines or 1)
            return {"lines": lines, "fault": None, "detail": "", "seconds": seat.charged}
        except SeatFault as fault:
            self.faults[message.seat] = fault.fault, fault.detail
            return {"lines": [], "fault": fault.fault, "detail": fault.detail, "seconds": seat.charged}
        except HostFailure as failure:
            raise _SeatTrouble(str(failure)) from None

    def outcome(self, finish: Finish) -> Outcome:
        count = len(self.match.seats) or max(len(finish.seats), 1)
        if len(finish.seats) != count:
            raise HostFailure(f"Its `finish` has results for {len(finish.seats)} seats, but the match has {count}.")
        # What the sandbox saw outranks the referee's guess: to an engine, running out of memory looks like a crash.
        seen = {**self.faults, **self.process.faults()}
        sides = list(dict.fromkeys(result.side for result in finish.seats))
        seats = []
        for number, result in enumerate(finish.seats):
            fault, detail = seen.get(number, (result.fault, ""))
            if result.fault == fault and result.detail:
                detail = result.detail
            if fault and not detail:
                detail = f"had a fault: {fault}"
            rank = 1 + sum(other.rank < result.rank for other in finish.seats)
            places = [min(place, count) for place in result.places]
            side = None if result.side is None else sides.index(result.side)
            verdict = Fault(fault) if fault else None
            seats.append(SeatOutcome(rank, result.score, verdict, _plain(detail, 300), places, side))
        turns = max(len(self.frames) - 1, 0) if finish.turns is None else finish.turns
        ending = _plain(finish.ending, 2000) or ending_of(seats)
        setup = finish.setup if "setup" in finish.model_fields_set else self.setup
        return Outcome(seats, turns, ending, self.frames, setup, finish.graph, bytes(self.record) or None)


def _choice(legal: str | Legal) -> Choice:
    return (
        Choice(legal, legal) if isinstance(legal, str) else Choice(legal.answer, legal.name or legal.answer, legal.at)
    )


def _plain(text: str, max_length: int) -> str:
    """It may quote a bot, and the database cannot store every character."""
    return "".join(letter if letter.isprintable() else " " for letter in text[:max_length]).strip()


def _large_frame(line: bytes, shown: str) -> Frame | None:
    """None for any other message."""
    try:
        if not line.isascii():
            line.decode()
        return Frame(do="frame", frame=msgspec.json.decode(line, type=LargeFrame).frame)
    except msgspec.ValidationError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HostFailure(f"It wrote a line that is not JSON: {shown!r}. {error}") from None


def _parse(line: bytes) -> Order:
    shown = line[:200].decode(errors="replace").strip()
    if is_too_deep(line):
        raise HostFailure(f"It sent {shown[:60]}…, whose brackets nest deeper than the limit of {MAX_DEPTH}.")
    if len(line) > LARGE_LINE_BYTES and (frame := _large_frame(line, shown)):
        return frame
    try:
        message = orjson.loads(line)
        return _MESSAGE.validate_python(message)
    except orjson.JSONDecodeError as error:
        advice = "Debugging belongs on standard error."
        if shown.startswith("{"):
            near = error.doc[max(error.pos - 20, 0) : error.pos + 20]
            advice = f"Look at {near!r}. An order is one line, with double quotes and no NaN or Infinity."
        raise HostFailure(f"It wrote a line that is not JSON: {shown!r}. {advice}") from None
    except ValidationError as error:
        if not isinstance(message, dict) or message.get("do") not in ORDERS:
            orders = enumerated(ORDERS, "or")
            raise HostFailure(f"It sent {shown}, but `do` must be {orders}.") from None
        problem = describe(error, template="`{key}` is wrong: {reason}.", noun="key", skip=1)
        raise HostFailure(f"It sent {shown}, where {problem}") from None
