"""Lets `watch` and `import` read the records of a game in a folder."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace

from games.interface import Game, RecordedMatch


def with_reader(game: Game) -> Game:
    """The same game, with a `record.read` that uses this machine's sandbox if it needs one."""
    if not (game.record and (read_in_sandbox := game.record.read_in_sandbox)):
        return game

    def read(content: bytes) -> Iterable[RecordedMatch]:
        from ringside.local.build_host import local_build_host
        from workers.contract import Limits
        from workers.playing.machine import GameMachine

        with ExitStack() as held:
            return list(read_in_sandbox(GameMachine(local_build_host(), Limits(), held, lambda: None), content))

    return replace(game, record=replace(game.record, read=read))
