"""benchmarks/bounded_input.py measures what each of these refusals costs."""

import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.errors import HostFailure, InputError
from games.folder import protocol
from games.matches import frames as packed_frames
from games.matches.replays import read_replay
from games.toml import parse_toml
from tests.fuzz.oversized import CASES, MB, frames, nested, results
from tests.fuzz.parsers import GAME, REPORT, TABLE, play_script

JSON = st.recursive(
    st.integers(-9, 9) | st.text('[]{}"\\a'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('[]"\\'), inner, max_size=3),
)


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused_with_the_limit_named(case, monkeypatch):
    read, make, words = CASES[case]
    if "frames" in case:
        monkeypatch.setattr(protocol, "MAX_FRAME_BYTES", 2 * MB)
        words = "passed the limit of 2 MB"

    with pytest.raises((InputError, HostFailure), match=words):
        read(make())


@pytest.mark.parametrize("cells", [10_000, 700_000])
def test_frames_take_memory_near_their_size_however_they_are_cut(cells):
    tracemalloc.start()
    replay = play_script(frames(5, cells))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 4 * 5 * MB
    assert read_replay(replay)["frames"][-1] == [[1, 2]] * cells + [[]]


def test_a_frame_at_the_depth_limit_can_be_read_back():
    assert len(read_replay(play_script(nested(249)))["frames"]) == 1


@pytest.mark.parametrize("flaw", [b'"\xff"', b"NaN", b"[1,]"])
def test_a_large_frame_is_checked_too(flaw):
    with pytest.raises(HostFailure, match="not JSON"):
        play_script([b'{"do": "frame", "frame": [%s%s]}' % (b"1," * MB, flaw)])


def depth_of(value):
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(depth_of, value), default=0) if isinstance(value, list) else 0


@given(JSON, st.integers(240, 252))
def test_depth_is_told_from_the_brackets_whatever_the_strings_hold(value, wrappers):
    text = "[[]," * wrappers + json.dumps(value) + "]" * wrappers
    depth = wrappers + max(depth_of(value), 1)

    assert packed_frames.is_too_deep(text.encode()) == (depth > packed_frames.MAX_DEPTH)


def test_dots_and_digits_in_text_are_no_keys():
    text = "See 1.2.3.4 and a.b.c.d.e.f.g.h.i.j.k: 3.14159265358979323846."

    assert parse_toml(f'about = "{text}"\na.b.c = 1.5', "x") == {"about": text, "a": {"b": {"c": 1.5}}}


def test_results_that_were_appended_to_a_gzip_file_are_all_read():
    more = [b"%d,1,m,hawk,dove,dove,0,1,9,\n" % number for number in range(2, 2000)]

    assert len(results(b"".join(gzip.compress(part) + b"\0" for part in [TABLE, *more])).games) == 1999


@pytest.mark.parametrize("content", [REPORT, json.dumps([GAME | {"finish": "2020-10-01T14:09:00+02:00"}]).encode()])
def test_the_tournament_managers_iso_times_are_read(content):
    assert results(content).games[0].finished_at.isoformat() == "2020-10-01T12:09:00+00:00"


def test_the_tournament_managers_raw_reports_are_refused_with_what_to_do():
    with pytest.raises(InputError, match=r"parse_results\.bat"):
        results(b'{"gameID": 0, "round": 0, "reportingBot": "Alpha"}\n')
