"""Seats 0 and 2 give a clue that means nothing, and seats 1 and 3 pick a word at random."""

import random


def agent(observation, configuration):
    if observation.current_turn in (0, 2):
        return {"clue": "xyzzy", "number": 1}
    return random.choice([index for index, is_shown in enumerate(observation.revealed) if not is_shown])
