"""A match's socket: frames go out, and the moves of the person who has a seat come in."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson
from channels.generic.websocket import AsyncWebsocketConsumer
from pydantic import BaseModel, Field, ValidationError

from dashboard.live import frames
from dashboard.live.frames import in_a_thread
from dashboard.live.hub import REFRESH_SECONDS
from dashboard.live.sharing import SharedCalls
from dashboard.live.sockets import BUSY, GONE, REFUSED, RUSH_PAUSE, session_key, session_viewer
from games.errors import InputError
from orchestrator.commands.playing import make_move
from orchestrator.reads import live
from orchestrator.reads.live import Admission, News

RECHECK_SECONDS = 10.0

_admissions: SharedCalls[Admission | None] = SharedCalls(RUSH_PAUSE)


class Move(BaseModel):
    question: int = Field(ge=1, lt=2**31)
    move: str = Field(max_length=10_000)


class MatchConsumer(AsyncWebsocketConsumer):
    # No such layer exists, so it has no subscription of its own. A match's sockets share that of its feed.
    channel_layer_alias = "none"
    feeding: asyncio.Task[None] | None = None
    has_seat = False

    async def connect(self) -> None:
        # Accepted first, since a browser is not told why a handshake failed.
        await self.accept()
        self.match_id = self.scope["url_route"]["kwargs"]["match_id"]
        self.feeding = asyncio.create_task(self._feed_and_close())

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self.feeding:
                self.feeding.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            move = Move.model_validate_json(text_data or "")
            await in_a_thread(self._move)(move)
        except ValidationError:
            await self._refuse('A move is {"question": NUMBER, "move": TEXT}.')
        except InputError as error:
            await self._refuse(str(error) if self.has_seat else "You have no seat in this match.")

    def _move(self, move: Move) -> None:
        make_move(session_viewer(self.scope), self.match_id, move.question, move.move)

    async def _refuse(self, reason: str) -> None:
        await self.send(orjson.dumps({"refused": reason}).decode())

    async def _admit(self) -> Admission | None:
        ask = in_a_thread(self._admission)
        # Visitors who ask together share one query.
        return await (ask() if session_key(self.scope) else _admissions.ask(self.match_id, ask))

    def _admission(self) -> Admission | None:
        viewer = session_viewer(self.scope)
        try:
            admission = live.admit(viewer, self.match_id)
        except InputError:
            return None
        self.has_seat = admission.person is not None and admission.person == viewer.user_id
        return admission

    async def _feed_and_close(self) -> None:
        with suppress(*GONE):
            await self.close(await self._feed())

    async def _feed(self) -> int | None:
        """Returns the code to close with."""
        if (admission := await self._admit()) is None:
            return REFUSED
        if not frames.has_room_for(admission):
            return BUSY
        wake = asyncio.Event()
        sent: News | None = None
        checked = told = time.monotonic()
        with frames.watching(admission, wake) as feed:
            while True:
                await wake.wait()
                if time.monotonic() - checked >= RECHECK_SECONDS:
                    checked = time.monotonic()
                    if await self._admit() is None:
                        return REFUSED
                wake.clear()
                assert feed.latest
                news = feed.since(sent.first if sent and sent.attempt == feed.latest.attempt else 0)
                if news != sent or time.monotonic() - told >= REFRESH_SECONDS:
                    told = time.monotonic()
                    await self._tell(news)
                sent = replace(news, first=news.first + len(news.frames), frames=[])
                if sent.first < len(feed.frames):
                    wake.set()
                elif not news.is_open:
                    return None

    async def _tell(self, news: News) -> None:
        question = orjson.Fragment(news.question) if self.has_seat and news.question and not news.more else None
        # The setup may be large, and is needed once.
        brief = replace(news, setup="null") if news.first else news
        await self.send(live.as_json(brief, question=question).decode())
