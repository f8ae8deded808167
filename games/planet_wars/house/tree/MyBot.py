"""Selective tree search over its own orders, with static pruning at each level and a hash table of plans seen."""

from planetwars import Game, run
from plans import Plan, Plans

BRANCHES = (5, 3, 2)  # How many orders survive pruning at each depth.


def search(plans: Plans, plan: Plan, seen: dict[Plan, float]) -> None:
    seen[plan] = plans.score(plan)
    if len(plan) < len(BRANCHES):
        for longer in plans.extensions(plan, BRANCHES[len(plan)]):
            # An order that makes things worse is not worth building on.
            if longer not in seen and plans.score(longer) > seen[plan]:
                search(plans, longer, seen)


def play_turn(game: Game) -> None:
    plans = Plans(game, caution=0)
    seen: dict[Plan, float] = {}
    search(plans, frozenset(), seen)
    plans.carry_out(max(seen, key=seen.__getitem__))


if __name__ == "__main__":
    run(play_turn)
