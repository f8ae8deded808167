import json
import os
import signal
import socket

import httpx

from tests.support.stack import descendants, is_alive
from tests.support.waiting import eventually


def test_the_demo_plays_outlasts_a_dead_site_leaves_nothing_when_killed_and_resumes(launch, tmp_path):
    data = tmp_path / ("a folder whose name is too long for a socket " * 2).strip()
    up = launch("up", "--demo", "--port", 0, "--slots", 1, data=data)
    demo = up.says(r"demo at (\S+)")
    assert httpx.get(up.organiser_link, follow_redirects=True, timeout=60).status_code == 200
    up.has_played(1, game="planet-wars")

    second = up.command("up", "--port", 0)
    assert second.returncode == 2
    assert f"in use by another Ringside (process {up.process.pid}, at {up.url})" in second.stderr

    os.kill(up.pid_of("ringside site"), signal.SIGKILL)
    assert "House League" in httpx.get(demo, timeout=60).text

    children = descendants(up.process.pid)
    up.stop(signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, children)), seconds=30, what="every child to die")
    before = json.loads(up.command("results", "demo", "--json").stdout)["matches"]
    assert before > 0

    up.start()
    assert up.says(r"demo at (\S+)").endswith("/c/demo/")
    up.has_played(before + 1, game="planet-wars")
    children = descendants(up.process.pid)
    assert up.stop() == 0
    eventually(lambda: not any(map(is_alive, children)), seconds=30, what="every child to die")
    assert "Traceback" not in up.output


def test_a_taken_port_is_named(launch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        up = launch("up", "--port", port)

        assert up.process.wait(60) == 2
    assert up.output == f"Port {port} is already in use. Stop what uses it, or pick another with --port.\n"


def test_a_data_folder_that_is_a_file_is_named(launch, tmp_path):
    (tmp_path / "data").touch()
    up = launch("up", "--port", 0)

    assert up.process.wait(60) == 2
    assert up.output.startswith(f"Cannot use {tmp_path / 'data'} as the data folder")
