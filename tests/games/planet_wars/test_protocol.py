from hypothesis import given, settings
from hypothesis import strategies as st

from games.interface import Fault
from games.planet_wars.protocol import read_orders, write_coordinate
from tests.games.planet_wars.seats import play

seeded = settings(derandomize=True, deadline=None, max_examples=100)
gaps = st.text(" \t", min_size=1, max_size=3)
numbers = st.integers(-(10**12), 10**12)


@seeded
@given(st.lists(st.tuples(numbers, numbers, numbers)), gaps, st.sampled_from(["", "\r", " "]))
def test_orders_are_read_back_however_they_are_spaced(orders, gap, end):
    assert read_orders([gap.join(map(str, order)) + end for order in orders]) == orders


@seeded
@given(st.text() | st.text("0123 -+.\t\n", max_size=12))
def test_any_reply_is_either_played_or_forfeits_and_never_makes_ships(text):
    outcome, _ = play("P 0 0 1 20 0\nP 10 0 2 20 0\nP 5 0 0 10 2\n", [text + "\ngo\n"])

    assert (outcome.seats[0].fault, outcome.seats[0].score) in [(None, 20), (Fault.ILLEGAL, 0)]
    assert min(outcome.frames[1]["ships"]) >= 0


@seeded
@given(st.floats(-100_000, 100_000))
def test_a_coordinate_has_no_exponent_and_survives_being_read_back(value):
    text = write_coordinate(value)

    assert set(text) <= set("-.0123456789")
    assert abs(float(text) - value) < 1e-6
    assert write_coordinate(float(text)) == text


def test_numbers_too_large_for_the_tables_are_written_and_read_like_any_other():
    outcome, seats = play("P 0 0 1 90000 0\nP 3000 0 2 20 0\n", ["0 1 2500\ngo\n"], turns=3)

    assert outcome.seats[0].fault is None
    assert seats[1].states[2] == "P 0 0 2 87500 0\nP 3000 0 1 20 0\nF 2 2500 0 1 3000 2998\ngo\n"
