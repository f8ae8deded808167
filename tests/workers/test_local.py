"""`ringside play` where there is no sandbox, and the forms that a bot may take on the command line."""

import json
import os
import subprocess
import sys

import pytest

from games.interface import InputError
from tests.workers.arena import GAME, IDLE_PYTHON, zip_of
from workers.building.archives import unpack
from workers.contract import Limits
from workers.local import build_bot, read_bot

COUNTS_ITS_GAMES = f"""
from pathlib import Path
Path("write/games").write_text("".join(file.read_text() for file in Path("read").iterdir()) + "+")
{IDLE_PYTHON}"""
AS_ON_MACOS = """
import os, select, signal, socket, sys
import platformdirs, sysconfig, typer, uuid
sysconfig.get_config_vars()
for module, names in (
    (os, "sched_getaffinity sched_setaffinity memfd_create pidfd_open P_PIDFD waitid pipe2"),
    (select, "epoll"), (signal, "pidfd_send_signal"), (socket, "SO_PASSCRED"),
):
    for name in names.split():
        delattr(module, name)
sys.platform, sys.modules["pyseccomp"] = "darwin", None
from ringside.cli import main
main()
"""


def play_as_on_macos(*arguments):
    command = [sys.executable, "-c", AS_ON_MACOS, "play", "planet-wars", "--max-turns=2", "--turn-seconds=30"]
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


def test_where_there_can_be_no_sandbox_a_bot_is_not_run_unless_the_user_asks(tmp_path):
    (tmp_path / "bot.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n{COUNTS_ITS_GAMES}")
    (learned := tmp_path / "learned/bot").mkdir(parents=True)
    (learned / "games").write_text("+")
    arguments = [tmp_path / "bot.py", "house:rush", "--json", "--learning", tmp_path / "learned"]

    refused = play_as_on_macos(*arguments)

    assert (refused.returncode, (tmp_path / "ran").exists()) == (1, False)
    assert "--no-sandbox" in refused.stderr

    asked = play_as_on_macos(*arguments, "--no-sandbox")

    assert asked.returncode == 0, asked.stderr
    assert json.loads(asked.stdout)["isolation"] == "none"
    assert [seat["fault"] for seat in json.loads(asked.stdout)["seats"]] == [None, None]
    assert (learned / "games").read_text() == "++"


@pytest.mark.parametrize("path", ["alice", "alice/", "alice.py", "alice.ZIP", "alice.tar.gz"])
def test_a_bot_is_named_after_its_folder_or_file(build_host, tmp_path, path):
    (tmp_path / "alice").mkdir()
    for name in ("alice/MyBot.py", "alice.py"):
        (tmp_path / name).write_text(IDLE_PYTHON)
    for name in ("alice.ZIP", "alice.tar.gz"):
        (tmp_path / name).write_bytes(zip_of({"MyBot.py": IDLE_PYTHON}))

    bot = build_bot(build_host, read_bot(path, GAME, tmp_path))

    assert (bot.name, bot.program.language) == ("alice", "python")


@pytest.mark.parametrize(("make", "cause"), [(os.mkfifo, "device or pipe"), (lambda at: at.symlink_to(".."), "leaves")])
def test_a_folder_is_judged_as_its_archive_would_be(build_host, tmp_path, make, cause):
    (tmp_path / "MyBot.py").write_text(IDLE_PYTHON)
    make(tmp_path / "odd")

    with pytest.raises(InputError, match=cause):
        build_bot(build_host, read_bot(str(tmp_path), GAME))


def test_what_an_authors_tools_keep_in_the_folder_is_left_out(tmp_path):
    for name in ("MyBot.py", "env/pyvenv.cfg", "target/CACHEDIR.TAG", ".idea/misc.xml", "book/a"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")
    (tmp_path / "env/python").symlink_to(sys.executable)

    assert sorted(unpack(read_bot(str(tmp_path), GAME).content, "bot", Limits()).files) == ["MyBot.py", "book/a"]
