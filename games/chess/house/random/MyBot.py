"""Plays any legal move."""

import os
import random

import uci

chance = random.Random(os.environ.get("RINGSIDE_SEED"))
uci.run("Random", lambda turn: chance.choice(turn.board.legal_moves()))
