"""Plays the environment's default action. Read the first observation in your log, and go on from there."""


def agent(observation, configuration):
    if observation.step == 0:
        print(observation, configuration)
    return None
