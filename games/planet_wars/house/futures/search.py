"""Choosing among the best moves by alpha-beta.

Unowned planets are the evaluation's blind spot: it cannot see that taking a small one leaves a large one to the enemy.
So the two sides go on taking unowned planets in turn, each ply a turn later than the last.
"""

import os
from collections import namedtuple
from math import inf
from time import process_time

from moves import moves
from plan_drawing import draw_plan
from planetwars import ENEMY, ME, Game
from positions import Board, Position
from redistribution import redistribute

# It searches until `last_turn`, `plies` deep, for as long as it has judged fewer planets than `work` on this turn.
Effort = namedtuple("Effort", "last_turn plies branches candidates work deadline", defaults=[inf])
# Only on a slow machine, or in short turns, does this come before the end of the work.
# A game that does not repeat beats a timeout.
MAX_SECONDS = 0.85 * float(os.environ.get("RINGSIDE_TURN_SECONDS", 1))
# The search guesses at both sides' moves. Trusting it alone played worse than not searching at all.
TRUST = 0.4


class OutOfWork(Exception):
    pass


def alpha_beta(ours: Position, theirs: Position, ply: int, effort: Effort, alpha: float, beta: float) -> float:
    """`ours` and `theirs` are one position, as each side sees it."""
    if ply == effort.plies:
        return ours.score
    if ours.board.work + theirs.board.work > effort.work or process_time() > effort.deadline:
        raise OutOfWork
    mover, other = (theirs, ours) if ply % 2 else (ours, theirs)
    unowned = [number for number, future in enumerate(mover.futures) if future.side_now == 0]
    for move in moves(mover, unowned, start=ply)[: effort.branches]:
        seen = other.after(move.orders[len(mover.orders) :], side=-1)
        if ply % 2:
            beta = min(beta, alpha_beta(seen, move, ply + 1, effort, alpha, beta))
        else:
            alpha = max(alpha, alpha_beta(move, seen, ply + 1, effort, alpha, beta))
        if alpha >= beta:
            break
    return beta if ply % 2 else alpha


def search(candidates: list[Position], theirs: Position, effort: Effort) -> Position:
    """Deepen two plies at a time, and keep the choice of the last depth that was finished."""
    best = candidates[0]
    for plies in range(2, min(effort.plies, theirs.board.time.horizon) + 1, 2):
        depth = effort._replace(plies=plies)
        choice = best
        top = -inf
        try:
            for move in sorted(candidates, key=lambda move: move is not best):
                fixed = (1 - TRUST) * move.score
                reply = theirs.after(move.orders, side=-1)
                value = fixed + TRUST * alpha_beta(move, reply, 1, depth, (top - fixed) / TRUST, inf)
                if value > top + 1e-6:
                    choice = move
                    top = value
        except OutOfWork:
            break
        best = choice
    return best


def play_turn(game: Game, effort: Effort) -> None:
    effort = effort._replace(deadline=process_time() + MAX_SECONDS)
    everywhere = range(len(game.planets))
    candidates = moves(Board(game, ME).start(), everywhere, variety=effort.candidates - 2)[: effort.candidates]
    best = candidates[0]
    if game.turn <= effort.last_turn and len(candidates) > 1:
        best = search(candidates, Board(game, ENEMY).start(), effort)
    plan = redistribute(best)
    draw_plan(game, plan)
    for turn, source, destination, ships in plan.orders:
        if turn == 0:
            game.send(game.planets[source], game.planets[destination], ships)
