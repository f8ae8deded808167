"""`futures` with a deeper and wider search on every turn. Its work can take most of a one-second turn."""

from functools import partial

from planetwars import run
from search import Effort, play_turn

if __name__ == "__main__":
    run(partial(play_turn, effort=Effort(last_turn=200, plies=12, branches=4, candidates=8, work=400_000)))
