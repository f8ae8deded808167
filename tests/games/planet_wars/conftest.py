import pytest

from games import bundles
from games.interface import GameMap
from games.matches.replays import read_replay
from games.planet_wars.game import GAME
from workers.contract import Limits
from workers.local import Upload, build_bot, open_build_host, play_bots, read_bot


class Arena:
    """Builds bots and plays them in the real sandbox."""

    def __init__(self):
        self.build_host = open_build_host()

    def house(self, name):
        return build_bot(self.build_host, read_bot(f"house:{name}", GAME))

    def build(self, name, files):
        return build_bot(self.build_host, Upload(name, f"{name}.tar.gz", bundles.pack(files)))

    def play(self, first, second, game_map, seed=1, **options):
        played = play_bots(self.build_host, GAME, [first, second], game_map, seed, **options)
        assert [(seat.fault, seat.log) for seat in played.report.seats if seat.fault] == []
        return played

    def owners_against_a_sleeper(self, bot, position, turns=8):
        """The planets' owners after each turn, when it plays a bot that gives no orders."""
        kit = bundles.files_in(GAME.house_bots["random"].folders[:1])
        sleeper = self.build("sleeper", kit | {"MyBot.py": b"from planetwars import run\nrun(lambda game: None)\n"})
        played = self.play(bot, sleeper, GameMap("puzzle", position), limits=Limits(max_turns=turns))
        return [frame["owners"] for frame in read_replay(played.files[played.report.replay])["frames"]]


@pytest.fixture(scope="session")
def arena():
    return Arena()
