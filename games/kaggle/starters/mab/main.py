"""Stays at a machine while it pays, and otherwise tries another."""

import random

earned = 0


def agent(observation, configuration):
    global earned
    has_paid = observation.reward > earned
    earned = observation.reward
    if has_paid:
        return observation.lastActions[observation.agentIndex]
    return random.randrange(configuration.banditCount)
