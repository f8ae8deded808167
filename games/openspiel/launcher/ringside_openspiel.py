"""Plays a pyspiel.Bot through Ringside's JSON line. It runs in the bot's sandbox: ringside_openspiel.py FILE."""

import inspect
import json
import os
import random
import runpy
import sys
from collections.abc import Callable
from typing import Any

import pyspiel


def find_maker(path: str) -> Callable[..., Any]:
    """The file's `make_bot`, or else the last pyspiel.Bot that it defines."""
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    names = runpy.run_path(path, run_name="bot")
    own = [each for each in names.values() if inspect.isclass(each) and each.__module__ == "bot"]
    bots = [each for each in own if issubclass(each, pyspiel.Bot)]
    if "make_bot" not in names and not bots:
        sys.exit(f"{path} defines no subclass of pyspiel.Bot, and no function make_bot(game, player_id).")
    return names.get("make_bot") or bots[-1]


def wanted_arguments(maker: Callable[..., Any]) -> list[str]:
    """Those that it needs, and any others that there is a value for."""
    if inspect.isclass(maker) and not inspect.isfunction(maker.__init__):
        return []
    known = ("game", "player_id", "player", "seed", "rng", "random_state")
    wanted = []
    for name, parameter in inspect.signature(maker).parameters.items():
        is_optional = parameter.default is not parameter.empty or "VAR" in parameter.kind.name
        if name in known:
            wanted.append(name)
        elif not is_optional:
            sys.exit(
                f"{maker.__name__} needs `{name}`. Give it a default, since a bot is given only {', '.join(known)}."
            )
    return wanted


def make_bot(maker: Callable[..., Any], game: Any, player: int, seed: int) -> Any:
    values = {"game": game, "player_id": player, "player": player, "seed": seed}
    wanted = wanted_arguments(maker)
    if {"rng", "random_state"} & set(wanted):
        import numpy

        values["rng"] = values["random_state"] = numpy.random.RandomState(seed)
    return maker(**{name: values[name] for name in wanted})


def play(maker: Callable[..., Any], answers: Any) -> None:
    seeds = random.Random(os.environ.get("RINGSIDE_SEED"))
    hand = None
    for line in sys.stdin:
        turn = json.loads(line)
        if turn["hand"] != hand:
            hand = turn["hand"]
            game = pyspiel.load_game(turn["game"])
            state = game.new_initial_state()
            bot = make_bot(maker, game, turn["seat"], seeds.getrandbits(31))
        for action in turn["history"][len(state.history()) :]:
            if state.current_player() != turn["seat"]:
                bot.inform_action(state.clone(), state.current_player(), action)
            state.apply_action(action)
        print(int(bot.step(state.clone())), file=answers, flush=True)


def main() -> None:
    # What the bot prints goes to its log.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    maker = find_maker(sys.argv[1])
    if sys.argv[2:] == ["--describe"]:
        print(f"It plays as {maker.__name__}({', '.join(wanted_arguments(maker))}).")
    else:
        play(maker, answers)


if __name__ == "__main__":
    main()
