"""The one whole match that `make test` plays. The other matches are heavy."""

import json

from games.matches.records import read_records
from games.registry import find_game


def test_two_sandboxed_agents_play_connectx_and_the_episode_reads_back(play):
    column = "def agent(observation):\n    print('mark', observation.mark)\n    return {}"

    report, episode = play("connectx", column.format(0), column.format(1))

    assert [(seat.rank, seat.fault) for seat in report.seats] == [(1, None), (2, None)]
    assert (report.turns, episode["rewards"]) == (7, [1, -1])
    assert report.seats[1].log.split("\n")[:3] == ["mark 2"] * 3
    [imported] = read_records(find_game("kaggle/connectx"), json.dumps(episode).encode())
    assert imported.ending == report.ending == "{0} won."
