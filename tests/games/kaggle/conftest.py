import gzip
import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from games import bundles, registry
from games.folder.protocol import LIBRARY
from games.kaggle.catalogue import HERE, runtime
from games.machine import Job
from games.matches.replays import read_replay
from games.registry import find_game
from workers.building.packages.sources import DirectSource
from workers.contract import Limits, PackageRules
from workers.local import Upload, build_bot, limits_for, play_bots, read_bot
from workers.playing.machine import GameMachine


@pytest.fixture(autouse=True)
def _games_are_built_afresh():
    """Some of these tests have the runtime, and some have not."""
    registry._member.cache_clear()
    yield
    registry._member.cache_clear()


@pytest.fixture
def build_host(host_for):
    host = host_for(find_game("kaggle/connectx"))
    return replace(host, packages=DirectSource(host.cache, PackageRules()))


@pytest.fixture
def build(build_host):
    """A bot is house:NAME, the source of main.py, or files."""

    def build(name, bot):
        game = find_game(f"kaggle/{name}")
        if isinstance(bot, str) and bot.startswith("house:"):
            return build_bot(build_host, read_bot(bot, game))
        files = {"main.py": bot.encode()} if isinstance(bot, str) else bot
        return build_bot(build_host, Upload("bot", "submission.tar.gz", bundles.pack(files), game))

    return build


@pytest.fixture
def play(build_host, build):
    """Returns the report and the episode. The last replay is in `play.replay`."""

    def play(name, *bots, seed=1, limits=None, **options):
        game = find_game(f"kaggle/{name}")
        built = [build(name, bot) for bot in bots]
        chosen = limits_for(game, **(limits or {}))
        played = play_bots(build_host, game, built, game.maps()[0], seed, chosen, options=options)
        play.replay = read_replay(played.files[played.report.replay])
        return played.report, json.loads(gzip.decompress(played.files[played.report.record]))

    return play


@pytest.fixture
def in_runtime(build_host):
    """Runs a program of this folder beside the referee's modules, and returns the JSON that it leaves as its answer."""

    def run(name, given):
        files = bundles.files_in([HERE / "kit", HERE / "referee"]) | {LIBRARY.name: LIBRARY.read_bytes()}
        files |= bundles.files_in([Path(__file__).parent]) | {"given.json": json.dumps(given).encode()}
        with ExitStack() as held:
            job = Job("python", ["python3", name], files, memory_mb=4096, runtime=runtime())
            process = GameMachine(build_host, Limits(), held, lambda: None).start(job)
            line = process.read(250)
            assert line, process.post_mortem()
        return json.loads(line)

    return run
