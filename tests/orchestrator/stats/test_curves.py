import pytest

from orchestrator.stats.curves import Form, curve, gain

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
    assert gain(POINTS, GAMES, window=1) == 1
    assert gain(POINTS, GAMES, window=2) is None
