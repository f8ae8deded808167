import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from games import bundles
from games.machine import Job
from games.matches.replays import read_replay
from games.openspiel import family
from games.registry import find_game
from workers.contract import Limits
from workers.local import Upload, build_bot, play_bots, read_bot
from workers.playing.machine import GameMachine


@pytest.fixture
def build_host(host_for):
    return host_for(find_game("openspiel/tic_tac_toe"))


@pytest.fixture
def play(build_host):
    """Each bot is house:NAME, Python source, or files. It returns the report and the replay."""

    def build(game, bot):
        if isinstance(bot, str) and bot.startswith("house:"):
            return build_bot(build_host, read_bot(bot, game))
        files = {"MyBot.py": bot.encode()} if isinstance(bot, str) else bot
        return build_bot(build_host, Upload("bot", "bot.tar.gz", bundles.pack(files), game))

    def play(name, *bots, seed=1, max_turns=None, **options):
        game = find_game(f"openspiel/{name}")
        play.built = [build(game, bot) for bot in bots]
        limits = Limits(turn_seconds=10, max_turns=max_turns)
        played = play_bots(build_host, game, play.built, game.maps()[0], seed, limits, options=options)
        return played.report, read_replay(played.files[played.report.replay])

    return play


@pytest.fixture
def in_runtime(build_host):
    """Runs a program of this folder beside the referee's modules, and returns the JSON that it prints for its input."""

    def run(name, given):
        files = bundles.files_in([family.HERE / "referee"])
        files |= {name: Path(__file__).with_name(name).read_bytes(), "given.json": json.dumps(given).encode()}
        with ExitStack() as held:
            job = Job("python", ["python3", name], files, runtime=family.RUNTIME)
            process = GameMachine(build_host, Limits(), held, lambda: None).start(job)
            line = process.read(250)
            assert line, process.post_mortem()
        return json.loads(line)

    return run
