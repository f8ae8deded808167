import tempfile
from pathlib import Path

import pytest

from tests.workers.arena import IDLE_SHELL, plays, seat


def learn(build_host, folder, before="", after="", **limits):
    script = f"{before}\n{IDLE_SHELL.replace('exit 0', after or 'true')}"
    return seat(build_host, {"run.sh": script}, learning=[folder, None], **limits)


def kept(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_writes_are_laid_over_what_was_there_even_those_made_after_the_last_turn(build_host, tmp_path):
    (tmp_path / "old").write_text("stays")
    (tmp_path / "count").write_text("1")

    report = learn(
        build_host, tmp_path, "ls write >&2; mkdir write/by; cp read/old write/by/map", "printf 2 > write/count"
    )

    assert (report.log, report.write_problem) == ("", "")
    assert kept(tmp_path) == {"old": "stays", "count": "2", "by/map": "stays"}


def test_a_crashed_bot_keeps_its_writes(build_host, tmp_path):
    assert learn(build_host, tmp_path, "printf yes > write/tried; exit 1").fault == "crash"
    assert kept(tmp_path) == {"tried": "yes"}


def test_files_that_the_bot_has_locked_are_collected(sandboxed, public_folder):
    script = "mkdir write/in; printf x > write/in/locked; chmod 0 write/in/locked write/in; chmod 0 write 2>&-\n"

    folder = Path(tempfile.mkdtemp(dir=public_folder))
    folder.chmod(0o777)

    sandboxed(seat, {"run.sh": script + IDLE_SHELL}, learning=[folder, None])

    assert kept(folder) == {"in/locked": "x"}


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("head -c 1048577 /dev/zero > write/big", "more than 1 MB"),
        ("head -c 9000000 /dev/zero > write/big", "more than 1 MB"),
        ("truncate -s 1T write/sparse", "more than 1 MB"),
        ("cd write; touch 1 2 3 4", "more than 3 files"),
        ("cd write; touch 1 2 3", "would have 4 files, and the limit is 3"),
    ],
)
def test_an_overrun_is_reported_and_costs_neither_the_game_nor_the_old_data(build_host, tmp_path, script, problem):
    (tmp_path / "old").write_text("stays")

    report = learn(build_host, tmp_path, script, learning_mb=1, learning_files=3)

    assert report.fault is None
    assert problem in report.write_problem
    assert kept(tmp_path) == {"old": "stays"}


def test_a_file_may_become_a_folder_and_a_folder_a_file_as_on_the_site(build_host, tmp_path):
    (tmp_path / "old").write_text("goes")
    (tmp_path / "other").write_text("stays")

    learn(build_host, tmp_path, "mkdir -p write/old/deep; printf x > write/old/deep/new")
    assert kept(tmp_path) == {"old/deep/new": "x", "other": "stays"}

    learn(build_host, tmp_path, "printf y > write/old")
    assert kept(tmp_path) == {"old": "y", "other": "stays"}


def test_links_and_pipes_are_left_out_and_named(build_host, tmp_path, public_folder):
    (secret := public_folder / "secret").write_text("secret")

    report = learn(build_host, tmp_path, f"cd write; ln -s {secret} link; mkfifo pipe; printf x > plain")

    assert kept(tmp_path) == {"plain": "x"}
    assert report.write_problem.endswith("Left out: link and pipe.")


@pytest.mark.parametrize(("limits", "told"), [({}, "1"), ({"turn_seconds": 2.5}, "2.5")])
def test_a_bot_is_told_its_time_for_a_turn(build_host, limits, told):
    assert plays(build_host, {"run.sh": "echo $RINGSIDE_TURN_SECONDS >&2\n" + IDLE_SHELL}, **limits).split() == [told]


def test_a_bot_is_told_who_where_and_when_it_plays(build_host):
    script = "echo $RINGSIDE_NAME $RINGSIDE_OPPONENTS $RINGSIDE_MAP $RINGSIDE_ROUND $RINGSIDE_SEED >&2\n"

    *facts, seed = plays(build_host, {"run.sh": script + IDLE_SHELL}).split()

    assert facts == ["bot", "opponent", "andromeda", "1"]
    assert 0 <= int(seed) < 2**31
