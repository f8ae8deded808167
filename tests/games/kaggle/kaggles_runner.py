"""Runs in the runtime: replays episodes' actions in the unchanged package, and says what that gave."""

import contextlib
import hashlib
import json
import random
import sys

import numpy


def digest(observation):
    return hashlib.sha256(json.dumps(observation, sort_keys=True).encode()).hexdigest()[:12]


def replayed(make, episode):
    seeds = episode["info"]
    first, *steps = episode["steps"]
    random.seed(seeds["globalSeed"])
    numpy.random.seed(seeds["globalSeed"] % 2**32)
    sys.modules["kaggle_environments.envs.mab.mab"].random = random
    environment = make(episode["name"], episode["configuration"], info={"seed": seeds["seed"]})
    environment.reset(len(first))
    seen = [[] for _ in first]
    for step in steps:
        for seat, state in enumerate(environment.state):
            if state.status == "ACTIVE":
                seen[seat].append(digest(environment._Environment__get_shared_state(seat).observation))
        environment.step([state["action"] for state in step])
    result = {"episode": environment.toJSON(), "seen": seen, "agents": list(environment.agents)}
    loaded = make(episode["name"], episode["configuration"], steps=episode["steps"])
    return result | {"loads": loaded.done and len(loaded.steps) == len(episode["steps"])}


with contextlib.redirect_stdout(sys.stderr), open("given.json") as given:
    from kaggle_environments import make

    results = {episode["name"]: replayed(make, episode) for episode in json.load(given)}
print(json.dumps(results))
