"""OpenSpiel's Monte Carlo tree search, with random games at the leaves. Its argument is how many, for each move."""

import json
import os
import random
import sys
import time

import pyspiel

EXPLORATION = 1.4
MEMORY_MB = 200
TRIAL_SIMULATIONS = 5
SHARE_OF_TURN = 0.3

simulations = int(sys.argv[1])
seeds = random.Random(os.environ.get("RINGSIDE_SEED"))


def search(state: pyspiel.State, size: int) -> int:
    game = state.get_game()
    seed = seeds.getrandbits(31)
    exploration = EXPLORATION * (game.max_utility() - game.min_utility()) / 2
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, evaluator, exploration, max(size, 2), MEMORY_MB, True, seed, False).step(state)


for line in sys.stdin:
    turn = json.loads(line)
    state = pyspiel.load_game(turn["game"]).new_initial_state()
    for action in turn["history"]:
        state.apply_action(action)
    # One random game takes microseconds in tic-tac-toe, and 20 ms in Hive.
    started = time.process_time()
    search(state, TRIAL_SIMULATIONS)
    each = max(time.process_time() - started, 1e-6) / TRIAL_SIMULATIONS
    print(search(state, min(simulations, int(SHARE_OF_TURN * turn["seconds"] / each))), flush=True)
