"""Plays one episode of a Kaggle environment. The agents are in other sandboxes, and only JSON comes from them."""

import gc
import resource
import uuid
from contextlib import suppress
from functools import partial
from typing import Any

import orjson
import rules
from episode import DeadlineExceeded, Episode, RulesFailed
from results import RULES_ERROR, frame_of, graph_of, ranks_of, score_of
from ringside_referee import Bank, Match, Seat

MB = 2**20
MAX_ACTION_MB = 8
"""For all of one seat's actions, since the episode holds them."""
MAX_ACTION_DEPTH = 50
MAX_EPISODE_MB = 200
BULKY_ACTION_KB = 20
"""Some rules repeat an action in every later observation, so a few long ones could fill the episode and end it."""
MEMORY_MB = 3500
"""Below the sandbox's limit, so that rules which ask for too much get an error and are not killed."""


class Referee:
    def __init__(self, match: Match) -> None:
        self.match = match
        self.written = [0 for _ in match.seats]
        self.bulky = set()
        self.repeats_failures = False
        self.rules_error = None
        self.opening = [int(draw) for draw in match.map.text.split()]
        terms = match.options
        info = terms["seeds"] | {"TeamNames": [seat.name for seat in match.seats]}
        self.episode = Episode(
            terms["environment"], terms["configuration"], info, len(match.seats), terms["overage"], self.show_life
        )

    @property
    def environment(self) -> rules.Environment:
        return self.episode.environment

    def show_life(self) -> None:
        """Ringside takes a long silence for a hang."""
        self.match.order("record", text="")

    def play(self) -> str | None:
        """Returns the ending of an episode that was cut short."""
        if self.match.options["open"]:
            heading = orjson.loads(rules.to_json(self.environment.heading()))
            # Its `info` has the seeds.
            self.match.set_up({"episode": heading | {"info": {}}})
        self.record()
        while not self.environment.done:
            if self.episode.size > MAX_EPISODE_MB * MB:
                for seat in self.bulky:
                    seat.forfeit(f"filled the episode with actions of more than {BULKY_ACTION_KB} KB")
                return f"The episode passed {MAX_EPISODE_MB} MB at step {self.match.frames}, and was scored there."
            self.step(*(self.drop_at_random() if self.opening else self.ask()))
            if self.rules_error:
                return f"Kaggle's rules failed at step {self.match.frames}, so the seats with no fault drew."
            self.judge()
            self.record()
        return None

    def record(self) -> None:
        """Kaggle's viewers draw an episode's steps, so onlookers are shown those where nothing is hidden."""
        step = partial(orjson.loads, self.episode.steps[-1]) if self.match.options["open"] else None
        self.match.frame(frame_of(self.match.frames, self.environment.state), public=step)

    def drop_at_random(self) -> tuple[list, list[float]]:
        """One move of a ConnectX opening, for the seat whose turn it is."""
        environment = self.environment
        top_row = environment.state[0].observation.board[: environment.configuration.columns]
        free = [column for column, mark in enumerate(top_row) if not mark]
        column = free[self.opening.pop(0) % len(free)]
        actions = [column if state.status == "ACTIVE" else None for state in environment.state]
        return actions, [0 for _ in actions]

    def ask(self) -> tuple[list, list[float]]:
        environment = self.environment
        seats = self.match.seats
        active = [seat for seat in seats if environment.state[seat.number].status == "ACTIVE"]
        actions = [None for _ in seats]
        seconds = [0 for _ in seats]
        for seat in active:
            observation = environment.observation_of(seat.number)
            seat.bank = Bank(observation["remainingOverageTime"], free=environment.configuration.actTimeout)
            question = rules.to_json({"observation": observation, "configuration": environment.configuration})
            answer = seat.ask(question.decode())
            action = None if answer is None else self.read_action(seat, answer)
            actions[seat.number] = _failure_of(seat) if seat.fault else action
            seconds[seat.number] = 0 if seat.fault else seat.seconds
        return actions, seconds

    def read_action(self, seat: Seat, answer: str) -> Any:
        size = len(answer.encode(errors="replace"))
        self.written[seat.number] += size
        if size > BULKY_ACTION_KB * 1024:
            self.bulky.add(seat)
        if self.written[seat.number] > MAX_ACTION_MB * MB:
            return seat.forfeit(f"returned more than {MAX_ACTION_MB} MB of actions")
        try:
            action = orjson.loads(answer)["action"]
        except (ValueError, LookupError, TypeError):
            return seat.forfeit("returned an action that is not JSON")
        try:
            if answer.count("[") + answer.count("{") > MAX_ACTION_DEPTH:
                _check_depth(action, MAX_ACTION_DEPTH)
            if answer.count("{") > 1:
                rules.check_loadable(action)
        except Exception as error:
            seat.note(f"An episode cannot hold this action: {error!r:.300}")
            return seat.forfeit("returned an action that Kaggle cannot store")
        return action

    def step(self, actions: list, seconds: list[float]) -> None:
        """If the rules fail through no one action, it sets `rules_error` and leaves the episode as it was."""
        with suppress(RulesFailed):
            self.episode.step(self.with_failures(actions), seconds)
            return
        self.repeats_failures = True
        for number, error in self.episode.culprits(self.with_failures(actions), seconds).items():
            seat = self.match.seats[number]
            seat.note(f"Its action made Kaggle's rules fail with {error}")
            seat.forfeit("made a move that broke the rules' own code")
        try:
            self.episode.step(self.with_failures(actions), seconds)
        except RulesFailed as failure:
            # Before any move has counted, the options or the package are to blame, and the organiser must be told.
            if len(self.episode.steps) == 1 and not any(seat.fault for seat in self.match.seats):
                raise
            self.rules_error = str(failure)
        if self.rules_error:
            self.episode.rewind()

    def with_failures(self, actions: list) -> list:
        """Kaggle plays the default action for a seat that failed earlier. Some rules, such as mab's, trip over that."""
        if not self.repeats_failures:
            return actions
        return [_failure_of(seat) if seat.fault else actions[seat.number] for seat in self.match.seats]

    def judge(self) -> None:
        environment = self.environment
        for seat in self.match.playing:
            # ERROR and TIMEOUT are for us to give. Some rules copy one seat's to all the others.
            if "INVALID" in (environment.statuses_given[seat.number], environment.state[seat.number].status):
                if environment.complaint:
                    seat.note(environment.complaint)
                seat.forfeit("made an invalid move")
        environment.complaint = ""

    def finish(self, ending: str | None) -> None:
        match = self.match
        environment = self.environment
        environment.id = str(uuid.UUID(int=match.seed))
        # Some rules give a seat with a fault a reward and DONE, so its statuses alone would not tell an import.
        environment.info["faults"] = [seat.fault for seat in match.seats]
        if self.rules_error:
            environment.info[RULES_ERROR] = self.rules_error
        for piece in self.episode.record():
            match.record(piece.decode())
        rewards = [state.reward for state in environment.state]
        sides = match.options["sides"]
        ranks = ranks_of(rewards, [bool(seat.fault) for seat in match.seats], sides, bool(self.rules_error))
        scores = [float(score_of(reward)) for reward in rewards]
        match.finish(scores, ranks, sides, ending=ending, setup={}, graph=graph_of(environment.steps))


def _failure_of(seat: Seat) -> Exception:
    return DeadlineExceeded() if seat.fault == "timeout" else RuntimeError(seat.detail)


def _check_depth(value: Any, levels: int) -> None:
    if isinstance(value, list | dict):
        if not levels:
            raise ValueError(f"it nests more than {MAX_ACTION_DEPTH} deep")
        for each in value.values() if isinstance(value, dict) else value:
            _check_depth(each, levels - 1)


def main() -> None:
    match = Match()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB * MB, MEMORY_MB * MB))
    # Every step is kept, and the collector would go over them again and again.
    gc.set_threshold(50_000, 1_000, 1_000)
    referee = Referee(match)
    referee.finish(referee.play())


if __name__ == "__main__":
    main()
