"""Throws at random, which nothing beats and which beats nothing. `observation.lastOpponentAction` is where to start."""

import random


def agent(observation, configuration):
    return random.randrange(configuration.signs)
