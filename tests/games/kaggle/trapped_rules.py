"""Runs in the runtime: the real referee, on rock paper scissors whose rules fail in ways that no pinned game does."""

import contextlib
import json
import resource
import sys

import episode
import fuzz
import referee
import rules

start = rules.start


def trapped(*terms):
    environment = start(*terms)
    interpreter = environment.interpreter

    def failing(state, environment):
        if len(environment.steps) == 3:
            while trap == "hang" and state[1].action == 1:
                with contextlib.suppress(Exception):
                    sum(range(10_000))
            if trap == "memory" and state[1].action == 1:
                bytearray(2**33)
            if trap == "always":
                raise KeyError("the rules' own bug")
        return interpreter(state, environment)

    environment.interpreter = failing
    return environment


rules.start = trapped
episode.STEP_CPU_SECONDS = 0.2
resource.setrlimit(resource.RLIMIT_DATA, (referee.MEMORY_MB * referee.MB,) * 2)
results = {}
with contextlib.redirect_stdout(sys.stderr):
    for trap in ("hang", "memory", "always"):
        match = fuzz.Match({"name": "rps", "seats": 2, "steps": 8, "sides": [], "starter": "agent = None"}, 0)
        match.agents = [lambda: 0, lambda: 1]
        match.spoiler = None
        judge = referee.Referee(match)
        judge.finish(judge.play())
        results[trap] = match.last | {"info": judge.environment.info}
print(json.dumps(results))
