"""Runs in the runtime: the real referee, with one seat that spoils the actions of the package's own agents."""

import contextlib
import importlib
import json
import random
import sys

import episode
import referee
import ringside_referee
import rules

JUNK = [
    *(None, True, -1, 0, 7, 0.5, -0.5, 10**18, 10**30, 1e308, -1e308),
    *("", "x", "-1", "²", "NORTH", "9" * 5000, "m u_1", "SPAWN_x", "LAUNCH_5_", "LAUNCH_1_N99999999999"),
    *([], [[]], [None], [1, 2, 3], [[0, "x", 1]], ["PLANT"], [["SELL", [], {}]], [{"type": []}]),
    *({}, {"": None}, {"self": 1}, {"get": 1}, {"items": 1}, {"__deepcopy__": 1}, {"submission": [5]}),
]


def spoiled(action, chance):
    """One part of it is replaced, dropped or doubled."""
    if not isinstance(action, list | dict) or not action or chance.random() < 0.15:
        if isinstance(action, str) and action and chance.random() < 0.4:
            return action[: chance.randrange(len(action))] + chance.choice(["", "-", " ", "_", "9" * 12])
        return chance.choice(JUNK)
    copy = action.copy()
    place = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    roll = chance.random()
    if roll < 0.1:
        del copy[place]
    elif roll < 0.2 and isinstance(copy, list):
        copy.append(copy[place])
    else:
        copy[place] = spoiled(copy[place], chance)
    return copy


class Match(ringside_referee.Match):
    """Answers its own orders."""

    def __init__(self, given, seed):
        name = given["name"]
        self.seed = seed
        self.map = ringside_referee.Map("default", "")
        self.person = None
        self.is_watched = False
        self._unshown = []
        self.frames = 0
        self.chance = random.Random(seed)
        self.seats = [ringside_referee.Seat(self, seat, f"bot {seat}", {}) for seat in range(given["seats"])]
        self.spoiler = seed % given["seats"]
        self.first_spoiled = self.chance.randrange(given["steps"] // 2)
        self.options = {
            "environment": name,
            "configuration": {"episodeSteps": given["steps"]},
            "overage": 60,
            "open": True,
            "seeds": {"seed": seed, "globalSeed": seed},
            "sides": given["sides"],
        }
        self.agents = []
        for _ in self.seats:
            namespace = {}
            exec(given["starter"], namespace)
            self.agents.append(namespace["agent"])
        own = importlib.import_module(f"kaggle_environments.envs.{name}.{name}").agents
        if "random" in own and self.chance.random() < 0.5:
            self.agents[self.spoiler] = own["random"]
        self._orders = sys.stderr

    def _write(self, message):
        json.dumps(message, allow_nan=False)
        if message["do"] == "send":
            self.question = rules.structify(json.loads(message["text"]))
        self.last = message

    def read(self):
        seat = self.last["seat"]
        agent = self.agents[seat]
        # The rules share `random` with the agents here, as they do not in a real match.
        rules_state = random.getstate()
        random.seed(self.chance.random())
        action = agent(*[self.question.observation, self.question.configuration][: agent.__code__.co_argcount])
        random.setstate(rules_state)
        if seat == self.spoiler and self.frames > self.first_spoiled:
            action = spoiled(json.loads(json.dumps(action)), self.chance)
        return {"lines": [json.dumps({"action": action})], "fault": None, "detail": "", "seconds": 0}


def fuzzed(given, seed):
    match = Match(given, seed)
    judge = referee.Referee(match)
    cut_short = judge.play()
    judge.finish(cut_short)
    return {"seed": seed, "spoiler": match.spoiler, "cut_short": cut_short, "seats": match.last["seats"]}


if __name__ == "__main__":
    episode.STEP_CPU_SECONDS = 2
    with contextlib.redirect_stdout(sys.stderr), open("given.json") as file:
        given = json.load(file)
        results = [fuzzed(given, seed) for seed in range(given["episodes"])]
    print(json.dumps(results))
