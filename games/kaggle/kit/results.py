"""From an episode's rewards to ranks and frames, for the referee and for episodes that were played elsewhere."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

FAULTS = {
    "ERROR": ("crash", "raised an error"),
    "INVALID": ("illegal", "made an invalid move"),
    "TIMEOUT": ("timeout", "ran out of time"),
}
"""Kaggle's status -> our fault, and the words for it."""
MAX_SCORE = 1e12
RULES_ERROR = "rulesError"
"""The key in an episode's `info` that says how the rules failed, if no action was to blame."""


def is_reward(value: Any) -> bool:
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


def score_of(reward: Any) -> float:
    return max(-MAX_SCORE, min(reward, MAX_SCORE)) if is_reward(reward) else 0


def ranks_of(
    rewards: Sequence[Any], faulted: Sequence[bool], sides: Sequence[int] = (), rules_failed: bool = False
) -> list[int]:
    """The higher reward is better. A fault or a missing reward is last, and takes the seat's partners with it.

    Once the rules have failed, rewards do not count: their failure must be no seat's loss, and no leader's way out.
    """
    rewards = [0 for _ in rewards] if rules_failed else rewards
    sides = sides or range(len(rewards))
    merits = []
    for side in sides:
        members = [seat for seat, other in enumerate(sides) if other == side]
        earned = [rewards[seat] for seat in members if is_reward(rewards[seat])]
        is_sound = not any(faulted[seat] for seat in members)
        merits.append((is_sound, max(earned) if is_sound and earned else -math.inf))
    return [1 + sum(other > merit for other in merits) for merit in merits]


def frame_of(number: int, step: Sequence[Mapping[str, Any]]) -> str:
    """Frames can be watched while a match runs, so they hold nothing of any observation."""
    rows = [f"Seat {seat}: {state['status']}, reward {state['reward']}" for seat, state in enumerate(step, start=1)]
    return "\n".join([f"Step {number}", *rows])


def graph_of(steps: Sequence[Sequence[Mapping[str, Any]]]) -> dict[str, list[list[float]]]:
    """Empty for a game that gives its rewards only at the end."""
    curves = [[score_of(step[seat]["reward"]) for step in steps] for seat in range(len(steps[0]))]
    return {"Reward": curves} if any(len(set(curve[:-1])) > 1 for curve in curves) else {}
