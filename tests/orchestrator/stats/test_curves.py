import pytest

from orchestrator.stats.curves import Form, curve, learning

POINTS = [0, 0, 1, 0, 4]
GAMES = [0, 2, 2, 0, 4]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (Form.CUMULATIVE, [None, 0, 0.25, 0.25, 0.625]),
        (Form.ROLLING, [None, 0, 0.25, 0.5, 1]),
        (Form.PER_ROUND, [None, 0, 0.5, None, 1]),
    ],
)
def test_a_curve_weighs_each_game_alike_and_leaves_gaps_where_none_was_played(form, expected):
    assert curve(POINTS, GAMES, form, window=2) == expected


def test_the_gain_compares_the_first_rounds_played_with_the_last():
    learned = learning(POINTS, GAMES, window=1)
    assert (learned.early, learned.late, learned.early_ends, learned.late_starts) == (0, 1, 1, 4)
    assert learning([3], [4], window=1) is None


def test_a_quick_learner_settles_before_a_slow_one_and_noise_is_not_called_learning():
    games = [100] * 10
    quick = learning([20, 70, 80, 80, 80, 80, 80, 80, 80, 80], games, window=1)
    slow = learning([20, 25, 30, 40, 45, 55, 60, 70, 75, 80], games, window=1)
    level = learning([48, 55, 50, 47, 52, 50, 49, 51, 46, 54], games, window=1)

    assert (quick.settled_at, slow.settled_at, level.settled_at) == (1, 7, None)
    assert (quick.is_clear, level.is_clear) == (True, False)
