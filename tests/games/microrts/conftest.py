import pytest

from games import bundles
from games.interface import GameMap
from games.matches.replays import read_replay
from games.microrts.game import GAME
from workers.local import Upload, build_bot, limits_for, play_bots, read_bot


@pytest.fixture
def build_host(host_for):
    return host_for(GAME)


@pytest.fixture
def build(build_host):
    """From house:NAME, a path, or files."""

    def build(bot, name="bot"):
        if not isinstance(bot, dict):
            return build_bot(build_host, read_bot(str(bot), GAME))
        files = {path: text.encode() if isinstance(text, str) else text for path, text in bot.items()}
        return build_bot(build_host, Upload(name, f"{name}.tar.gz", bundles.pack(files), GAME))

    return build


@pytest.fixture
def play(build_host, build):
    """Returns the report, and leaves the replay in `play.replay`."""

    def play(*bots, on="basesWorkers8x8A", learning=(), seed=1, **options):
        built = [build(bot) for bot in bots]
        game_map = GameMap("test", on)
        played = play_bots(build_host, GAME, built, game_map, seed, limits_for(GAME), learning, options=options)
        play.replay = read_replay(played.files[played.report.replay])
        return played.report

    return play
