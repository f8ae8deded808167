"""Seats that need no process, for tests of the referee."""

from games.interface import GameMap, Match
from games.planet_wars.game import GAME


class ScriptedSeat:
    """Answers each turn with the next text, or raises it if it is an exception; then passes for ever."""

    name = "scripted"

    def __init__(self, replies=()):
        self.replies, self.lines = list(replies), []
        self.states, self.allowances = [], []

    def send(self, text):
        self.states.append(text)

    def receive(self, seconds, until=None):
        self.allowances.append(seconds)
        reply = self.replies.pop(0) if self.replies else "go\n"
        if isinstance(reply, Exception):
            raise reply
        self.lines += reply.split("\n")[:-1]
        end = [line.strip().lower() for line in self.lines].index(until)
        answer, self.lines = self.lines[:end], self.lines[end + 1 :]
        return answer


def play(map_text, first=(), second=(), turns=1):
    seats = [ScriptedSeat(first), ScriptedSeat(second)]
    return GAME.play(Match(0, GameMap("test", map_text), seats, 1.0, turns)), seats


def reply(orders):
    return "".join(f"{source} {destination} {ships}\n" for source, destination, ships in orders) + "go\n"
