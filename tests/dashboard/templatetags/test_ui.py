import pytest

from dashboard.templatetags import ui
from dashboard.templatetags.timing import MAX_BARS, timing


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0 ms"), (0.9996, "1 s"), (2.5, "2.5 s"), (59.7, "1 min"), (3661, "1 h 1 min"), (86_460, "1 d"), (None, "–")],
)
def test_a_duration_has_at_most_two_units(seconds, text):
    assert ui.duration(seconds) == text


@pytest.mark.parametrize(("count", "text"), [(0, "0 B"), (1536, "1.5 kB"), (50 * 2**20, "50 MB")])
def test_sizes_are_in_the_units_of_the_limits(count, text):
    assert ui.size(count) == text


def test_a_command_in_a_message_is_shown_as_code_and_the_rest_stays_text():
    shown = ui.code_spans("Run `cargo vendor`. <b> `<i>` lacks `a' and `b'")

    assert shown == "Run <code>cargo vendor</code>. &lt;b&gt; `&lt;i&gt;` lacks `a&#x27; and `b&#x27;"


def test_markdown_headings_start_below_the_pages_own():
    assert ui.markdown("### a\n#### b") == "<h2>a</h2>\n<h3>b</h3>\n"


def test_a_markdown_table_needs_no_inline_style():
    table = ui.markdown("| a |\n|--:|\n| 1 |")

    assert "<td>1</td>" in table


def test_the_timing_of_a_long_game_keeps_its_slowest_turn():
    turns = [1.0] * 15_000
    turns[7_777] = 900.0

    chart = timing(turns, 1.0)

    assert chart["path"].count("M") <= MAX_BARS
    assert chart["path"].count("v-90.0") == 1
    assert chart["slowest_turn"] == 7_778
