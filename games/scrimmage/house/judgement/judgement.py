"""What the engines share: what a position is worth, and which few actions deserve a look."""

from __future__ import annotations

from scrimmage import (
    DISTANCE,
    NOBODY,
    OURS,
    ROLES,
    THEIRS,
    WIDTH,
    Action,
    Dice,
    State,
    X,
    actions_of,
    markers,
    may_reroll,
    play,
    standing,
)

BEST = Dice(fixed=6)
WORST = Dice(fixed=1)
TOUCHDOWN = 1000
POSSESSION = 200
COLUMN = 26
FALLEN = 30
IDLE = 14
"""What is lost for each player whom a turnover leaves unused."""
REROLL_BELOW = 0.9


def evaluate(state: State) -> float:
    """For the side to move, if its turn ended here."""
    value = TOUCHDOWN * (state.score[0] - state.score[1])
    if state.ended == "touchdown":
        return value
    value += sum(FALLEN if player in THEIRS else -FALLEN for player in state.down)
    value -= 4 * sum(DISTANCE[state.squares[player]][post(state, player)] for player in OURS)
    if state.ended == "turnover":
        value -= IDLE * (len(OURS) - len(state.used))
    to_ball = DISTANCE[state.ball]
    ours = [to_ball[square] for square in standing(state, OURS)]
    theirs = [to_ball[square] for square in standing(state, THEIRS)]
    if state.carrier in OURS:
        is_in_range = WIDTH - 1 - X[state.ball] <= ROLES[state.carrier].steps
        danger = 45 * theirs.count(1) + 14 * sum(1 < distance <= 5 for distance in theirs) - 16 * ours.count(1)
        return value + POSSESSION + COLUMN * X[state.ball] + (60 if is_in_range else 0) - max(danger, 0)
    if state.carrier in THEIRS:
        return value - POSSESSION - COLUMN * (WIDTH - 1 - X[state.ball]) + 45 * min(ours.count(1), 3)
    nearer = min(theirs, default=8) - min(ours, default=8)
    return value + COLUMN * (X[state.ball] - WIDTH // 2) + 10 * max(-4, min(nearer, 4)) + 20 * ours.count(1) - 60


def post(state: State, player: int) -> int:
    """Where a player would like to be: ahead of our ball, and on the goal's side of theirs."""
    ahead = 0 if state.carrier == NOBODY else 1 if state.carrier in OURS else -1
    if ROLES[player].name == "runner" and player != state.carrier:
        ahead *= 3
    return state.ball + max(-X[state.ball], min(ahead, WIDTH - 1 - X[state.ball]))


def wants_reroll(state: State, action: Action) -> bool:
    """For anything that the ball hangs on."""
    has_ball = action.player == state.carrier or action.to == state.ball
    return may_reroll(state) and (has_ball or state.turns_left <= 2 * state.rerolls[0]) and action.chance < REROLL_BELOW


def chance_of(state: State, action: Action) -> float:
    return action.chance_with_reroll if wants_reroll(state, action) else action.chance


def outcomes(state: State, action: Action) -> list[tuple[float, State]]:
    """Each with its chance. The first is the one hoped for, and a turnover is the last."""
    chance = chance_of(state, action) if action.needs else 1.0
    found = [(chance, play(state, action, BEST))]
    if action.kind == "block":
        felled = action.knock_down * chance / action.chance
        pushed = play(state, action, Dice(fixed=action.needs[0]))
        found = [(felled, found[0][1]), (chance - felled, pushed)]
    return [*found, (1 - chance, play(state, action, WORST))] if chance < 1 else found


def promise(state: State, action: Action) -> float:
    """A quick guess at an action's worth, with no play."""
    risk = 1 - action.chance if action.needs else 0
    at = state.squares[action.player]
    to = action.to
    if action.kind == "block":
        return (400 if to == state.ball else 45) * action.knock_down - 120 * risk
    if action.player == state.carrier:
        marked = markers(standing(state, THEIRS))
        gain = TOUCHDOWN if X[to] == WIDTH - 1 else COLUMN * (X[to] - X[at]) - 45 * (marked[to] - marked[at])
        return gain * (1 - risk) - 300 * risk
    if to == state.ball:
        return 300 * (1 - risk) + 10 * ROLES[action.player].steps
    wanted = DISTANCE[post(state, action.player)]
    gain = 4 * (wanted[at] - wanted[to]) + (FALLEN if action.player in state.down else 0)
    if DISTANCE[state.ball][to] == 1 < DISTANCE[state.ball][at]:
        is_a_charge = state.carrier in THEIRS and not state.charged
        gain += 40 * ROLES[action.player].power if is_a_charge else 25
    return gain - 130 * risk


def candidates(state: State, count: int) -> list[Action]:
    """The most promising actions: at most one for each player, but more for the carrier, and every block."""
    found = []
    for player in OURS:
        guesses = sorted(((promise(state, action), action) for action in actions_of(state, player)), reverse=True)
        kept = 4 if player == state.carrier else 1
        found += guesses[:kept] + [guess for guess in guesses[kept:] if guess[1].kind == "block"]
    return [action for _, action in sorted(found, reverse=True)[:count]]
