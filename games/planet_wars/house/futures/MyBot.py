"""The method of the 2010 winner. Read futures.py, positions.py, moves.py and search.py, in that order."""

from planetwars import run
from search import play_turn

if __name__ == "__main__":
    run(play_turn)
