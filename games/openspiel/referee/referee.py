"""Plays a match: one or more hands, and perhaps the same deals again from the other seats."""

import json
import random
import sys
from typing import Any

import boards
import onlookers
import pyspiel
import views
from ringside_referee import Match, Seat

MAX_CHAPTERS = 400


class Unplayable(Exception):
    """OpenSpiel took the options, but they make no game."""


class Table:
    """One match. A seat is a bot's place in the match, and a player its part in the hand."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.options = match.options
        count = len(match.seats)
        self.sides = [number % 2 for number in range(count)] if self.options["partners"] else list(range(count))
        self.totals = [0.0] * count
        self.curves: list[list[float]] = [[] for _ in range(count)]
        self.chapters: list[dict[str, Any]] = []
        self.players = list(match.seats)
        self.previous: list[dict[str, Any] | None] = []
        self.passes = len(set(self.sides)) if self.options["swap_seats"] else 1
        self.hands = self.passes * self.options["hands"]
        self.game = self.load()
        self.is_cut_short = False

    def load(self, **more: Any) -> pyspiel.Game:
        name = self.options["game"]
        parameters = self.options["parameters"] | more
        kind = next(kind for kind in pyspiel.registered_games() if kind.short_name == name)
        if "players" in kind.parameter_specification:
            parameters["players"] = len(self.match.seats)
        if "ansi_color_output" in kind.parameter_specification:
            parameters["ansi_color_output"] = False
        game = pyspiel.load_game(name, parameters)
        if game.new_initial_state().is_terminal():
            raise Unplayable("The game is over before its first move.")
        if self.options["search"]:
            check_name(game)
        return game

    @property
    def is_contested(self) -> bool:
        return len({self.sides[seat.number] for seat in self.match.playing}) > 1

    def play(self) -> None:
        seats = self.match.seats
        self.match.set_up({"board": self.options["board"], "hands": self.hands})
        for shift in range(self.passes):
            self.players = seats[shift:] + seats[:shift]
            self.previous = [None] * len(seats)
            for seat in seats if shift and self.is_contested else []:
                seat.restart()
            for deal in range(self.options["hands"]):
                if self.is_contested:
                    self.play_hand(deal, random.Random(f"{self.options['deals_seed']} {deal}"))

    def play_hand(self, deal: int, chance: random.Random) -> None:
        game = self.game
        if "rng_seed" in game.get_type().parameter_specification:
            game = self.load(rng_seed=chance.getrandbits(31))
        state = game.new_initial_state()
        self.chapters.append({"title": f"Hand {len(self.chapters) + 1}", "turn": self.match.frames})
        self.advance(state, chance, {})
        for _ in range(self.options["turns_a_hand"]):
            if state.is_terminal():
                break
            actions = self.ask(state, deal)
            if not self.is_contested:
                return
            said = {player: state.action_to_string(player, action) for player, action in actions.items()}
            if state.is_simultaneous_node():
                state.apply_actions([actions.get(player, 0) for player in range(len(self.players))])
            else:
                state.apply_action(actions[state.current_player()])
            self.advance(state, chance, said)
        if not state.is_terminal():
            self.is_cut_short = True
            self.settle(state, [0.0] * len(self.players))

    def advance(self, state: pyspiel.State, chance: random.Random, said: dict[int, str]) -> None:
        """On to the next choice, or to the end of the hand."""
        roll(state, chance)
        if state.is_terminal():
            self.settle(state, state.returns())
        self.record(state, said)

    def ask(self, state: pyspiel.State, deal: int) -> dict[int, int]:
        """Each mover's action. A seat that has had a fault plays on at random, so that the others can finish."""
        movers = range(len(self.players)) if state.is_simultaneous_node() else [state.current_player()]
        told = {player: views.view(state, player, self.options["withheld"]) for player in movers}
        told = {player: view for player, view in told.items() if view["legal"]}
        if not told:
            raise Unplayable("The game is not over, but nobody has a legal action.")
        for player, view in told.items():
            more = {"seconds": self.match.turn_seconds, "game": str(self.game), "hand": deal + 1}
            if self.previous[player]:
                more["previous"] = self.previous[player]
            self.players[player].send(json.dumps(view | more, ensure_ascii=False))
        actions = {}
        for player, view in told.items():
            seat = self.players[player]
            offered = onlookers.choices(state, view["legal"], self.options["board"]) if seat.is_person else []
            actions[player] = answer(seat, view["legal"], offered)
        choose = self.match.random.choice
        return {player: choose(told[player]["legal"])["id"] if id is None else id for player, id in actions.items()}

    def settle(self, state: pyspiel.State, gains: list[float]) -> None:
        for player, (seat, gain) in enumerate(zip(self.players, gains, strict=True)):
            self.totals[seat.number] = round(self.totals[seat.number] + gain, 9)
            if self.hands > 1:
                seen = views.observation(state, player, self.options["withheld"])
                self.previous[player] = {"observation": seen, "reward": gain}

    def record(self, state: pyspiel.State, said: dict[int, str]) -> None:
        for curve, total in zip(self.curves, self.totals, strict=True):
            curve.append(total)
        frame = self.as_drawn(state, said) if self.options["board"] else self.as_text(state, said)
        self.match.frame(frame, None if self.options["search"] else self.public(frame, state, said))

    def public(self, frame: Any, state: pyspiel.State, said: dict[int, str]) -> Any:
        """What may be seen of a frame while the match runs."""
        if views.is_open(self.game):
            return frame
        person = next((player for player, seat in enumerate(self.players) if seat.is_person), None)
        if self.options["board"]:
            return onlookers.card_table(frame, person)
        lines = [f"Hand {len(self.chapters)} of {self.hands}"] if self.hands > 1 else []
        for player, name in said.items():
            # Even an action may be secret, as when cards are passed.
            lines.append(self.players[player].name + (f": {name}" if player == person else " moved"))
        if person is not None:
            lines += ["", f"You are player {person}.", views.observation(state, person, self.options["withheld"])]
            if previous := self.previous[person]:
                lines += ["", f"In the last hand you got {previous['reward'] + 0:g}.", previous["observation"]]
        lines += ["", *(f"{seat.name} has {self.totals[seat.number] + 0:g}" for seat in self.match.seats)]
        return "\n".join(lines).strip("\n")

    def as_drawn(self, state: pyspiel.State, said: dict[int, str]) -> dict[str, Any]:
        frame = boards.drawn(self.options["board"], state)
        frame["seats"] = [seat.number for seat in self.players]
        frame["said"] = [[player, name] for player, name in said.items()]
        if self.hands > 1:
            frame["hand"] = len(self.chapters)
        if state.is_terminal():
            frame["returns"] = state.returns()
        return frame

    def as_text(self, state: pyspiel.State, said: dict[int, str]) -> str:
        names = [f"{seat.name} (player {player})" for player, seat in enumerate(self.players)]
        lines = [f"Hand {len(self.chapters)} of {self.hands}"] if self.hands > 1 else []
        lines += [f"{names[player]}: {name}" for player, name in said.items()] or [", ".join(names)]
        lines += ["", str(state).strip("\n")]
        if state.is_terminal():
            lines += ["", *(f"{name} gets {gain + 0:g}" for name, gain in zip(names, state.returns(), strict=True))]
        return "\n".join(lines)

    def finish(self) -> None:
        setup = {"board": self.options["board"], "hands": self.hands}
        if 1 < len(self.chapters) <= MAX_CHAPTERS:
            setup["chapters"] = self.chapters
        graph = {"Score": self.curves} if self.hands > 1 else {}
        limit = f"Stopped at the limit of {self.options['turns_a_hand']:,} turns."
        ending = limit if self.is_cut_short and self.hands == 1 else None
        sides = self.sides if len(set(self.sides)) < len(self.sides) else None
        self.match.finish(self.totals, sides=sides, setup=setup, graph=graph, ending=ending)


def check_name(game: pyspiel.Game) -> None:
    """Bots that search load the game by its name, and would lose by a crash if OpenSpiel could not read it back."""
    try:
        pyspiel.load_game(str(game))
    except pyspiel.SpielError:
        raise Unplayable(f"It cannot read back its own name for the game, {game}, which bots need.") from None


def roll(state: pyspiel.State, chance: random.Random) -> None:
    while state.is_chance_node():
        if not (possible := state.chance_outcomes()):
            raise Unplayable("There is nothing to deal or to throw.")
        outcomes, weights = zip(*possible, strict=True)
        state.apply_action(chance.choices(outcomes, weights)[0])


def answer(seat: Seat, legal: list[dict[str, Any]], offered: list[dict[str, Any]]) -> int | None:
    line = seat.receive(legal=offered)
    if line is None:
        return None
    written = line.strip()
    for choice in (written, written.strip('"')):
        # An id comes first, since some names are numbers too.
        fitting = [action for action in legal if str(action["id"]) == choice]
        fitting = fitting or [action for action in legal if action["name"].strip() == choice]
        if fitting:
            return fitting[0]["id"]
    seat.forfeit("chose no legal action")
    seat.note(f"{written[:100]!r} is not the id or the name of a legal action, such as {json.dumps(legal[:3])}")
    return None


if __name__ == "__main__":
    try:
        table = Table(Match())
        table.play()
        table.finish()
    except (pyspiel.SpielError, Unplayable) as error:
        sys.exit(f"OpenSpiel cannot play this: {error}")
