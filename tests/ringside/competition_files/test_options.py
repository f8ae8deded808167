"""Options, bots' parameters, and files of many maps."""

from dataclasses import replace

import pytest

from games.errors import InputError
from games.interface import GameMap
from games.planet_wars import game as planet_wars
from orchestrator.access import SYSTEM
from orchestrator.bots import builds
from orchestrator.commands import archiving
from orchestrator.models import Bot, Competition, Version
from orchestrator.reads.bots import build as build_of
from tests.factories import build, make_bot, tick
from tests.support.own_game import BOTS, CUP, OwnGame, next_order, start
from tests.support.workers import Caller, without_workers
from workers.contract import BuildReport

pytestmark = pytest.mark.django_db
STRENGTHS = """bots = [
    { path = "house:random", name = "weak", args = "--depth 1", options = { "Skill Level" = 1, UCI_Elo = 1400 } },
    { path = "alice.py", environment = { Book_KEY = "x" } },
]"""
WARS = 'name = "Cup"\ngame = "planet-wars"\nseed = 1\nbots = ["alice.py", "house:rush"]\n'


@pytest.fixture
def game(tmp_path):
    return OwnGame(tmp_path)


def test_a_file_of_release_0_1_0_keeps_its_fingerprint(game):
    plan = game.plan(WARS + "[limits]\nmemory_mb = 99\n[[stages]]\nrounds = 2")

    assert plan.fingerprint == "36145f1b36c851cfe7543b698c7306460d8c8e938eaf1049b336423bcce6111a"


def test_the_spelling_and_order_of_options_do_not_change_the_fingerprint_but_their_values_do(game):
    respelt = CUP.replace("size = 15, Fog = true", "fog = 'yes', SIZE = '15'")

    assert game.plan(respelt).fingerprint == game.plan().fingerprint != game.plan(CUP.replace("15", "16")).fingerprint


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("size = 10", "sise = 10", r"in \[options\]: Grid has no option `sise`. Did you mean `size`\?"),
        ("size = 15", "size = 1.5", "in the options of stage 2: The option `size` cannot be 1.5"),
        ("size = 10", "size = 10\nseed = 1", "`seed` goes above the first line in square brackets"),
        ("size = 10", "size = 10\nSIZE = 9", "`size` is given twice"),
        ('"alice.py"', '{ path = "alice.py", arg = "-x" }', "Did you mean `args`"),
        ('"alice.py"', '{ path = "alice.py", args = "a \'b" }', "`args` in bot 1 cannot be"),
        ('"alice.py"', '{ path = "alice.py", environment = { RINGSIDE_SEED = 1 } }', "is set by Ringside"),
    ],
)
def test_a_wrong_option_or_parameter_is_refused_by_name(game, old, new, message):
    with pytest.raises(InputError, match=message):
        game.plan(CUP.replace(old, new))


def test_parameters_reach_the_order_as_written_and_changing_them_is_a_changed_bot(game):
    text = CUP.replace(BOTS, STRENGTHS)
    seats = {seat.name: seat.parameters for seat in next_order(game.start(text)).seats}

    assert (seats["weak"].args, seats["weak"].options) == (["--depth", "1"], {"Skill Level": 1, "UCI_Elo": 1400})
    assert seats["alice"].environment == {"Book_KEY": "x"}
    with pytest.raises(InputError, match="bots or maps have changed"):
        game.run(text.replace("1400", "1500"), "Stronger.")
    game.write("house/random/MyBot.py", "# as an upgrade might")
    assert game.run(text) is False


def test_a_clone_keeps_a_renamed_house_bot_and_carried_over_bots_with_their_parameters(game):
    game.start(CUP.replace(BOTS, STRENGTHS))

    bare = archiving.clone(SYSTEM, "cup", "Bare")
    seats = next_order(start(archiving.clone(SYSTEM, "cup", "Full", carry_over=True))).seats

    assert [entrant.handle for entrant in Competition.objects.get(slug=bare).entrants.all()] == ["weak"]
    assert {seat.name: len(seat.parameters.environment | seat.parameters.options) for seat in seats} == {
        "weak": 2,
        "alice": 1,
    }


def test_an_old_worker_is_not_offered_a_bot_with_parameters(game):
    without_workers(game.start(WARS.replace('"alice.py"', '{ path = "alice.py", args = ["-x"] }') + "[[stages]]"))
    Caller("old", old=True)

    assert tick() == []


def test_a_bot_toml_that_an_old_worker_cannot_read_waits_for_a_newer_worker():
    old = Caller("old", old=True)
    version = make_bot(ready=False).versions.get()
    error = "bot.toml: options: there is no such setting. Its settings are entry, language, build and run."
    order = builds.claim(old.row, version.public_id)
    builds.report(old.row, order.attempt, BuildReport(status="refused", error=error), {})

    assert (tick(), builds.claim(old.row, version.public_id)) == ([], None)
    assert "too old" in build_of(SYSTEM, Bot.objects.get().public_id, 1).obstacle
    build(version)
    assert Version.objects.get().state == "trying"


def test_a_file_of_many_maps_is_split_up_to_a_limit(game, monkeypatch):
    def split(stem, text):
        return [GameMap(f"{stem}-{number}", line) for number, line in enumerate(text.split(), start=1)]

    monkeypatch.setattr(planet_wars, "GAME", replace(planet_wars.GAME, split_maps=split, check_map=str))

    def run(lines):
        (game.top / "book.epd").write_text("x\n" * lines)
        game.run(WARS + "maps = ['book.epd']\n[[stages]]")

    for lines, message in ((5001, "holds 5,001 maps"), (200_000, "has 200,000 lines"), (0, "holds no maps")):
        with pytest.raises(InputError, match=f"book.epd: It {message}"):
            run(lines)
    run(2000)
    names = list(Competition.objects.get().maps.values_list("name", flat=True))
    assert names == [f"book-{number}" for number in range(1, 2001)]
