import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.interface import InputError
from games.planet_wars.game import GAME
from games.planet_wars.generator import generate_map
from games.planet_wars.maps import check_map, parse_map
from games.planet_wars.rules import trip_length
from tests.games.planet_wars.seats import play

seeded = settings(derandomize=True, deadline=None, max_examples=100)
CLEAN = "P 0 0 1 50 5\nP 10.5 0 2 50 5\nF 1 3 0 1 11 4\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.rstrip(),
        CLEAN.lower(),
        CLEAN.replace(" ", " \t\xa0"),
        CLEAN.replace("10.5", "10,5"),
        "# Twins\n\n" + CLEAN.replace("\n", "# a remark\n\n"),
        "F 1 3 0 1 11 4\nP -0.0 0e0 1 +50 5.0\nP 1.05E1 .0 2 050 5\n",
    ],
)
def test_a_map_as_people_save_it_is_the_same_map(text):
    assert check_map(text) == CLEAN


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("Q 1 1 0 1 1", "starts with 'Q'"),
        ("P 1 1 0 1", "needs 5 numbers"),
        ("P one 1 0 1 1", "x must be a number, not 'one'"),
        ("P 1 nan 0 1 1", "y must be a number"),
        ("P 1e999 1 0 1 1", "x must be between"),
        ("P 1 1 3 1 1", "owner must be a whole number from 0 to 2"),
        ("P 1 1 0 -1 1", "ships must be a whole number"),
        ("P 1 1 0 1.000 1", "ships must be a whole number"),
        ("P 1 1 0 1 1.5", "growth must be a whole number"),
        ("P 10.50 0 0 1 1", "same position as the one on line 2"),
        ("F 0 1 0 1 5 5", "owner must be a whole number from 1 to 2"),
        ("F 1 1 0 2 5 5", "there is no planet 2"),
        ("F 1 1 0 1 5 6", "turns left must be a whole number from 1 to 5"),
        ("F 1 1 0 1 5", "needs 6 numbers"),
    ],
)
def test_a_mistake_is_refused_with_its_line(line, complaint):
    with pytest.raises(InputError, match=rf"^Line 5: .*{complaint}"):
        check_map(CLEAN + "\n" + line)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        pytest.param("# nothing\n", "no planets", id="empty"),
        pytest.param("P 0 0 1 5 5\n", "Player 2 starts with nothing", id="one player"),
        pytest.param("#" * (256 * 1024 + 1), "256 kB", id="too long"),
        pytest.param("".join(f"P {x} 0 {x % 3} 1 1\n" for x in range(501)), "Line 501: .* 500 planets", id="planets"),
        pytest.param(CLEAN + "F 1 3 0 1 11 4\n" * 2000, "Line 2003: .* 2000 fleets", id="fleets"),
    ],
)
def test_a_map_that_cannot_be_played_is_refused(text, complaint):
    with pytest.raises(InputError, match=complaint):
        check_map(text)


fields = st.sampled_from(["0", "1", "2", "3", "7", "-1", "1e-7", "2.5", "1e400", "#"]) | st.text(max_size=3)
lines = st.tuples(st.sampled_from("PPFpx"), st.lists(fields, min_size=4, max_size=6)).map(
    lambda row: " ".join([row[0], *row[1]])
)


@seeded
@given(st.text() | st.lists(lines, max_size=2).map("\n".join))
def test_any_text_is_either_refused_or_playable(extra):
    try:
        clean = check_map(CLEAN + extra)
    except InputError as error:
        message = str(error)
    else:
        assert check_map(clean) == clean
        assert play(clean, turns=3)[0].turns == 3
        return
    assert message.startswith("Line ")


def assert_fair(text):
    planets = parse_map(text).planets
    images = [0] + [number + 1 if number % 2 else number - 1 for number in range(1, len(planets))]
    assert 15 <= len(planets) <= 30
    assert sorted(planet.owner for planet in planets if planet.owner) == [1, 2]
    for planet, image in zip(planets, (planets[number] for number in images), strict=True):
        assert (image.ships, image.growth, image.owner) == (planet.ships, planet.growth, (0, 2, 1)[planet.owner])
        assert [trip_length(planet, other) for other in planets] == [trip_length(image, planets[n]) for n in images]


@seeded
@given(st.integers())
def test_a_generated_map_is_the_same_game_from_either_seat(seed):
    text = generate_map(seed).text

    assert_fair(text)
    assert check_map(text) == text == generate_map(seed).text != generate_map(seed + 1).text


def test_ten_different_fair_maps_are_bundled():
    assert len({game_map.text for game_map in GAME.maps()}) == 10
    for game_map in GAME.maps():
        assert_fair(game_map.text)
