from hypothesis import given
from hypothesis import strategies as st

from workers.logs import CappedLog, printable


@given(st.lists(st.text("abc\n", min_size=1, max_size=400), max_size=12))
def test_a_log_keeps_its_head_its_tail_and_where_each_kept_turn_starts(turns):
    log, whole = CappedLog(1024), "".join(turns)
    for turn, words in enumerate(turns, 1):
        log.add(words.encode(), turn)

    text, marks = log.with_marks()

    assert len(text.encode()) <= 1024
    assert text == whole or (text[:400] == whole[:400] and text[-400:] == whole[-400:] and "bytes cut" in text)
    assert all(text[offset] == turns[turn - 1][0] for turn, offset in marks)


def test_a_bot_cannot_steer_a_terminal():
    assert printable("é\t\x1b[2J\r\n") == "é\t\ufffd[2J\ufffd\n"
