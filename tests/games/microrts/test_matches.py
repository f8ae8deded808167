"""Whole matches on the real engine, with the referee and each bot in a sandbox."""

import json

import pytest

from games import bundles
from games.interface import Fault, GameMap
from games.microrts import maps
from games.microrts.game import GAME
from games.runtimes import store
from tests.games.microrts.competition import competition_jars, competition_uploads
from tests.games.microrts.one_jvm import bot, one_jvm
from workers.building.build_host import BuildHost
from workers.local import build_bot, limits_for, play_bots
from workers.playing.games import survey_games

heavy = pytest.mark.heavy
OWN_WORKER = 8
ENEMY_WORKER = 9
FUZZER = """
import json, os, random, sys
random.seed(os.environ["RINGSIDE_SEED"])
player = json.loads(input())["player"]
print("{}", flush=True)
for line in sys.stdin:
    mine = [unit for unit in json.loads(line)["pgs"]["units"] if unit["player"] == player]
    orders = [
        {"unitID": unit["ID"], "unitAction": {
            "type": random.choice([0, 1, 1, 2, 3, 4, 4, 4, 5]), "parameter": random.choice([0, 1, 2, 3] * 9 + [-1, 4]),
            "x": unit["x"] + random.randint(-1, 1), "y": unit["y"] + random.randint(-1, 1),
            "unitType": random.choice(["Worker"] * 6 + ["Barracks", "Base", "Light", "Resource"])}}
        for unit in random.choices(mine, k=random.choice([0] * 9 + [1, len(mine)]))
    ]
    print(json.dumps(orders), flush=True)
"""
KEEPER = """
import java.nio.file.*;
public class MyBot extends ai.abstraction.WorkerRush {
    Path file;
    public MyBot(rts.units.UnitTypeTable types) { super(types); }
    public void preGameAnalysis(rts.GameState state, long ms, String folder) { file = Path.of(folder, "results"); }
    public rts.PlayerAction getAction(int player, rts.GameState state) {
        System.out.println("thinking");
        if (state.getTime() == 30) state.removeUnit(state.getUnits().get(0));
        return super.getAction(player, state);
    }
    public void gameOver(int winner) throws Exception {
        Files.writeString(file, Files.readString(file) + " " + winner);
    }
}
"""
# A thread that makes units rarely runs at the wrong moment. This makes one at that moment every time.
IMAGINER = """
import rts.*;
import rts.units.*;
public class MyBot extends ai.abstraction.WorkerRush {
    public MyBot(UnitTypeTable types) { super(types); }
    public PlayerAction getAction(int player, GameState state) {
        for (UnitActionAssignment busy : state.getUnitActions().values()) {
            busy.action = new UnitAction(busy.action) {
                public void execute(Unit unit, GameState game) {
                    new Unit(0, unit.getType(), 0, 0, 0);
                    super.execute(unit, game);
                }
            };
        }
        return super.getAction(player, state);
    }
}
"""


def answering(line, seconds=0):
    source = f"""
import sys, time
input()
print("{{}}", flush=True)
for state in sys.stdin:
    time.sleep({seconds})
    print({line!r}, flush=True)
"""
    return {"MyBot.py": source}


def orders(unit, times=1, **action):
    return json.dumps([{"unitID": unit, "unitAction": action}] * times)


def starter(language):
    return bundles.files_in(GAME.starters[language])


def units_at_the_end(replay):
    units = {}
    for frame in replay["frames"]:
        units |= {row[0]: row[:6] for row in frame.get("units", [])}
        for gone in frame.get("gone", []):
            del units[gone]
    return sorted(units.values())


IDLE = answering("[]")


def test_a_worker_without_java_does_not_offer_the_game(build_host):
    absent = build_host.languages["java"].model_copy(update={"tools": ["no-such-javac"]})
    host = BuildHost(build_host.host, build_host.cache, {"java": absent}, runtimes=[store.require(GAME.runtime)])

    assert "needs the language java" in str(survey_games(host, [GAME])["microrts"])


def test_the_python_starter_beats_an_engines_bot_that_stands_still(play):
    report = play({"bot.toml": 'entry = "ai.PassiveAI"'}, starter("python"))
    setup, first = GAME.preview_map("basesWorkers8x8A")

    assert [(seat.rank, seat.fault) for seat in report.seats] == [(2, None), (1, None)]
    assert {row[2] for row in units_at_the_end(play.replay)} == {-1, 1}
    assert play.replay["frames"][0] == first
    assert play.replay["setup"]["terrain"] == setup["terrain"]
    assert len(play.replay["graph"]["Worth"][0]) == len(play.replay["frames"]) == report.turns + 1


@pytest.mark.parametrize(
    ("line", "detail"),
    [
        (orders(999, type=0), "unit 999, which does not exist"),
        (orders(ENEMY_WORKER, type=0), "unit 9, which is not its own"),
        pytest.param(orders(OWN_WORKER, type=4, parameter=2), "unknown unitType", marks=heavy),
        pytest.param(orders(OWN_WORKER, type=6), "an action of type 6", marks=heavy),
        pytest.param(orders(OWN_WORKER, type=1, parameter=1e99), "no whole number for parameter", marks=heavy),
        pytest.param(orders(OWN_WORKER, 7, type=0), "more than 3 orders", marks=heavy),
        pytest.param("[" * 100_000, "not JSON", marks=heavy, id="nested"),
        pytest.param("[null]", "an order that is not a JSON object", marks=heavy),
    ],
)
def test_a_bad_order_loses_the_game_and_leaves_the_referee_unharmed(play, line, detail):
    bad, good = play(answering(line), IDLE).seats

    assert (bad.rank, bad.fault, good.rank, good.fault) == (2, Fault.ILLEGAL, 1, None)
    assert detail in bad.detail
    assert line[:50] in bad.log


@heavy
def test_an_impossible_order_is_only_a_wait_and_the_last_cycle_is_a_draw(play):
    report = play(answering(orders(OWN_WORKER, type=1, parameter=77)), IDLE, cycles=40)

    assert (report.turns, [(seat.rank, seat.fault) for seat in report.seats]) == (40, [(1, None), (1, None)])
    assert [OWN_WORKER, 3, 0, 1, 1, 1] in units_at_the_end(play.replay)


@heavy
@pytest.mark.parametrize(("tries", "x"), [(1, 2), (2, 1)])
def test_a_contested_cell_stays_empty_unless_the_second_seat_orders_again(play, tries, x):
    workers = (maps.Unit(0, "Worker", 0, 0, 0, 1), maps.Unit(1, "Worker", 1, 2, 0, 1))
    corridor = maps.Board(3, 1, "000", (0, 0), workers).to_xml()
    right = answering(orders(0, type=1, parameter=1))
    left = answering(orders(1, tries, type=1, parameter=3))

    play(right, left, on=corridor, cycles=10)

    assert [row[3] for row in units_at_the_end(play.replay)] == [0, x]


@heavy
def test_slow_cycles_use_up_the_spare_time(play):
    report = play(IDLE, answering("[]", seconds=0.32), spare_seconds=1)

    assert [seat.fault for seat in report.seats] == [None, Fault.TIMEOUT]
    assert 2 <= report.turns <= 8


@heavy
def test_wild_orders_do_not_put_a_java_opponent_out_of_step(play):
    report = play({"MyBot.py": FUZZER}, "house:random", on="FourBasesWorkers8x8", cycles=1000)

    assert [seat.fault for seat in report.seats] == [None, None]
    assert report.turns > 100


@heavy
def test_the_java_starter_beats_a_bot_that_stands_still(play):
    assert [(seat.rank, seat.fault) for seat in play(starter("java"), IDLE).seats] == [(1, None), (2, None)]


@heavy
def test_coac_against_mayari_ends_as_it_does_in_one_jvm(play, build_host):
    jars = [competition_jars()[name] for name in ("Coac", "mayariBot")]
    with one_jvm(build_host, {jar.name: jar.read_bytes() for jar in jars}) as engine:
        original = engine("basesWorkers8x8A", bot("ai.coac.CoacAI"), bot("mayariBot.mayari"))

    report = play(*jars)

    assert (original["winner"], original["cycles"]) == (1, 671)
    assert ([seat.rank for seat in report.seats], report.turns) == ([2, 1], 671)
    # In one JVM, the units that a bot imagines use up ids.
    assert [row[1:] for row in units_at_the_end(play.replay)] == original["units"]


@heavy
def test_the_other_competition_jars_play(build_host):
    names = ("Droplet", "GRojoA3N", "Izanagi", "MixedBot", "TiamatBot")
    bots = [build_bot(build_host, competition_uploads()[name]) for name in names]
    game_map = GameMap("test", "basesWorkers8x8A")
    reports = [
        play_bots(build_host, GAME, pair, game_map, 1, limits_for(GAME), options={"cycles": 12}).report
        for pair in (bots[:2], bots[2:4], [bots[4], bots[4]])
    ]

    chosen = [each.repairs[-1].split(".")[-2] for each in bots]
    assert chosen == ["Droplet", "GuidedRojoA3N", "Izanagi", "MixedBot", "Tiamat"]
    assert [report.turns for report in reports] == [12, 12, 12]


@heavy
def test_a_search_bot_stays_in_step_though_its_playouts_make_units(build_host, build):
    bots = [build("house:naive-mcts"), build("house:random")]
    limits = limits_for(GAME, turn_seconds=0.02, max_turns=150)

    report = play_bots(build_host, GAME, bots, GameMap("test", "FourBasesWorkers8x8"), 1, limits).report

    assert [seat.fault for seat in report.seats] == [None, None]
    assert report.turns == 150


@heavy
def test_units_that_a_bot_imagines_during_a_cycle_do_not_put_it_out_of_step(play):
    imaginer, _ = play({"MyBot.java": IMAGINER}, IDLE, cycles=60).seats

    assert (imaginer.fault, imaginer.score, imaginer.log) == (None, 12, "")


@heavy
def test_a_java_bot_keeps_its_folder_and_survives_printing_and_changing_the_state(play, tmp_path):
    (tmp_path / "results").write_text("before")
    (tmp_path / "untouched").write_text("as it was")

    keeper, _ = play({"MyBot.java": KEEPER}, IDLE, learning=[tmp_path, None]).seats

    assert (keeper.rank, keeper.fault, list(keeper.writes)) == (1, None, ["results"])
    assert (tmp_path / "results").read_text() == "before 0"
    assert "thinking" in keeper.log
    assert keeper.log.count("changed the state") == 1


@heavy
def test_the_modeller_recognises_each_rush_and_opens_with_its_counter(play, tmp_path):
    large = "basesWorkers24x24A"
    (tmp_path / "heavy-rush.txt").write_bytes(b"\xff not a record\n")
    for rush, plan, counter in [(starter("python"), "WORKER_RUSH", "Worker"), ("house:heavy-rush", "HEAVY", "Heavy")]:
        play("house:modeller", rush, on=large, learning=[tmp_path, None], cycles=300)
        second = play("house:modeller", rush, on=large, learning=[tmp_path, None], cycles=1)

        assert f"Expecting {plan}. Opening with {counter}." in second.seats[0].log


@heavy
def test_the_q_learner_learns_to_beat_a_worker_rush(build_host):
    small = [text for text in (maps.generate_map(seed).text for seed in range(200)) if 'width="12"' in text][:20]
    with one_jvm(build_host, GAME.house_bots["q-learner"].all_files()) as engine:

        def won(seed, folder):
            learner = bot("MyBot", folder, RINGSIDE_SEED=seed)
            return engine(small[seed], learner, bot("ai.abstraction.WorkerRush"))["winner"] == 0

        learning = [won(seed, "kept") for seed in range(20)]
        forgetting = [won(seed, f"fresh-{seed}") for seed in range(10, 20)]

    assert sum(learning[10:]) >= sum(forgetting) + 4
