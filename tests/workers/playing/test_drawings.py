import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.matches.drawings import MAX_KEPT_BYTES, unpack_drawings
from workers.playing.drawings import MAX_COMPLAINTS, MAX_NAMES, MAX_PER_TURN, DrawingLog

WAIT = b'@draw {"text": "wait here", "at": [3, 4]}\n'


def written(*chunks, limit=65536):
    """Each chunk is a turn."""
    log = DrawingLog(limit)
    for turn, chunk in enumerate(chunks, start=1):
        log.add(chunk, turn)
    return log


def test_drawings_leave_the_log_and_keep_their_turns():
    log = written(
        b"one\n" + WAIT + b"two\n", b"@drawn to it\nmail@draw {}\n", b'@draw{"cell":[0,1],"colour":"red"}\r\n'
    )

    assert log.with_marks() == ("one\ntwo\n@drawn to it\nmail@draw {}\n", [(1, 0), (2, 8)])
    assert unpack_drawings(log.drawings) == [
        {"turn": 1, "text": "wait here", "at": [3, 4]},
        {"turn": 3, "cell": [0, 1], "color": "red"},
    ]


def test_a_line_belongs_to_the_turn_in_which_it_began_and_needs_no_end():
    log = written(WAIT[:3], WAIT[3:] + WAIT.strip())

    assert [drawing["turn"] for drawing in unpack_drawings(log.drawings)] == [1, 2]
    assert log.text == ""


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("", "invalid JSON"),
        ("{'cell': [1, 2]}", "invalid JSON"),
        ("[1, 2]", "should be an object"),
        ("{}", "exactly one of"),
        ('{"cell": [1, 2], "text": "both"}', "exactly one of"),
        ('{"cell": [1, "2"]}', "cell must be [x, y]"),
        ('{"circle": [1e300, 0]}', "circle must be [x, y]"),
        ('{"line": [[1, 2]]}', "two or more"),
        ('{"cell": [1, 2], "turn": 7}', "'turn' is not one of the keys"),
        ('{"cell": [1, 2], "color": "url(x)"}', "a colour is like"),
        ('{"numbers": {"score": NaN}}', "finite"),
        ('{"text": "\\ud800"}', "invalid JSON"),
        (json.dumps({"text": "a" * 201}), "at most 200"),
        (json.dumps({"line": [[1, 2]] * 3000}), "longer than 16 kB"),
        (json.dumps({"numbers": {f"n{each}": 1 for each in range(MAX_NAMES + 1)}}), "16 names"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_noted_under_its_turn_and_the_next_is_drawn(line, reason):
    log = written(b"", f"@draw {line}\n".encode() + WAIT)

    text, marks = log.with_marks()
    assert text.startswith("[Not drawn: ")
    assert reason in text
    assert len(text) < 400
    assert marks == [(2, 0)]
    assert len(unpack_drawings(log.drawings)) == 1


def test_many_bad_lines_do_not_crowd_out_the_log():
    log = written(b"@draw oops\n" * 1000 + b"the end\n")

    assert len(log.text.splitlines()) == MAX_COMPLAINTS + 2
    assert log.text.endswith("They are not listed.]\nthe end\n")


def test_drawings_and_the_log_have_a_cap_each():
    line = f"@draw {json.dumps({'line': [[1.5, 2.5]] * 1000})}\n".encode()
    drawer = written(*[line] * 300, b"last words\n", limit=1024)
    talker = written(b"chatter\n" * 1000, WAIT, b"chatter\n" * 1000, limit=1024)

    assert MAX_KEPT_BYTES - len(line) < len(drawer.drawings) <= MAX_KEPT_BYTES
    assert drawer.text == "[Its drawings have reached 2 MB. Later ones are left out.]\nlast words\n"
    assert "bytes cut" in talker.text
    assert len(unpack_drawings(talker.drawings)) == 1


def test_a_crowded_turn_is_cut_short_and_the_next_is_not():
    log = written(WAIT * (MAX_PER_TURN + 5), WAIT)

    assert [drawing["turn"] for drawing in unpack_drawings(log.drawings)] == [1] * MAX_PER_TURN + [2]
    assert log.text.count("a turn may have 2,000 drawings") == 1


def test_a_referees_note_is_never_a_drawing():
    log = written(b"no end")
    log.say(WAIT.decode().strip(), 1)

    assert (log.text, log.drawings) == (f"no end\n{WAIT.decode()}", "")


PIECES = st.sampled_from([WAIT, b"@draw", b"@", b"@dr", b" ", b"\n", b"words", b"\xff", b'{"cell": [1, 2]}'])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PIECES, max_size=20).map(b"".join), st.lists(st.integers(0, 200), max_size=12))
def test_where_the_pipe_cuts_the_stream_changes_nothing(stream, cuts):
    whole = written(stream)
    cut = DrawingLog(65536)
    for start, end in pairwise(sorted({0, *cuts, len(stream)})):
        cut.add(stream[start:end], 1)

    assert (cut.text, cut.drawings) == (whole.text, whole.drawings)
