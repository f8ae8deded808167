"""What a running match has to show, and a person's seat in it. service/live.py carries both to the site."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from time import monotonic
from typing import Any

import orjson

from games.errors import HostFailure
from games.interface import Choice, Fault, Live, Seat, SeatFault, SeatOutcome
from workers.contract import MB, PersonOrder
from workers.contract.live import MAX_STREAM_BYTES, FrameBatch, Question, Reply
from workers.playing.seats import BotSeat

BATCH_BYTES = MB
BATCH_FRAMES = 2000
MAX_FRAME_BYTES = 8 * MB
MAX_TOLD = 20_000


class Broadcast(Live):
    """The match's thread only appends. Another thread encodes, and only for somebody who is watching."""

    def __init__(self, shows_frames: bool = True) -> None:
        """Without `shows_frames` it carries only the questions to a person."""
        self.person: PersonSeat | None = None
        self.news = threading.Event()
        self._seats: list[BotSeat | PersonSeat] = []
        self.choices: Sequence[Choice] = ()
        self.question: Question | None = None
        self.unreached_at = 0.0
        """When the site last could not be sent anything."""
        self.failure = ""
        """Why nothing more will be sent."""
        self._setup: Mapping[str, Any] = {}
        self._unsent: deque[Any] = deque()
        self._takes_frames = shows_frames
        self._kept_bytes = 0
        self._sent = 0
        self._sent_bytes = 0
        self._is_cut = False

    def seat(self, bots: Sequence[BotSeat]) -> Sequence[Seat]:
        """Returns all of the match's seats, with the person's among them."""
        self._seats = list(bots)
        if self.person:
            self._seats.insert(self.person.position, self.person)
        return self._seats

    def set_up(self, setup: Mapping[str, Any]) -> None:
        self._setup = setup

    def show(self, frame: Any) -> None:
        if self._takes_frames:
            self._unsent.append(frame)
            if self.is_watched:
                self.news.set()

    def show_json(self, frame: bytes | memoryview) -> None:
        self._kept_bytes += len(frame)
        if self._kept_bytes > MAX_STREAM_BYTES:
            self._cut()
        self.show(orjson.Fragment(bytes(frame)))

    def offer(self, choices: Sequence[Choice]) -> None:
        self.choices = choices

    def _cut(self) -> None:
        self._takes_frames = False
        self._is_cut = True

    @property
    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def batch(self) -> FrameBatch:
        """The oldest frames that the site has not had."""
        question = self.question
        waiting = self._unsent.copy()
        frames: list[str] = []
        size = 0
        for frame in islice(waiting, BATCH_FRAMES):
            text = orjson.dumps(frame)
            if len(text) > MAX_FRAME_BYTES or self._sent_bytes + size + len(text) > MAX_STREAM_BYTES:
                self._cut()
                self._unsent = deque(islice(waiting, len(frames)))
                break
            frames.append(text.decode())
            if (size := size + len(text)) > BATCH_BYTES:
                break
        return FrameBatch(
            first=self._sent,
            frames=frames,
            setup=orjson.dumps(self._setup).decode() if frames and not self._sent else None,
            seconds=[round(sum(seat.turn_ms) / 1000, 2) for seat in self._seats],
            is_cut=self._is_cut,
            # A person is not asked before they can see the position.
            question=question if len(frames) == len(waiting) or self._is_cut else None,
        )

    def was_sent(self, batch: FrameBatch) -> None:
        for _ in batch.frames:
            self._unsent.popleft()
        self._sent += len(batch.frames)
        self._sent_bytes += sum(map(len, batch.frames))


class PersonSeat:
    """A `Seat` whose answers come from the site, which has already checked that each is among the choices."""

    def __init__(self, order: PersonOrder, broadcast: Broadcast, reply_to: Callable[[int], Reply | None]) -> None:
        """`reply_to` waits a little for the reply to that question."""
        self.name = order.name
        self.position = order.position
        self.options: Mapping[str, str | int | float | bool] = {}
        self.charged = 0.0
        self.turn: int | None = None
        self.turn_ms: list[float] = []
        self._order = order
        self._broadcast = broadcast
        self._reply_to = reply_to
        self._told = ""
        self._asked = 0
        self._left: SeatFault | None = None
        self._last_moment = monotonic() + order.game_seconds

    def send(self, text: str) -> None:
        self._told = (self._told + text)[-MAX_TOLD:]

    def restart(self) -> None:
        """Nothing can make a person forget."""

    def note(self, text: str) -> None:
        self.send(f"{text}\n")

    def receive(
        self, seconds: float, until: str | None = None, *, until_prefix: str | None = None, lines: int = 1
    ) -> list[str]:
        if self._left:
            raise self._left
        broadcast = self._broadcast
        if not broadcast.choices:
            raise HostFailure("The game asked a person to move, and listed no legal actions.")
        self._asked += 1
        broadcast.question = Question(number=self._asked, told=self._told, choices=list(broadcast.choices))
        broadcast.news.set()
        broadcast.choices = ()
        self._told = ""
        asked_at = monotonic()
        answer = self._wait()
        self.turn_ms.append(1000 * (monotonic() - asked_at))
        broadcast.question = None
        return answer.split("\n")

    def _wait(self) -> str:
        """Nobody is idle who could not be asked."""
        broadcast = self._broadcast
        idle_at = monotonic() + self._order.idle_seconds
        while (reply := self._reply_to(self._asked)) is None:
            if broadcast.failure:
                raise HostFailure(f"The person could not be asked to move. {broadcast.failure}")
            idle_at = max(idle_at, broadcast.unreached_at + self._order.idle_seconds)
            if monotonic() > min(idle_at, self._last_moment):
                break
        if reply and not reply.resigned:
            return reply.answer
        how = "left the game" if monotonic() > idle_at else "ran out of time"
        # To a referee, a seat that will never answer again has crashed.
        self._left = SeatFault(Fault.CRASH, "resigned" if reply else how)
        raise self._left

    def without_fault(self, result: SeatOutcome) -> SeatOutcome:
        return replace(result, fault=None) if self._left else result
