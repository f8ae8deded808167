import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.interface import InputError
from games.robocode.battlefields import Battlefield, check_map, parse

BATTLE_FILE = """#Battle Properties
robocode.battleField.width=800
robocode.battleField.height=600
robocode.battle.numRounds=3
robocode.battle.gunCoolingRate=0.1
robocode.battle.selectedRobots=sample.Corners,sample.Fire
"""


@pytest.mark.parametrize(
    "text",
    [
        "size 800x600\nrounds 3",
        "\n SIZE: 800 X 600  # small\n\nRounds = 3\n",
        "800×600\nrounds\t3",
        "800,600\nrounds,3",
        "width 800\nheight 600\nrounds 3",
        BATTLE_FILE,
    ],
)
def test_a_battlefield_is_read_however_it_is_written(text):
    assert check_map(text) == "size 800x600\nrounds 3\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs the battlefield's size"),
        ("rounds 3\nsize 399x600", "Line 2: the width must be from 400 to 5000"),
        ("size 800x600\nrounds 101", "Line 2: the rounds must be from 1 to 100"),
        ("size 800x600\n\nsize 900x900", "Line 3: the width has been given already"),
        ("size 800x600\nrobocode.battle.numRounds=many", "Line 2: expected"),
    ],
)
def test_a_bad_battlefield_is_refused_by_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@given(st.builds(Battlefield, st.integers(400, 5000), st.integers(400, 5000), st.integers(1, 100)))
def test_a_battlefield_survives_being_written_and_read(field):
    assert parse(field.text) == field
