"""The referee library, options, generated maps, launchers and bots' parameters, in real sandboxes."""

import textwrap

import pytest

from games import bundles
from games.errors import InputError
from games.interface import Bank
from games.matches.replays import read_replay
from games.registry import find_game
from workers.local import Upload, build_bot, play_bots

SHOW_ANSWERS = """
    match.frame([[seat.receive(30) for seat in match.seats], [seat.options for seat in match.seats]])
    match.finish([0] * len(match.seats))
"""
LAUNCHER = """
[launcher]
takes = ["agent.py", "*.py"]
language = "python"
entry = "start.py"
paths = ["/contest/agent"]
"""


@pytest.fixture
def make(tmp_path):
    def make(referee, keys="seats = 2", tables="", files=None):
        source = "from ringside_referee import Bank, Match\nmatch = Match()\n" + textwrap.dedent(referee)
        toml = f'name = "Test"\n{keys}\n[referee]\nlanguage = "python"\nentry = "referee.py"\n{tables}'
        for name, text in {"referee.py": source, "game.toml": toml, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return find_game(str(tmp_path))

    return make


@pytest.fixture
def build(build_host):
    def build(game, files):
        packed = bundles.pack({name: text.encode() for name, text in files.items()})
        return build_bot(build_host, Upload("bot", "bot.tar.gz", packed, game))

    return build


def script(text):
    return {"run.sh": f"#!/bin/sh\n{text}\n"}


def replay_of(played):
    return read_replay(played.files[played.report.replay])


def test_a_bank_pays_for_what_a_turn_takes_beyond_its_free_time_and_gains_its_increment():
    bank = Bank(10, increment=0.5, free=1)

    bank.charge(0.75)
    assert (bank.left, bank.deadline) == (10.5, 11.5)
    bank.charge(4)
    assert bank.left == 8
    bank.charge(9.01)
    assert bank.left == 0.5


def test_a_bot_runs_out_of_a_bank_that_no_one_turn_would_empty(make, build, build_host):
    game = make("""
        print("this must not break the protocol")
        match.frame(0)
        for seat in match.seats:
            seat.ask("start", 30)
            seat.bank = Bank(0.5)
        while len(match.playing) == 2:
            match.frame([seat.ask("go") for seat in match.seats])
        match.finish([5, 1])
    """)
    slow = build(game, script("while read -r _; do echo thinking >&2; sleep 0.2; echo a; done"))
    quick = build(game, script("while read -r _; do echo b; done"))

    first, second = play_bots(build_host, game, [slow, quick], game.maps()[0], 1).report.seats

    assert (first.rank, first.fault, second.rank) == (2, "timeout", 1)
    assert first.detail in ("ran out of time on turn 2", "ran out of time on turn 3")
    # Its start and its first move are both filed under the replay's first turn.
    assert first.log_marks[:2] == [(1, 0), (2, 2 * len("thinking\n"))]


def test_a_side_has_the_sum_of_its_scores_and_survives_one_fault(make, build, build_host):
    game = make(
        """
        match.seats[0].forfeit("gave up")
        match.finish([0, 3, 9, 4], sides=["north", "east", "north", "east"])
        """,
        keys='seats = 4\nscoring = "teams"',
    )
    bot = build(game, script("cat"))

    report = play_bots(build_host, game, [bot] * 4, game.maps()[0], 1).report

    assert [(seat.rank, seat.side) for seat in report.seats] == [(1, 0), (3, 1), (1, 0), (3, 1)]
    assert report.ending == "{0} and {2} won."


def test_the_referee_gets_every_option_typed_and_makes_a_map_from_its_seed(make, build, build_host):
    game = make(
        "match.frame([match.options, match.map.seed])\nmatch.finish([0, 0])",
        keys="seats = 2\ngenerates_maps = true\nmap_line = '[.#]+'",
        tables="[options.size]\ndefault = 8\n[options.fog]\ndefault = false\n[options.limit]\ntype = 'number'",
    )
    bot = build(game, script("cat"))
    generated = game.generate_map(77)

    played = play_bots(build_host, game, [bot, bot], generated, 1, options={"FOG": "yes"})

    assert replay_of(played)["frames"] == [[{"size": 8, "fog": True, "limit": None}, 77]]
    assert game.check_map(generated.text) == generated.text
    assert len({each.text for each in game.maps()}) == 10
    assert game.extended


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ("[options.size]\ndefault = 8\nmaximum = 5", "`size` cannot be 8. It must be at most 5"),
        ("[options.size]\ndescription = 'x'", r"\[options.size\] needs a `default`"),
        ("[options.size]\ndefalt = 8", "Did you mean `default`"),
        ("[options]\nsize = 8", "An option is a table"),
        ("[options.mode]\ndefault = 'x'\nchoices = ['a', 'b']", "It must be one of: a, b"),
        (LAUNCHER, "there is no file launcher/start.py"),
        (LAUNCHER.replace("/contest/agent", "/usr/agent"), "outside the system's folders"),
    ],
)
def test_a_wrong_declaration_is_named(make, tables, message):
    with pytest.raises(InputError, match=message):
        make("", tables=tables)


@pytest.mark.parametrize(
    "files",
    [
        script('echo "$1|$2|$LEVEL"; cat'),
        {"main.py": "import os, sys\nprint(*sys.argv[1:], os.environ['LEVEL'], sep='|')\ninput()"},
        {"say": 'echo "$1|$2|$LEVEL"; cat', "run": "sh say;"},
        {"say": 'echo "$1|$2|$LEVEL"; cat', "run": 'sh say "$@" # and no more'},
    ],
)
def test_a_bots_parameters_reach_it_as_text_and_its_options_reach_the_referee(make, build, build_host, files):
    game = make(SHOW_ANSWERS)
    files = dict(files)
    run = f"run = '{files.pop('run')}'\n" if "run" in files else ""
    toml = 'args = ["a b; $(id) {entry}", 2]\nenvironment = { LEVEL = 3 }\noptions = { Hash = 16, "Own Book" = false }'
    bot = build(game, files | {"bot.toml": run + toml})

    answers, options = replay_of(play_bots(build_host, game, [bot, bot], game.maps()[0], 1))["frames"][0]

    assert answers[0] == "a b; $(id) {entry}|2|3"
    assert options[0] == {"Hash": 16, "Own Book": False}


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("environment = { RINGSIDE_SEED = 1 }", "RINGSIDE_SEED is set by Ringside"),
        ('environment = { "A=B" = 1 }', "not the name of a variable"),
        ('options = { Hash = "1\\nquit" }', "options.Hash"),
        ('args = ["\\u0000"]', "one line of plain text"),
    ],
)
def test_a_parameter_that_is_not_plain_is_refused(make, build, toml, message):
    with pytest.raises(InputError, match=message):
        build(make(""), script("cat") | {"bot.toml": toml})


@pytest.fixture
def launched(make):
    start = "import runpy, sys\nprint(runpy.run_path(sys.argv[1])['act']())\ninput()"
    return lambda more="": make(SHOW_ANSWERS, tables=LAUNCHER + more, files={"launcher/start.py": start})


def test_a_launcher_starts_a_file_that_is_no_program_at_the_games_own_path(launched, build, build_host):
    game = launched()
    agent = "def act(): return open('/contest/agent/word.txt').read()"
    named = build(game, {"v1/agent.py": agent, "v1/other.py": "", "v1/word.txt": "hello"})
    single = build(game, {"anything.py": "def act(): return 'alone'"})

    played = play_bots(build_host, game, [named, single], game.maps()[0], 1)

    assert replay_of(played)["frames"][0][0] == ["hello", "alone"]


def test_a_launcher_refuses_what_the_game_does_not_take_unless_it_allows_others(launched, build):
    with pytest.raises(InputError, match=r"takes agent\.py or \*\.py, and bot\.tar\.gz holds run\.sh"):
        build(launched(), script("cat"))
    with pytest.raises(InputError, match=r"More than one file .* a\.py, b\.py"):
        build(launched(), {"a.py": "", "b.py": ""})

    assert build(launched(), {"a.py": "", "b.py": "", "bot.toml": 'entry = "B.py"'}).program.command.endswith("./b.py")
    assert build(launched("others = true"), script("cat")).program.language == "shell"
