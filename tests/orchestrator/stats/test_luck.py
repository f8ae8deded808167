import pytest

from orchestrator.stats.luck import luck_of


def test_luck_is_how_far_identical_bots_stray_from_an_aps_of_fifty():
    luck = luck_of([[4000, 3000, 2000, 1000]])

    assert (luck.best, luck.worst) == pytest.approx((67.94, 26.11), abs=0.01)
    assert luck.margin == pytest.approx(30.85, abs=0.05)
    assert luck.matches_for_one_point == pytest.approx(luck.margin**2, abs=1)


def test_level_copies_show_no_luck_even_with_no_score():
    assert luck_of([[0, 0], [7, 7]]).margin == 0
