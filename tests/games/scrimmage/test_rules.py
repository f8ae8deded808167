"""The rules, in set positions and all through seeded random play."""

import itertools
import json
import random

import pytest

from games.errors import InputError
from games.scrimmage import referee
from games.scrimmage.formations import bundled_maps, check_map, read_formation
from games.scrimmage.kit import scrimmage as rules
from games.scrimmage.kit.scrimmage import DISTANCE, NOBODY, OURS, ROLES, THEIRS, WIDTH, Dice, State, X

RUNNER, THROWER, GUARD, BRUISER, THEIR_RUNNER, THEIR_GUARD = 0, 2, 3, 5, 7, 10


def at(x, y):
    return WIDTH * y + x


def position(placed, ball=(7, 8), **more):
    """Those who are not placed lie out of the way, along the top."""
    squares = tuple(at(*placed[player]) if player in placed else player for player in range(14))
    down = frozenset(range(14)) - placed.keys()
    square = squares[more["carrier"]] if "carrier" in more else at(*ball)
    return State(squares, square, down=down, **more)


def action(state, player, kind, x, y):
    [found] = [each for each in rules.actions_of(state, player) if (each.kind, each.to) == (kind, at(x, y))]
    return found


class Loaded(Dice):
    def __init__(self, *faces):
        super().__init__()
        self.faces = list(faces)

    def roll(self, reason, need):
        return self.faces.pop(0)


def random_play(seed, actions=150):
    """Each state and the action that is played in it. Rare kinds are chosen as often as moves."""
    chance = random.Random(seed)
    dice = Dice(chance)
    formation = read_formation(chance.choice(bundled_maps()).text)
    state = referee.kicked_off(State(formation, 0, rerolls=(9, 9), turns_left=999), formation, dice)
    for _ in range(actions):
        by_kind = {}
        for each in rules.legal_actions(state):
            by_kind.setdefault("ball" if each.to == state.ball else (each.kind, bool(each.needs)), []).append(each)
        chosen = chance.choice(by_kind.get("ball") or chance.choice(list(by_kind.values())))
        after = rules.play(state, chosen, dice, reroll=chance.random() < 0.5)
        yield state, chosen, after
        state = rules.handed_over(after) if after.ended else after
        if after.ended == "touchdown":
            state = referee.kicked_off(state, formation, dice)


@pytest.mark.parametrize("seed", range(6))
def test_whatever_is_played_the_position_stays_whole(seed):
    for before, played, after in random_play(seed):
        assert len(set(after.squares)) == 14
        assert all(square in rules.SQUARES for square in after.squares)
        if after.carrier == NOBODY:
            assert after.ball not in after.squares
        else:
            assert (after.squares[after.carrier], after.carrier in after.down) == (after.ball, False)
        assert not (after.carrier in THEIRS and X[after.ball] == 0)
        assert (after.ended == "touchdown") == (after.score[0] == before.score[0] + 1)
        assert before.rerolls[0] - after.rerolls[0] == int(after.rerolled and not before.rerolled)
        assert played.player not in before.used or played.player == before.active
        there_and_back = rules.handed_over(rules.handed_over(after))
        assert there_and_back[:6] == after[:6]
        if played.path:
            squares = (before.squares[played.player], *played.path)
            assert {DISTANCE[one][other] for one, other in itertools.pairwise(squares)} == {1}
            assert len(played.path) <= ROLES[played.player].steps
            assert not set(played.path) & set(before.squares[7:])


@pytest.mark.parametrize("reroll", [False, True])
def test_each_stated_chance_is_the_share_of_all_throws_that_succeed(reroll):
    kinds = set()
    for state, played, _ in itertools.chain(*(random_play(seed, 60) for seed in range(4))):
        if not 0 < len(played.needs) < 3 or not rules.may_reroll(state):
            continue
        [listed] = json.loads(referee.message_for(state, [played], 1, 30))["legal"]
        throws = itertools.product(range(1, 7), repeat=len(played.needs) + reroll)
        ends = [rules.play(state, played, Loaded(*faces), reroll) for faces in throws]
        share = sum(end.ended != "turnover" for end in ends) / len(ends)
        assert listed["chance_with_reroll" if reroll else "chance"] == pytest.approx(share, abs=1e-4)
        if played.kind == "block" and not reroll:
            target = state.squares.index(played.to)
            felled = sum(target in end.down for end in ends) / 6
            assert felled == pytest.approx(listed["knock_down"], abs=1e-4) or ends[-1].squares == state.squares
        kinds.add(played.kind)
    assert kinds >= {"move", "block", "pass"}


def test_a_move_takes_the_safest_path_even_if_it_is_longer():
    state = position({RUNNER: (4, 5), THEIR_GUARD: (6, 5)})

    around = action(state, RUNNER, "move", 8, 5)
    hurried = action(position({GUARD: (4, 5), THEIR_GUARD: (6, 5)}), GUARD, "move", 8, 5)

    assert (len(around.path), around.chance) == (6, 1)
    assert (len(hurried.path), hurried.needs) == (4, (3, 3))


def test_a_failed_slip_drops_the_ball_and_ends_the_turn_unless_a_reroll_saves_it():
    state = position({RUNNER: (12, 5), THEIR_GUARD: (11, 5)}, carrier=RUNNER, rerolls=(1, 0))
    run = action(state, RUNNER, "move", 14, 5)

    fallen = rules.play(state, run, Loaded(1))
    saved = rules.play(state, run, Loaded(1, 2), reroll=True)

    assert (fallen.ended, fallen.carrier, RUNNER in fallen.down, fallen.rerolls) == ("turnover", NOBODY, True, (1, 0))
    assert (saved.ended, saved.score, saved.rerolls) == ("touchdown", (1, 0), (0, 0))


def test_only_an_unmarked_team_mate_helps_a_block():
    placed = {GUARD: (5, 5), THEIR_GUARD: (6, 5), RUNNER: (7, 5)}

    assert action(position(placed), GUARD, "block", 6, 5).edge == 1
    assert action(position(placed | {THEIR_RUNNER: (8, 5)}), GUARD, "block", 6, 5).edge == 0
    assert action(position(placed | {THEIR_RUNNER: (4, 5)}), GUARD, "block", 6, 5).edge == 0


@pytest.mark.parametrize(
    ("blocker", "target", "face", "pushed_to", "falls"),
    [((5, 5), (6, 5), 2, (7, 5), False), ((5, 4), (6, 5), 5, (7, 6), True), ((5, 7), (5, 8), 2, (5, 8), True)],
)
def test_a_block_pushes_straight_back_and_fells_one_who_has_nowhere_to_go(blocker, target, face, pushed_to, falls):
    state = position({GUARD: blocker, THEIR_GUARD: target})

    after = rules.play(state, action(state, GUARD, "block", *target), Loaded(face))

    assert (after.squares[THEIR_GUARD], THEIR_GUARD in after.down, after.ended) == (at(*pushed_to), falls, "")


def test_one_player_a_turn_may_block_after_moving():
    state = position({GUARD: (4, 5), BRUISER: (4, 7), THEIR_GUARD: (6, 5), THEIR_RUNNER: (6, 7)})
    for player, kind, x, y in [(GUARD, "move", 5, 5), (GUARD, "block", 6, 5), (BRUISER, "move", 5, 7)]:
        state = rules.play(state, action(state, player, kind, x, y), Dice(fixed=6))

    assert rules.actions_of(state, BRUISER) == rules.actions_of(state, GUARD) == []


def test_a_player_picks_up_runs_on_and_passes_once():
    state = position({THROWER: (3, 5), RUNNER: (11, 5)}, ball=(4, 5))
    state = rules.play(state, action(state, THROWER, "move", 4, 5), Loaded(2))
    assert (state.carrier, state.steps) == (THROWER, 4)
    state = rules.play(state, action(state, THROWER, "move", 6, 5), Loaded())
    long_pass = action(state, THROWER, "pass", 11, 5)

    state = rules.play(state, long_pass, Loaded(3, 2))

    assert (long_pass.needs, state.carrier) == ((3, 2), RUNNER)
    assert {each.kind for player in OURS for each in rules.actions_of(state, player)} == {"move"}


def test_a_line_up_may_be_written_loosely_and_a_wrong_one_is_refused():
    for each in bundled_maps():
        assert check_map("# a title\n\n" + " ".join(each.text.lower())) == each.text
    with pytest.raises(InputError, match="Line 2 must have 15 squares"):
        check_map(bundled_maps()[0].text.replace("R", "X", 1))
    with pytest.raises(InputError, match="Each half needs two runners"):
        check_map(bundled_maps()[0].text.replace("R", "B", 1))
