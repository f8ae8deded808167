"""Beam search over plans: keep the best few, try to improve each by one more order, and stop when none improves."""

from planetwars import Game, run
from plans import Plan, Plans

WIDTH = 3
ORDERS_TRIED = 8
MAX_PLAN_LENGTH = 6


def play_turn(game: Game) -> None:
    plans = Plans(game, caution=0.6)
    best: Plan = frozenset()
    beam = [best]
    scores = {best: 0.0}
    for _ in range(MAX_PLAN_LENGTH):
        improved = []
        for plan in beam:
            for longer in plans.extensions(plan, ORDERS_TRIED):
                if longer not in scores:
                    scores[longer] = plans.score(longer)
                    if scores[longer] > scores[plan]:
                        improved.append(longer)
        beam = sorted(improved, key=scores.__getitem__, reverse=True)[:WIDTH]
        best = max([best, *beam], key=scores.__getitem__)
    plans.carry_out(best)


if __name__ == "__main__":
    run(play_turn)
