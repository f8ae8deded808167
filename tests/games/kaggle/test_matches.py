"""Real agents in real sandboxes, against Kaggle's rules."""

import json

import pytest

from games.errors import HostFailure, InputError
from games.kaggle.catalogue import HERE
from games.matches.records import read_records
from games.registry import find_game
from tests.support.streams import Onlooker

pytestmark = pytest.mark.heavy

ROCK = "def agent(): return 0"


def returning(action):
    return f"def agent(observation):\n    return {action}\n"


def faults(report):
    return [seat.fault for seat in report.seats]


def ranks(report):
    return [seat.rank for seat in report.seats]


def test_an_archive_plays_at_kaggles_path_with_kaggles_calling_convention(play):
    main = """
import os, sys
import scipy.special, helper
from kaggle_environments.envs.rps.utils import get_score

assert "__file__" not in globals() and "__name__" not in globals()
SIGN = int(open("/kaggle_simulations/agent/data/sign.txt").read())

def agent(observation, configuration):
    raise AssertionError("This is not the last callable.")

def last(observation, configuration, third=None):
    import numpy
    assert configuration["__raw_path__"] == "/kaggle_simulations/agent/main.py"
    assert observation.step == observation["step"] and configuration.signs == configuration["signs"] == 3
    print('{"action": 2}')
    os.write(1, b'{"action": 2}\\n')
    assert sys.stdin.read() == ""
    open("/tmp/saved.txt", "w").write("x")
    return numpy.int64(helper.same(SIGN))
"""
    files = {"main.py": main.encode(), "helper.py": b"def same(x): return x", "data/sign.txt": b"1"}

    report, episode = play("rps", files, ROCK, episodeSteps=5, tieRewardThreshold=1)

    assert (faults(report), ranks(report)) == ([None, None], [1, 2]), report.seats[0].log
    assert [step[0]["action"] for step in episode["steps"][1:]] == [1] * 4
    assert '{"action": 2}' in report.seats[0].log


def test_an_agent_may_save_files_where_it_runs_and_use_the_whole_package(play):
    main = """
from kaggle_environments import make

def agent(observation):
    open("notes.txt", "a").write("x")
    return make("rps").configuration.signs - 1
"""
    report, episode = play("rps", main, ROCK, episodeSteps=3)

    assert faults(report) == [None, None], report.seats[0].log
    assert episode["steps"][1][0]["action"] == 2


def test_an_upload_is_told_which_callable_was_chosen(build):
    said = " ".join(build("rps", "print('loading')\ndef agent(o, c): return 0\nclass Helper: pass").repairs)

    assert "`Helper`, the last callable in main.py" in said
    assert "It is a class" in said
    assert "If you meant `agent`" in said
    assert "loading" not in said


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("x = 1", "main.py defines no function"),
        ("def agent(:", "SyntaxError.*line 1"),
        ("import os\nos.path.dirname(__file__)", "main.py, line 2: NameError.*/kaggle_simulations/agent/"),
        ("import torch", "No module named 'torch'.*requirements.txt"),
        ("http://127.0.0.1:9/agent", "SyntaxError"),
    ],
)
def test_a_file_that_cannot_play_is_refused_with_the_reason(build, source, reason):
    with pytest.raises(InputError, match=reason):
        build("rps", source)


def test_an_old_agent_gets_the_old_numpy_that_it_asks_for(play, build):
    main = b"import numpy\nSIGN = numpy.int(1)\ndef agent(): return SIGN"
    with pytest.raises(InputError, match=r"numpy==1\.23\.5"):
        build("rps", {"main.py": main})

    report, _ = play("rps", {"main.py": main, "requirements.txt": b"numpy==1.23.5"}, ROCK, episodeSteps=3)

    assert faults(report) == [None, None]


def test_loading_and_slow_turns_come_out_of_the_bank_until_it_is_empty(play):
    slow = """
import time

def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass

burn(0.3)

def agent(observation):
    if observation.step > 1:
        burn(0.6)
    return 1
"""
    report, episode = play("rps", slow, ROCK, episodeSteps=20, actTimeout=0.1, remainingOverageTime=1.5)

    bank = [step[0]["observation"]["remainingOverageTime"] for step in episode["steps"]]
    assert bank[0] == 1.5
    assert 0.6 < bank[1] <= 1.3
    assert bank[2] == bank[1]
    assert bank[3] <= bank[2] - 0.49
    assert (faults(report), ranks(report)) == (["timeout", None], [2, 1])
    assert (episode["info"]["faults"][0], episode["rewards"][0]) == ("timeout", None)


def test_the_limits_set_the_clock_and_the_length_unless_an_option_does(play):
    limits = {"max_turns": 4, "turn_seconds": 7}

    by_limits, first = play("rps", ROCK, ROCK, limits=limits)
    by_options, second = play("rps", ROCK, ROCK, limits=limits, episodeSteps=9, actTimeout=3)

    assert (by_limits.turns, first["configuration"]["actTimeout"]) == (4, 7)
    assert (by_options.turns, second["configuration"]["actTimeout"]) == (8, 3)


@pytest.mark.parametrize(
    ("action", "fault"),
    [
        ("1 / 0", "crash"),
        ("99", "illegal"),
        ("'left'", "illegal"),
        ("float('nan')", "illegal"),
        ("{1}", "illegal"),
        ("{'self': 1}", "illegal"),
        ("eval('[' * 90 + ']' * 90)", "illegal"),
    ],
)
def test_a_fault_is_last_and_a_reward_of_nothing_beats_it(play, action, fault):
    report, episode = play("connectx", "house:random", returning(action))

    assert (faults(report), ranks(report)) == ([None, fault], [1, 2])
    assert episode["rewards"] == [0, None]


def test_an_action_that_passes_the_schema_and_breaks_the_rules_is_its_seats_fault(play):
    breaks = returning("[[planet[0], 'north', 1] for planet in observation.planets] if observation.step == 6 else []")

    report, episode = play("orbit_wars", "house:random", "house:random", breaks, "house:random", episodeSteps=12)

    assert faults(report) == [None, None, "illegal", None]
    assert report.seats[2].rank == 4
    assert "TypeError" in report.seats[2].log
    assert len(episode["steps"]) == 12
    # Its rules end by giving every seat DONE.
    [imported] = read_records(find_game("kaggle/orbit_wars"), json.dumps(episode).encode())
    assert [seat.rank for seat in imported.seats] == ranks(report)


def test_rules_that_hang_or_run_out_of_memory_on_an_action_blame_it_and_their_own_bug_blames_nobody(in_runtime):
    finishes = in_runtime("trapped_rules.py", None)

    def verdicts(trap):
        return [(seat["rank"], seat.get("fault")) for seat in finishes[trap]["seats"]]

    assert verdicts("hang") == verdicts("memory") == [(1, None), (2, "illegal")]
    # The second seat was ahead.
    assert [seat["score"] for seat in finishes["always"]["seats"]] == [-2, 2]
    assert verdicts("always") == [(1, None), (1, None)]
    assert finishes["always"]["ending"] == "Kaggle's rules failed at step 3, so the seats with no fault drew."
    assert "the rules' own bug" in finishes["always"]["info"]["rulesError"]


def test_compare_plays_two_versions_with_kaggles_limits(cli, build_host, tmp_path):
    for folder, sign in (("new", 1), ("old", 0)):
        (tmp_path / folder).mkdir()
        # More than Ringside's usual limit of 1,024 MB.
        (tmp_path / folder / "main.py").write_text(f"held = b'x' * {sign} * 1100 * 2**20\n{returning(sign)}")
    short = ["--option", "episodeSteps=4", "--option", "tieRewardThreshold=1"]

    ended = cli("compare", "kaggle/rps", "new", "old", "--max-games", "2", *short, "--json")

    assert (ended.document["wins"], ended.document["losses"]) == (2, 0), ended


def test_actions_too_large_for_an_episode_are_a_fault(play):
    report, _ = play("kaggriculture_beginner", returning("{'notes': 'x' * 900_000}"), "house:pass", episodeSteps=15)

    assert faults(report) == ["illegal", None]
    assert "more than 8 MB" in report.seats[0].detail


def test_a_side_cannot_end_the_match_early_by_filling_the_episode(play):
    bloats = returning("'x y' * 300_000 if observation.role == 'guesser' else '#'")

    report, _ = play("word_art", bloats, bloats, "house:random", "house:random")

    assert (faults(report), ranks(report)) == (["illegal", "illegal", None, None], [3, 3, 1, 1])
    assert "filled the episode" in report.seats[0].detail


def test_the_others_play_on_after_a_fault_that_the_rules_do_not_expect(play):
    report, _ = play("mab", returning("1 / 0 if observation.step == 3 else 1"), ROCK, ROCK, episodeSteps=12)

    assert (faults(report), report.turns) == (["crash", None, None], 11)


def test_a_partners_fault_loses_for_its_side(play):
    report, _ = play("word_association", returning("1 / 0"), "house:random", "house:random", "house:random")

    assert (faults(report), ranks(report)) == (["crash", None, None, None], [3, 3, 1, 1])


def test_options_that_the_rules_cannot_play_are_no_bots_loss(play):
    with pytest.raises(HostFailure, match="The referee failed"):
        play("planet_wars", "house:random", "house:random", map="no such map")


@pytest.mark.parametrize("name", ["orbit_wars", "halite", "hungry_geese", "mab"])
def test_the_seed_decides_the_episode_under_each_convention(play, name):
    def steps(seed):
        return play(name, returning(None), returning(None), seed=seed, episodeSteps=3, actTimeout=30)[1]["steps"]

    assert steps(1) == steps(1) != steps(2)


def test_hidden_fields_and_the_seed_are_in_the_episode_but_reach_no_agent_and_no_frame(play):
    tells = "def agent(observation, configuration):\n    print(observation, configuration)\n    return {}"

    report, episode = play("crawl", tells, tells, episodeSteps=3, randomSeed=7654321)

    assert episode["info"]["seed"] == 7654321
    assert episode["steps"][0][0]["observation"]["globalWalls"]
    for shown in (*(seat.log for seat in report.seats), json.dumps(play.replay)):
        assert "globalWalls" not in shown
        assert "7654321" not in shown
    assert all("southBound" in seat.log for seat in report.seats)


def test_the_starter_for_a_game_that_is_new_to_us_plays(play):
    report, _ = play("orbit_wars", (HERE / "starters/any/main.py").read_text(), "house:starter", episodeSteps=3)

    assert faults(report) == [None, None]


def test_kaggles_rules_text_appears_once_the_runtime_is_installed(host_for, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("RINGSIDE_RUNTIMES", str(tmp_path))
        before = find_game("kaggle/orbit_wars")
    host_for(before)

    after = find_game("kaggle/orbit_wars")

    assert "ringside games install kaggle" in before.rules
    assert "comet" not in before.rules
    assert "comet" in after.rules
    assert "`mark`" in find_game("kaggle/connectx").rules
    assert all(option.description for option in after.options)


def test_onlookers_get_the_steps_of_an_open_game_without_its_seed_and_no_observation_of_another(play, monkeypatch):
    onlooker = Onlooker(monkeypatch)
    _, episode = play("connectx", "house:random", "house:random")
    setup, steps = onlooker.seen()
    assert steps == episode["steps"]
    assert (setup["episode"]["name"], setup["episode"]["info"]) == ("connectx", {})

    onlooker = Onlooker(monkeypatch)
    play("mab", "house:random", "house:random", episodeSteps=5)
    assert "observation" not in str(onlooker.seen())
    assert onlooker.broadcast.batch().first == len(play.replay["frames"])


def test_a_crash_is_traced_from_the_agents_own_code(play):
    report, _ = play("rps", returning("1 / 0"), ROCK, episodeSteps=3)

    assert report.seats[0].log.splitlines()[1] == '  File "/kaggle_simulations/agent/main.py", line 2, in agent'


def test_connectx_agents_that_repeat_their_games_are_compared_from_varied_openings(cli, build_host, tmp_path):
    (tmp_path / "left.py").write_text(returning("observation.board.index(0)"))
    arguments = ("compare", "kaggle/connectx", "left.py", "left.py", "--max-games", 8, "--seed", 1, "--json")

    alike = cli(*arguments).document
    varied = cli(*arguments, "--map", "generated").document

    assert (alike["repeats"], varied["repeats"]) == (True, False)
    assert (varied["pairs"], varied["faults"], varied["opponent_faults"]) == ([0, 0, 4, 0, 0], 0, 0)


def test_episodes_with_the_same_frames_are_told_apart_by_their_actions(play):
    moves = find_game("kaggle/rps").record.moves
    games = [(ROCK, 1), (ROCK, 2), (returning(1), 1)]

    digests = [moves(json.dumps(play("rps", bot, bot, seed=seed, episodeSteps=3)[1]).encode()) for bot, seed in games]

    assert digests[0] == digests[1] != digests[2]
