import gzip

import pytest

from games.interface import Fault, InputError, Outcome, SeatOutcome
from games.matches import replays
from games.matches.replays import fill_names, read_replay, write_replay

OUTCOME = Outcome(
    seats=[SeatOutcome(1, 12), SeatOutcome(2, 0, Fault.CRASH, "exited")],
    turns=1,
    ending="{0} beat {1}.",
    frames=[[0], [1]],
    setup={"size": 3},
    graph={"Ships": [(1, 2), (1, 0)]},
)
REPLAY = write_replay("duel", "field", 7, ["ada", "bob"], OUTCOME)


@pytest.mark.parametrize("content", [REPLAY, gzip.decompress(REPLAY)], ids=["zipped", "unzipped"])
def test_a_replay_reads_back_whole(content):
    assert read_replay(content) == {
        "format": 1,
        "game": "duel",
        "map": "field",
        "seed": 7,
        "seats": [
            {"name": "ada", "rank": 1, "score": 12, "fault": None, "detail": ""},
            {"name": "bob", "rank": 2, "score": 0, "fault": "crash", "detail": "exited"},
        ],
        "turns": 1,
        "ending": "ada beat bob.",
        "setup": {"size": 3},
        "frames": [[0], [1]],
        "graph": {"Ships": [[1, 2], [1, 0]]},
    }


def test_names_and_stray_braces_stay_text():
    assert fill_names("{0} {1} {2} {0.__class__} {", ["{1}", r"\1"]) == r"{1} \1 {2} {0.__class__} {"


@pytest.mark.parametrize("content", [b"", b"[]", b"\x1f\x8bnonsense", REPLAY[:40], b'{"format": 2, "frames": []}'])
def test_anything_else_is_refused(content):
    with pytest.raises(InputError, match="replay"):
        read_replay(content)


def test_a_replay_that_inflates_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(replays, "MAX_BYTES", 2**20)

    with pytest.raises(InputError, match="more than 1 MB"):
        read_replay(gzip.compress(b" " * 2**21))
