import pytest

from games.errors import InputError
from games.microrts import maps
from games.registry import find_game, installed_games
from games.runtimes import store

XML = maps.generate_map(1).text
# Three are for one player, and the last is in a format that the engine no longer reads.
UNPLAYABLE = ("base4x5", "baseOneWorkerMaxResources4x4", "baseOneWorkerMaxResources8x8", "melee4x4Mixed2")


def test_the_game_is_listed_with_its_maps_before_its_runtime_is_installed():
    game = find_game("microrts")

    assert not store.find(game.runtime)
    assert game in installed_games()
    assert [game.check_map(each.text) for each in game.maps()] == [each.text for each in game.maps()]
    with pytest.raises(InputError, match="is not installed"):
        game.preview_map(game.maps()[0].text)


def test_a_map_is_read_as_people_save_it():
    saved = '\ufeff<?xml version="1.0" encoding="UTF-8"?>\n' + XML

    assert maps.check_map(saved.replace("\n", "\r\n")) == XML
    assert maps.check_map("\ufeffmaps/BroodWar/(4)BloodBath.scmB.xml\r\n") == "(4)BloodBath.scmB\n"


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("</units>", "", "mismatched tag: line"),
        ("<rts.Phys", "<!DOCTYPE a><rts.Phys", "DOCTYPE"),
        ("<terrain>0", "<terrain>", "digits, each 0 or 1"),
        ('Player ID="1"', 'Player ID="2"', "two players"),
        ('"Worker"', '"Zergling"', "has the type 'Zergling'"),
        ('x="1" y="1"', 'x="999" y="1"', "needs `x` from 0 to"),
        ('x="1" y="1"', 'x="0" y="0"', r"is on another unit, at \(0, 0\)"),
        ('"Resource" ID="1"', '"Resource" ID="0"', "Two units have the ID 0"),
        ('player="1"', 'player="0"', "Each player needs"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(old, new, problem):
    with pytest.raises(InputError, match=problem):
        maps.check_map(XML.replace(old, new))


@pytest.mark.parametrize("seed", range(40))
def test_a_generated_map_is_the_same_from_both_sides_and_all_of_one_piece(seed):
    board = maps.read_board(maps.generate_map(seed).text)
    last = board.width - 1
    units = {(unit.type, unit.player, unit.x, unit.y, unit.resources) for unit in board.units}
    turned = {(kind, {0: 1, 1: 0}.get(owner, -1), last - x, last - y, amount) for kind, owner, x, y, amount in units}
    ground = {divmod(cell, board.width)[::-1] for cell, mark in enumerate(board.terrain) if mark == "0"}
    reached = [(0, 0)]
    for x, y in reached:
        reached += ground & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} - set(reached)

    assert turned == units
    assert board.terrain == board.terrain[::-1]
    assert set(reached) == ground >= {(unit.x, unit.y) for unit in board.units}


def test_the_engines_maps_can_be_named(build_host):
    names = [path.stem for path in (store.require(maps.RUNTIME).folder / "maps").rglob("*.xml")]
    names = [name for name in names if name not in UNPLAYABLE]

    assert len(names) == len({name.lower() for name in names}) == 140
    assert set(maps.LISTED) <= set(names)
    assert [maps.check_map(name) for name in names] == [f"{name}\n" for name in names]
    with pytest.raises(InputError, match=r"no map called basesWorker8x8A\. It has such maps as basesWorkers8x8A"):
        maps.check_map("basesWorker8x8A")
