"""The rules of Scrimmage. The referee plays by this very file, so it is also an exact forward model.

A state is always seen by the side to move: players 0 to 6 are its own, and it attacks towards the last column.
A square is the number WIDTH * y + x.
"""

from __future__ import annotations

import random
from functools import lru_cache
from math import prod
from typing import NamedTuple

WIDTH = 15
HEIGHT = 9
TEAM = 7
OURS = range(TEAM)
THEIRS = range(TEAM, 2 * TEAM)
NOBODY = -1
STANDING_UP = 2
"""Steps."""
SHORT_PASS = 4
LONG_PASS = 8
KNOCK_DOWN = 5
"""What a block's die and its edge must come to. At 1 or less, the blocker falls."""
MAX_EDGE = 2


class Role(NamedTuple):
    name: str
    steps: int
    power: int
    skill: int
    """The least that a die must show for it to slip, pick up or catch, when nobody marks it."""
    arm: int
    """The same, for a short pass."""


RUNNER = Role("runner", 6, 2, 2, 4)
THROWER = Role("thrower", 5, 3, 2, 2)
GUARD = Role("guard", 4, 3, 3, 4)
BRUISER = Role("bruiser", 3, 4, 4, 5)
ROLES = (RUNNER, RUNNER, THROWER, GUARD, GUARD, BRUISER, BRUISER) * 2

SQUARES = range(WIDTH * HEIGHT)
X = [square % WIDTH for square in SQUARES]
Y = [square // WIDTH for square in SQUARES]
DISTANCE = [[max(abs(X[one] - X[other]), abs(Y[one] - Y[other])) for other in SQUARES] for one in SQUARES]
AROUND = [[other for other in SQUARES if DISTANCE[square][other] == 1] for square in SQUARES]
MIRRORED = [square - 2 * X[square] + WIDTH - 1 for square in SQUARES]


class State(NamedTuple):
    squares: tuple[int, ...]
    """Of each player."""
    ball: int
    """Its square, whether or not it is carried."""
    carrier: int = NOBODY
    down: frozenset[int] = frozenset()
    score: tuple[int, int] = (0, 0)
    rerolls: tuple[int, int] = (0, 0)
    turns_left: int = 0
    """In this half, for both sides together, this one included."""
    used: frozenset[int] = frozenset()
    """The players who have acted in this turn."""
    active: int = NOBODY
    """The one who has just moved, and may still block, pass or hand off."""
    steps: int = 0
    """What the active player has left, after picking up the ball."""
    charged: bool = False
    thrown: bool = False
    rerolled: bool = False
    ended: str = ""
    """Why the turn is over, if it is: "end", "turnover" or "touchdown"."""


class Action(NamedTuple):
    kind: str
    """move, block, pass, handoff or end."""
    player: int = NOBODY
    to: int = NOBODY
    """A square: where it moves to, or where the other player stands."""
    needs: tuple[int, ...] = ()
    """The least that each of its dice must show, in order."""
    path: tuple[int, ...] = ()
    edge: int = 0
    """What is added to a block's die."""

    @property
    def chance(self) -> float:
        """That the turn goes on."""
        return prod((7 - need) / 6 for need in self.needs)

    @property
    def chance_with_reroll(self) -> float:
        return self.chance * (1 + sum((need - 1) / 6 for need in self.needs))

    @property
    def knock_down(self) -> float:
        """That a block's die fells its target. One that has nowhere to be pushed falls in any case."""
        return (7 - KNOCK_DOWN + self.edge) / 6


class Dice:
    """Real dice, unless `fixed` makes every roll the same: 6 for an action's best outcome, and 1 for its worst."""

    def __init__(self, chance: random.Random | None = None, fixed: int = 0) -> None:
        self.chance = chance or random.Random(0)
        self.fixed = fixed
        self.rolls: list[tuple[str, int, int]] = []
        """What each was for, what it needed and what it showed."""

    def roll(self, reason: str, need: int) -> int:
        shown = self.fixed or self.chance.randint(1, 6)
        if not self.fixed:
            self.rolls.append((reason, need, shown))
        return shown

    def pick(self, squares: list[int]) -> int:
        return squares[len(squares) // 2] if self.fixed else self.chance.choice(squares)


END = Action("end")


def legal_actions(state: State) -> list[Action]:
    return [*(action for player in OURS for action in actions_of(state, player)), END]


def actions_of(state: State, player: int) -> list[Action]:
    is_active = player == state.active
    if state.ended or (player in state.used and not is_active):
        return []
    square = state.squares[player]
    steps = state.steps if is_active else ROLES[player].steps - (STANDING_UP if player in state.down else 0)
    actions = []
    if steps:
        loose = state.ball if state.carrier == NOBODY else NOBODY
        moves = _moves(player, square, steps, state.squares[TEAM:], standing(state, THEIRS), loose)
        actions = [move for move in moves if move.to not in state.squares]
    if player in state.down:
        return [Action("move", player, square), *actions]
    if not (is_active and state.charged):
        targets = [other for other in THEIRS if other not in state.down and DISTANCE[square][state.squares[other]] == 1]
        actions += [_block(state, player, target) for target in targets]
    if player == state.carrier and not state.thrown:
        mates = [mate for mate in OURS if mate != player and mate not in state.down]
        actions += [_throw(state, mate) for mate in mates if DISTANCE[square][state.squares[mate]] <= LONG_PASS]
    return actions


def standing(state: State, players: range) -> tuple[int, ...]:
    """Their squares."""
    return tuple(state.squares[player] for player in players if player not in state.down)


@lru_cache(maxsize=512)
def markers(opponents: tuple[int, ...]) -> list[int]:
    """For each square, how many of these standing players are next to it."""
    counts = [0] * len(SQUARES)
    for opponent in opponents:
        for square in AROUND[opponent]:
            counts[square] += 1
    return counts


def play(state: State, action: Action, dice: Dice, reroll: bool = False) -> State:
    """With `reroll`, the first die that fails is thrown again, if the side has a reroll and has used none this turn."""
    if action.kind == "end":
        return state._replace(ended="end", active=NOBODY, steps=0)
    charged = state.charged or (action.kind == "block" and action.player == state.active)
    attempt = _Attempt(dice, reroll and may_reroll(state))
    state = state._replace(used=state.used | {action.player}, active=NOBODY, steps=0, charged=charged)
    if action.kind == "move":
        state = _play_move(state, action, attempt)
    elif action.kind == "block":
        state = _play_block(state, action, attempt)
    else:
        state = _play_throw(state, action, attempt)
    if attempt.has_rerolled:
        state = state._replace(rerolls=(state.rerolls[0] - 1, state.rerolls[1]), rerolled=True)
    if state.carrier in OURS and X[state.ball] == WIDTH - 1:
        return state._replace(score=(state.score[0] + 1, state.score[1]), ended="touchdown")
    return state


def may_reroll(state: State) -> bool:
    return state.rerolls[0] > 0 and not state.rerolled


def handed_over(state: State) -> State:
    """The start of the other side's turn, as that side sees it. After a touchdown the referee lines both up again."""
    squares = tuple(MIRRORED[square] for square in state.squares[TEAM:] + state.squares[:TEAM])
    carrier = NOBODY if state.carrier == NOBODY else (state.carrier + TEAM) % (2 * TEAM)
    down = frozenset((player + TEAM) % (2 * TEAM) for player in state.down)
    score = (state.score[1], state.score[0])
    rerolls = (state.rerolls[1], state.rerolls[0])
    return State(squares, MIRRORED[state.ball], carrier, down, score, rerolls, state.turns_left - 1)


class _Attempt:
    """The dice of one action."""

    def __init__(self, dice: Dice, may_reroll: bool) -> None:
        self.dice = dice
        self.may_reroll = may_reroll
        self.has_rerolled = False

    def roll(self, reason: str, need: int) -> int:
        shown = self.dice.roll(reason, need)
        if shown < need and self.may_reroll and not self.has_rerolled:
            self.has_rerolled = True
            shown = self.dice.roll("reroll", need)
        return shown


def _need(least: int) -> int:
    """A 6 always succeeds."""
    return min(least, 6)


@lru_cache(maxsize=4096)
def _moves(
    player: int, start: int, steps: int, blocked: tuple[int, ...], opponents: tuple[int, ...], loose: int
) -> list[Action]:
    """To each square within reach, by the safest path, and of those the shortest."""
    marked = markers(opponents)
    skill = ROLES[player].skill
    best: dict[int, tuple[float, tuple[int, ...], tuple[int, ...]]] = {start: (1.0, (), ())}
    frontier = dict(best)
    for _ in range(steps):
        reached = {}
        for square, (chance, needs, path) in frontier.items():
            for step in AROUND[square] if square != loose else ():
                need = _need(skill + marked[step]) if marked[square] else 0
                onward = chance * (7 - need) / 6 if need else chance
                if step not in blocked and (step not in best or onward > best[step][0] + 1e-9):
                    best[step] = reached[step] = (onward, (*needs, need) if need else needs, (*path, step))
        frontier = reached
    del best[start]
    moves = []
    for square, (_, needs, path) in sorted(best.items()):
        pick_up = (_need(skill + marked[square]),) if square == loose else ()
        moves.append(Action("move", player, square, needs + pick_up, path))
    return moves


def _block(state: State, player: int, target: int) -> Action:
    ours = standing(state, OURS)
    theirs = standing(state, THEIRS)
    at = state.squares[player]
    to = state.squares[target]
    # A helper is next to the other side's player in the block, and is marked by nobody else.
    helping = sum(mate != at and DISTANCE[mate][to] == 1 and markers(theirs)[mate] == 1 for mate in ours)
    hindering = sum(mate != to and DISTANCE[mate][at] == 1 and markers(ours)[mate] == 1 for mate in theirs)
    edge = ROLES[player].power + helping - ROLES[target].power - hindering
    edge = max(-MAX_EDGE, min(edge, MAX_EDGE))
    return Action("block", player, to, (max(2 - edge, 1),), edge=edge)


def _throw(state: State, mate: int) -> Action:
    marked = markers(standing(state, THEIRS))
    to = state.squares[mate]
    distance = DISTANCE[state.ball][to]
    catch = _need(ROLES[mate].skill + marked[to])
    if distance == 1:
        return Action("handoff", state.carrier, to, (catch,))
    throw = _need(ROLES[state.carrier].arm + marked[state.ball] + (1 if distance > SHORT_PASS else 0))
    return Action("pass", state.carrier, to, (throw, catch))


def _play_move(state: State, action: Action, attempt: _Attempt) -> State:
    player = action.player
    marked = markers(standing(state, THEIRS))
    steps = ROLES[player].steps - (STANDING_UP if player in state.down else 0) - len(action.path)
    needs = list(action.needs)
    at = last_free = state.squares[player]
    for step in action.path:
        if marked[at]:
            need = needs.pop(0)
            if attempt.roll("slip", need) < need:
                fallen = _felled(_placed(state, player, last_free), player, attempt.dice)
                return fallen._replace(ended="turnover")
        at = step
        last_free = last_free if step in state.squares else step
    state = _placed(state, player, at)._replace(down=state.down - {player}, active=player)
    if not needs:
        return state
    if attempt.roll("pick up", needs[0]) < needs[0]:
        return _bounced(state, at, attempt.dice)._replace(ended="turnover")
    return state._replace(carrier=player, steps=steps)


def _play_block(state: State, action: Action, attempt: _Attempt) -> State:
    target = state.squares.index(action.to)
    total = attempt.roll("block", action.needs[0]) + action.edge
    if total <= 1:
        return _felled(state, action.player, attempt.dice)._replace(ended="turnover")
    at = state.squares[action.player]
    behind = [square for square in AROUND[action.to] if _is_behind(at, action.to, square)]
    free = [square for square in behind if square not in state.squares and square != state.ball]
    if target == state.carrier:
        free = [square for square in free if X[square] > 0]
    if free:
        straight = 2 * action.to - at
        state = _placed(state, target, straight if straight in free else free[0])
    return _felled(state, target, attempt.dice) if total >= KNOCK_DOWN or not free else state


def _is_behind(blocker: int, target: int, square: int) -> bool:
    """It is one of the three squares that lead away from the blocker."""
    across = (X[target] - X[blocker]) * (X[square] - X[target])
    along = (Y[target] - Y[blocker]) * (Y[square] - Y[target])
    return across + along > 0


def _play_throw(state: State, action: Action, attempt: _Attempt) -> State:
    state = state._replace(thrown=True)
    for reason, need in zip(("throw", "catch")[-len(action.needs) :], action.needs):
        if attempt.roll(reason, need) < need:
            return _bounced(state, action.to, attempt.dice)._replace(ended="turnover")
    return state._replace(carrier=state.squares.index(action.to), ball=action.to)


def _placed(state: State, player: int, square: int) -> State:
    squares = (*state.squares[:player], square, *state.squares[player + 1 :])
    return state._replace(squares=squares, ball=square if player == state.carrier else state.ball)


def _felled(state: State, player: int, dice: Dice) -> State:
    state = state._replace(down=state.down | {player})
    return _bounced(state, state.ball, dice) if player == state.carrier else state


def _bounced(state: State, start: int, dice: Dice) -> State:
    """The ball comes to rest on one of the nearest free squares."""
    free = [square for square in SQUARES if square not in state.squares]
    nearest = min(DISTANCE[start][square] for square in free)
    landing = dice.pick([square for square in free if DISTANCE[start][square] == nearest])
    return state._replace(ball=landing, carrier=NOBODY)
