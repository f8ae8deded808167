"""An agent for each planet, each with the same book of ordered rules. The rules are in agents.py."""

from agents import play_turn
from planetwars import run

if __name__ == "__main__":
    run(play_turn)
