import json

from hypothesis import given
from hypothesis import strategies as st

from dashboard.live import patches

TEXTS = st.text("ab>,\n😀", max_size=60)


@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_a_patch_turns_any_text_into_any_other(start, old, new, end):
    before, after = start + old + end, end + new + start

    assert patches.apply(before, patches.difference(before, after)) == after


def test_a_changed_figure_and_a_moved_row_cost_little():
    rows = [f"<tr><td>bot-{number}</td><td>{7 * number}</td></tr>" for number in range(200)]
    after = "".join([rows[150], *rows[:150], *rows[151:]]).replace(">70<", ">71<")

    assert len(json.dumps(patches.difference("".join(rows), after))) < 150
