"""Both ends of a live match, each with nothing at the other."""

import json

from orchestrator.matches import streams
from tests.factories import make_worker
from workers import local
from workers.contract import PersonOrder
from workers.contract.live import FrameBatch, Question, Reply
from workers.playing.live import Broadcast, PersonSeat
from workers.playing.runner import play_match


def send_frames(order, first, frames, setup=None, worker="worker", **more):
    """As the worker that claimed `order` would. Returns whether it is told that somebody watches."""
    texts = [json.dumps(frame) for frame in frames]
    batch = FrameBatch(first=first, frames=texts, setup=setup and json.dumps(setup), **more)
    return streams.add(make_worker(worker), order.attempt, batch).is_watched


def question(number, *choices):
    """Each choice is (answer, name)."""
    return Question(number=number, told="", choices=[{"answer": answer, "name": name} for answer, name in choices])


class Onlooker:
    """Watches the next match that `play_bots` plays.

    With `choose`, a person takes the place of the bot in `seat`. It is given each question, and returns a choice,
    "resign", or None to stay idle.
    """

    def __init__(self, monkeypatch, choose=None, seat=0, idle_seconds=60):
        self.broadcast = Broadcast()
        self.broadcast.is_watched = True
        self.questions = []
        self._choose = choose
        person = PersonOrder(position=seat, name="ada", idle_seconds=idle_seconds, game_seconds=600)
        if choose:
            self.broadcast.person = PersonSeat(person, self.broadcast, self._reply)

        def play(build_host, game, order, *rest):
            if choose:
                bots = [each for position, each in enumerate(order.seats) if position != seat]
                order = order.model_copy(update={"seats": bots, "person": person})
            return play_match(build_host, game, order, *rest, broadcast=self.broadcast)

        monkeypatch.setattr(local, "play_match", play)

    def _reply(self, number):
        self.questions.append(self.broadcast.question)
        chosen = self._choose(self.broadcast.question)
        if chosen == "resign":
            return Reply(resigned=True)
        return chosen and Reply(answer=chosen.answer)

    def seen(self):
        """The setup and the frames."""
        setup, frames = None, []
        while self.broadcast.has_unsent:
            batch = self.broadcast.batch()
            self.broadcast.was_sent(batch)
            setup = json.loads(batch.setup) if batch.setup else setup
            frames += map(json.loads, batch.frames)
        return setup, frames
