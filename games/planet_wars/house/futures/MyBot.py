"""The method of the 2010 winner. Read futures.py, positions.py, moves.py, redistribution.py and search.py in turn."""

from functools import partial

from planetwars import run
from search import Effort, play_turn

if __name__ == "__main__":
    run(partial(play_turn, effort=Effort(last_turn=25, plies=4, branches=3, candidates=5, work=30_000)))
