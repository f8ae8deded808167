from datetime import timedelta

import pytest
from pydantic import ValidationError

from orchestrator.courses.scheme import MarkRule, Scheme, days_begun


@pytest.mark.parametrize(
    ("rule", "reached", "points"),
    [
        ({"score": 57}, 100 * (57 / 100), 10),
        ({"score": 57}, 56.9, 0),
        ({"score": 0}, None, 0),
        ({"score": 80, "zero_at": 40}, 50, 2.5),
        ({"score": 80, "zero_at": 40}, 10, 0),
        ({"score": 80, "zero_at": 40}, 99, 10),
        ({"score": -100, "zero_at": -200}, -120, 8),
        ({"place": 3}, 3, 10),
        ({"place": 3}, 4, 0),
        ({"place": 1, "zero_at": 11}, 3, 8),
    ],
)
def test_a_rule_gives_all_its_points_part_of_them_or_none(rule, reached, points):
    assert MarkRule(points=10, **rule).points_for(reached) == points


@pytest.mark.parametrize(
    "rule",
    [
        {},
        {"score": 1, "place": 1},
        {"place": 1, "against": "x"},
        {"score": 5, "zero_at": 5},
        {"place": 9, "zero_at": 1},
    ],
)
def test_a_rule_that_means_nothing_is_refused(rule):
    with pytest.raises(ValidationError):
        MarkRule(points=1, **rule)


def test_a_day_begun_costs_a_share_of_the_weight_but_never_more_than_was_earned():
    scheme = Scheme(weight=30, rules=[MarkRule(points=4, score=50)])

    assert [days_begun(timedelta(seconds=late)) for late in (0, 1, 86_400, 86_401)] == [0, 1, 1, 2]
    assert [scheme.penalty(2, 10, earned) for earned in (22.5, 4)] == [6, 4]
