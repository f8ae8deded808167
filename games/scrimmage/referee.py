"""Plays a match: kick-offs, halves, the time bank, and what is said to the bots and recorded for the viewer."""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import orjson

from games.interface import Bank, Fault, Match, Outcome, SeatFault, SeatOutcome
from games.scrimmage.choices import choices_for
from games.scrimmage.formations import read_formation
from games.scrimmage.kit import scrimmage as rules
from games.scrimmage.kit.scrimmage import NOBODY, ROLES, TEAM, Action, Dice, State, X, Y
from games.seeds import derive_seed

LANDING_COLUMNS = range(2, 6)
LANDING_ROWS = range(1, rules.HEIGHT - 1)
SETUP = {"width": rules.WIDTH, "height": rules.HEIGHT, "roles": [role.name for role in ROLES]}


class _Stopped(Exception):
    """By a fault, or at the limit on turns."""


class _Game:
    def __init__(self, match: Match) -> None:
        self.match = match
        self.formation = read_formation(match.map.text)
        self.dice = Dice(random.Random(derive_seed(match.seed, "dice", bits=63)))
        self.banks = [Bank(match.options["bank_seconds"], free=match.turn_seconds) for _ in match.seats]
        self.frames: list[dict[str, Any]] = []
        self.chapters: list[dict[str, Any]] = []
        self.fault: SeatFault | None = None
        self.half = 0
        self.seat = 0
        """The one to move, whose view `state` is."""
        self.setup = SETUP | {"chapters": [], "turns_a_half": match.options["turns_a_half"]}
        self.state = State(self.formation, 0)

    def play(self) -> None:
        self.match.live.set_up(self.setup)
        self.play_half(receiver=0)
        self.play_half(receiver=1)
        if self.is_level and self.match.options["extra_time"]:
            self.play_half(receiver=self.dice.pick([0, 1]), is_extra=True)

    @property
    def is_level(self) -> bool:
        return self.state.score[0] == self.state.score[1]

    def play_half(self, receiver: int, is_extra: bool = False) -> None:
        if self.seat != receiver:
            self.hand_over()
        self.half += 1
        rerolls = self.match.options["rerolls"]
        self.state = self.state._replace(turns_left=2 * self.match.options["turns_a_half"], rerolls=(rerolls, rerolls))
        self.chapters.append({"title": "Extra time" if is_extra else f"Half {self.half}", "turn": len(self.frames)})
        is_kick_off = True
        while self.state.turns_left and (self.is_level or not is_extra):
            if is_kick_off:
                self.state = kicked_off(self.state, self.formation, self.dice)
                self.record({"kind": "kick-off"})
            while not self.state.ended:
                self.act()
            is_kick_off = self.state.ended == "touchdown"
            self.hand_over()

    def hand_over(self) -> None:
        self.state = rules.handed_over(self.state)
        self.seat = 1 - self.seat

    def act(self) -> None:
        if len(self.frames) > self.match.max_turns:
            raise _Stopped
        legal = rules.legal_actions(self.state)
        action, reroll = self.ask(legal) if len(legal) > 1 else (rules.END, False)
        start = self.state
        self.dice.rolls = []
        self.state = rules.play(start, action, self.dice, reroll)
        if action is not rules.END:
            self.record(self.event(start, action))

    def ask(self, legal: Sequence[Action]) -> tuple[Action, bool]:
        seat = self.match.seats[self.seat]
        bank = self.banks[self.seat]
        seat.turn = len(self.frames)
        seat.send(message_for(self.state, legal, self.half, bank.left))
        if self.seat == self.match.person:
            self.match.live.offer(choices_for(self.state, legal))
        try:
            answer = seat.receive(bank.deadline)[0]
        except SeatFault as fault:
            self.fault = SeatFault(fault.fault, "ran out of time") if fault.fault is Fault.TIMEOUT else fault
            raise _Stopped from None
        bank.charge(seat.charged)
        words = answer.lower().split()
        number = words[0] if words and len(words[0]) < 6 and words[0].isascii() else ""
        if not number.isdigit() or int(number) >= len(legal) or words[1:] not in ([], ["reroll"]):
            seat.note(f"{answer[:100]!r} is not an id from 0 to {len(legal) - 1}, alone or followed by `reroll`.")
            self.fault = SeatFault(Fault.ILLEGAL, "chose no legal action")
            raise _Stopped
        return legal[int(number)], len(words) == 2

    def event(self, start: State, action: Action) -> dict[str, Any]:
        event = {
            "kind": action.kind,
            "player": self.number(action.player),
            "path": [self.place(square) for square in (start.squares[action.player], *(action.path or [action.to]))],
            "dice": self.dice.rolls,
            "chance": round(action.chance, 3),
            "ended": self.state.ended,
        }
        if action.kind != "move":
            event["other"] = self.number(start.squares.index(action.to))
        if action.kind == "block":
            event["edge"] = action.edge
        return event

    def record(self, event: Mapping[str, Any]) -> None:
        """A frame is as the first seat sees the pitch."""
        state = self.state
        players = [self.number(number) for number in range(2 * TEAM)]
        self.frames.append(
            {
                "players": [[*self.place(state.squares[player]), int(player in state.down)] for player in players],
                "ball": self.place(state.ball),
                "carrier": None if state.carrier == NOBODY else self.number(state.carrier),
                "score": self.by_seat(state.score),
                "rerolls": self.by_seat(state.rerolls),
                "half": self.half,
                "turn": self.match.options["turns_a_half"] - (state.turns_left - 1) // 2,
                "seat": self.seat,
                "event": event,
            }
        )
        self.match.live.show(self.frames[-1])

    def number(self, player: int) -> int:
        return (player + TEAM * self.seat) % (2 * TEAM)

    def place(self, square: int) -> list[int]:
        return [X[rules.MIRRORED[square] if self.seat else square], Y[square]]

    def by_seat(self, pair: tuple[int, int]) -> list[int]:
        return [pair[self.seat], pair[1 - self.seat]]

    def outcome(self) -> Outcome:
        scores = self.by_seat(self.state.score)
        seats = [SeatOutcome(1 if score == max(scores) else 2, score) for score in scores]
        result = f"{max(scores)}–{min(scores)}"
        ending = f"Drawn {result}." if scores[0] == scores[1] else f"{{{scores.index(max(scores))}}} won {result}."
        if self.half == 3 and not self.is_level:
            ending = ending.replace(".", " in extra time.")
        if self.fault:
            detail = f"{self.fault.detail} in half {self.half}"
            seats = [SeatOutcome(1, score) for score in scores]
            seats[self.seat] = SeatOutcome(2, scores[self.seat], self.fault.fault, detail)
            ending = f"{{{1 - self.seat}}} won: {{{self.seat}}} {detail}."
        setup = self.setup | {"chapters": self.chapters}
        graph = {"Touchdowns": [[frame["score"][seat] for frame in self.frames] for seat in (0, 1)]}
        return Outcome(seats, len(self.frames) - 1, ending, self.frames, setup, graph)


def play(match: Match) -> Outcome:
    game = _Game(match)
    with suppress(_Stopped):
        game.play()
    return game.outcome()


def kicked_off(state: State, formation: tuple[int, ...], dice: Dice) -> State:
    """The side to move receives."""
    landings = [rules.WIDTH * y + x for y in LANDING_ROWS for x in LANDING_COLUMNS]
    ball = dice.pick([square for square in landings if square not in formation])
    return State(formation, ball, score=state.score, rerolls=state.rerolls, turns_left=state.turns_left)


def message_for(state: State, legal: Sequence[Action], half: int, bank: float) -> str:
    players = [
        {
            "role": ROLES[player].name,
            "x": X[square],
            "y": Y[square],
            "down": int(player in state.down),
            "used": int(player in state.used),
        }
        for player, square in enumerate(state.squares)
    ]
    message = {
        "half": half,
        "turns_left": state.turns_left,
        "score": state.score,
        "rerolls": state.rerolls,
        "bank": round(bank, 3),
        "players": players,
        "ball": {"x": X[state.ball], "y": Y[state.ball], "carrier": state.carrier},
        "active": state.active,
        "steps": state.steps,
        "charged": int(state.charged),
        "thrown": int(state.thrown),
        "rerolled": int(state.rerolled),
        "legal": [_listed(number, action, rules.may_reroll(state)) for number, action in enumerate(legal)],
    }
    return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE).decode()


def _listed(number: int, action: Action, may_reroll: bool) -> dict[str, Any]:
    listed: dict[str, Any] = {"id": number, "kind": action.kind, "chance": 1}
    if action is not rules.END:
        listed.update(player=action.player, x=X[action.to], y=Y[action.to])
    if action.needs:
        listed["chance"] = round(action.chance, 4)
    if action.needs and may_reroll:
        listed["chance_with_reroll"] = round(action.chance_with_reroll, 4)
    if action.kind == "block":
        listed["knock_down"] = round(action.knock_down, 4)
    return listed


def preview_map(text: str) -> tuple[Mapping[str, Any], Any]:
    return SETUP, {"players": [[X[square], Y[square], 0] for square in read_formation(text)]}
