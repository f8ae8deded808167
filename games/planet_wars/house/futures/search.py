"""Choosing among the best moves by looking at the opponent's answers."""

from moves import moves, redistribute, score_of
from planetwars import ENEMY, ME, Game
from positions import Board, P


def play_turn(game: Game, p: type[P] = P) -> None:
    root = Board(game, ME, p).start()
    candidates = moves(root)
    best = candidates[0]
    if p.DEPTH and game.turn <= p.OPENING and len(candidates) > 1:
        mirror = Board(game, ENEMY, p).start()
        value = float("-inf")
        if p.DEPTH == 1:
            replies = moves(mirror)[:3]
        for move in candidates[:6]:
            if p.DEPTH > 1:
                replies = moves(mirror.after(move.orders, -1), 1)[:2]
            outcomes = [move.after(reply.orders, -1) for reply in replies]
            if p.DEPTH == 3:
                outcomes = [moves(outcome, 2)[0] for outcome in outcomes]
            worst = p.MIX * min(map(score_of, outcomes)) + (1 - p.MIX) * move.score
            if worst > value:
                best, value = move, worst
    for turn, source, destination, ships in redistribute(best).orders:
        if turn == 0:
            game.send(game.planets[source], game.planets[destination], ships)
