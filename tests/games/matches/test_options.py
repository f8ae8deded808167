import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.errors import InputError
from games.matches.options import Option, OptionType, as_text, checked_options, read_pairs

DECLARED = [
    Option("board_size", OptionType.INTEGER, 8, minimum=2, maximum=100),
    Option("fog", OptionType.BOOLEAN, False),
    Option("noise", OptionType.NUMBER),
    Option("mode", OptionType.TEXT, "calm", choices=["calm", "Wild"]),
    Option("weights", OptionType.JSON),
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def test_typed_words_become_values_under_their_declared_names():
    typed = read_pairs(["Board-Size= 12 ", "fog=ON", "noise=1e-2", "mode=wild", "weights=[1, 2]", "fog=no"])

    expected = {"board_size": 12, "fog": False, "noise": 0.01, "mode": "Wild", "weights": [1, 2]}
    assert checked_options(DECLARED, typed, "Test") == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"boardsize": 3}, "Test has no option `boardsize`. Did you mean `board_size`?"),
        ({"board_size": 2.5}, "`board_size` cannot be 2.5. It must be a whole number."),
        ({"board_size": True}, "It must be a whole number."),
        ({"board_size": 101}, "It must be at most 100."),
        ({"noise": "nan"}, "It must be a number."),
        ({"fog": "maybe"}, "It must be true or false."),
        ({"mode": "other"}, "It must be one of: calm, Wild."),
        ({"weights": "[1,"}, "It must be JSON"),
        ({"fog": True, "FOG": False}, "`fog` is given twice."),
    ],
)
def test_a_wrong_option_is_refused_by_name(given, message):
    with pytest.raises(InputError) as refusal:
        checked_options(DECLARED, given, "Test")

    assert message in str(refusal.value)


@given(st.sampled_from(DECLARED), JSON)
def test_a_value_is_refused_by_name_or_survives_a_form_and_a_second_check(option, value):
    try:
        checked = checked_options(DECLARED, {option.name: value}, "Test")
    except InputError as error:
        refusal = str(error)
    else:
        assert checked_options(DECLARED, checked, "Test") == checked
        assert checked_options(DECLARED, {name: as_text(each) for name, each in checked.items()}, "Test") == checked
        return
    assert option.name in refusal
