import pytest

from games.errors import InputError
from games.matches.seat_counts import check_seat_count


@pytest.mark.parametrize(("allowed", "refused"), [(2, 1), (4, 5)])
def test_both_ends_of_the_range_are_allowed_and_no_more(allowed, refused):
    check_seat_count("Tag", allowed, 2, 4)

    with pytest.raises(InputError, match=f"Tag is played by 2 to 4 bots, not {refused}"):
        check_seat_count("Tag", refused, 2, 4)


def test_a_fixed_count_is_named_once():
    with pytest.raises(InputError, match="Chess is played by 2 bots, not 3"):
        check_seat_count("Chess", 3, 2, 2)
