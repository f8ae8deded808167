"""Real referees and bots, each in its own sandbox."""

import pytest

from games.interface import HostFailure
from games.matches.replays import read_replay
from games.registry import find_game
from workers.contract import Limits

ECHO = 'while read -r line; do echo "got $line"; echo GO; done'
TIE = 'order("finish", seats=[{"rank": 1}] * match["seats"])'


def frames(played):
    return read_replay(played.files[played.report.replay])["frames"]


def test_a_referee_talks_to_each_seat_and_its_result_is_kept(make_game, play):
    game = make_game("""
        order("frame", frame=match["map"])
        for seat in range(match["seats"]):
            order("send", seat=seat, text=f"{seat}é\\n")
        order("frame", frame=[ask(0, seconds=30, until="Go"), ask(1, seconds=30), ask(1), ask(2, seconds=30)])
        seats = [{"rank": 5, "score": 1.5}, {"rank": 5}, {"rank": 9, "score": -2}]
        order("finish", seats=seats, ending="{0}\\0 and {1}")
    """)

    played = play(game, ECHO, ECHO, "echo oh no >&2; exit 3")

    start, answers = frames(played)
    assert start == {"name": "plain", "text": "a map\n"}
    assert [answer["lines"] for answer in answers] == [["got 0é"], ["got 1é"], ["GO"], []]
    assert 0 < answers[3].pop("seconds") < 30
    assert answers[3] == {"lines": [], "fault": "crash", "detail": "crashed (exit status 3)"}
    results = [(seat.rank, seat.score, seat.fault) for seat in played.report.seats]
    assert results == [(1, 1.5, None), (1, 0, None), (3, -2, "crash")]
    assert (played.report.turns, played.report.ending, played.report.seats[2].log) == (1, "{0}  and {1}", "oh no\n")


def test_an_answer_ends_at_a_prefix_or_a_count_and_says_what_it_was_charged(make_game, play):
    game = make_game(f"""
        answers = [ask(0, seconds=30, until_prefix="best"), ask(0, seconds=30, lines=2), ask(1, seconds=0.2, lines=2)]
        order("frame", frame=[*answers, ask(1)])
        {TIE}
    """)

    [answers] = frames(play(game, r"sleep 0.3; printf 'a best\n best 1\nx\ny\nz\n'; cat", "echo only one; cat"))

    assert [answer["lines"] for answer in answers] == [["a best", " best 1"], ["x", "y"], [], []]
    assert answers[0]["seconds"] >= 0.25 > answers[1]["seconds"]
    assert (answers[2]["fault"], answers[3]["seconds"]) == ("timeout", 0)
    assert answers[2]["seconds"] >= 0.2


def test_a_restarted_bot_has_lost_its_memory_its_files_and_its_unread_output(make_game, play):
    game = make_game(f"""
        before = ask(0, seconds=30)
        order("restart", seat=0)
        order("frame", frame=[before["lines"], ask(0, seconds=30)["lines"]])
        {TIE}
    """)
    remembers = "echo x >>/tmp/seen; echo x >>write/seen; cat /tmp/seen write/seen | wc -l; echo more; cat"

    assert frames(play(game, remembers, ECHO)) == [[["2"], ["2"]]]


def test_a_note_reaches_one_seats_log_and_not_the_replay(make_game, play):
    game = make_game(f"""
        order("frame", frame=[match["names"], match["round"]])
        order("note", seat=1, text="your card is the ace")
        {TIE}
    """)

    played = play(game, ECHO, ECHO, round_number=7)

    assert [seat.log for seat in played.report.seats] == ["", "[Referee: your card is the ace]\n"]
    assert frames(played) == [[["bot", "bot"], 7]]


def test_a_bots_thinking_does_not_use_up_the_referees_patience(make_game, play):
    game = make_game(f'order("frame", frame=ask(0, seconds=1.5))\n{TIE}', "patience_seconds = 1")

    assert frames(play(game, "sleep 100", ECHO))[0]["fault"] == "timeout"


@pytest.mark.parametrize(
    ("referee", "message"),
    [
        ("1 / 0", r"(?s)never sent `finish`. It ended with exit status 1.*ZeroDivisionError"),
        ("import time; time.sleep(100)", "It hung: it sent nothing for 1 s"),
        ("kept = bytearray(b'x') * 300_000_000; input()", "It ran out of memory"),
        ("print('debug', flush=True)", "not JSON: 'debug'"),
        ("order('frame', frame=[0] * 100 + [float('nan')])", r"Look at '.* 0, NaN\]}'"),
        ("order('jump')", "`do` must be send, receive, note, restart, setup, frame, show, record or finish"),
        ("order('receive', seat=0, until='go', lines=2)", "only one of `until`, `until_prefix` and `lines`"),
        ("order('send', seat=2, text='')", "seat 2, but the seats are 0 to 1"),
        ("order('receive', seat=0, deadline=1)", "`deadline` is wrong: there is no such key"),
        ("order('finish', seats=[{'rank': 1}])", "results for 1 seats, but the match has 2"),
        ("order('finish', seats=[{'rank': 0}, {'rank': 1}])", "`seats.0.rank` is wrong"),
        ("while True: order('frame', frame=0)", "messages without `finish`"),
        ("def (", "The referee does not build"),
    ],
)
def test_a_referees_failure_is_ours_and_says_what_happened(make_game, play, referee, message):
    with pytest.raises(HostFailure, match=message):
        play(make_game(referee, "patience_seconds = 1\nmemory_mb = 100"), ECHO, ECHO)


def test_the_referee_and_the_bots_cannot_see_each_others_files_or_the_hosts(make_game, play, tmp_path):
    game = make_game(f"""
        import os
        order("frame", frame=[ask(0, seconds=30)["lines"], os.path.exists("run.sh"), os.path.exists("{tmp_path}")])
        {TIE}
    """)

    assert frames(play(game, "echo $(ls)", ECHO)) == [[["read run.sh write"], False, False]]


def test_a_referee_can_be_in_a_compiled_language(play, tmp_path):
    (tmp_path / "game.toml").write_text('name = "C"\nseats = 2\n[referee]\nlanguage = "C"\nentry = "judge.c"')
    finish = r"{\"do\": \"finish\", \"seats\": [{\"rank\": 2}, {\"rank\": 1}]}"
    (tmp_path / "judge.c").write_text(f'#include <stdio.h>\nint main(void) {{ puts("{finish}"); }}')

    assert play(find_game(str(tmp_path)), ECHO, ECHO).report.ending == "{1} won."


ENGINE = """
    bots = [subprocess.Popen(command, stdin=-1, stdout=-1, text=True) for command in match["commands"]]
    def exchange(bot, text):
        try:
            print(text, file=bot.stdin, flush=True)
        except BrokenPipeError:
            pass
        return bot.stdout.readline()
"""


def test_an_engine_that_starts_the_bots_itself_reaches_them_in_their_own_sandboxes(make_game, play, tmp_path):
    game = make_game(
        f"""{ENGINE}
    for turn in range(2):
        order("frame", frame=[exchange(bot, turn) for bot in bots])
    order("frame", frame=len(exchange(bots[0], "x" * 300_000)))
    order("frame", frame=subprocess.run(match["commands"][0], capture_output=True, text=True).stderr)
    {TIE}""",
        "relays = true",
    )
    learner = 'while read -r turn; do echo "$turn $(ls)" | xargs; echo thinking >&2; done; echo learned > write/notes'
    folders = [None, tmp_path / ".learned", None, None]

    played = play(
        game,
        "exec cat",
        learner,
        "read -r _; exit 7",
        "exec tail /dev/zero",
        learning=folders,
        limits=Limits(memory_mb=50),
    )

    first, second, long_line, again = frames(played)
    assert first == ["0\n", "0 read run.sh write\n", "", ""]
    assert second == ["1\n", "1 read run.sh write\n", "", ""]
    assert (long_line, again) == (300_001, "A bot can be started only once in a match.\n")
    assert [seat.fault for seat in played.report.seats] == [None, None, "crash", "memory"]
    assert (played.report.seats[1].log, len(played.report.seats[1].turn_ms)) == ("thinking\n" * 2, 2)
    assert (tmp_path / ".learned/notes").read_text() == "learned\n"


def test_an_engine_may_close_a_bots_input_and_then_read_its_answer(make_game, play):
    game = make_game(
        """
        answer = subprocess.run(match["commands"][0], input="b\\na\\n", capture_output=True, text=True)
        order("frame", frame=answer.stdout)
        order("finish", seats=[{"rank": 1}, {"rank": 2, "fault": "timeout", "detail": "was too slow"}])
        """,
        "relays = true",
    )

    played = play(game, "sort; exit 1", "sleep 100")

    assert frames(played) == ["a\nb\n"]
    assert [(seat.fault, seat.detail) for seat in played.report.seats] == [(None, ""), ("timeout", "was too slow")]
