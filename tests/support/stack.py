"""Ringside's commands as real processes, each on a data folder of the test's own."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import textwrap
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.waiting import eventually

RINGSIDE = [sys.executable, "-m", "ringside"]


def environment_for(data, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}
    return {**inherited, "DJANGO_SETTINGS_MODULE": "ringside.settings", "RINGSIDE_DATA": str(data), **variables}


def ringside(environment, *arguments, **options):
    """Run a command to its end."""
    return subprocess.run([*RINGSIDE, *map(str, arguments)], env=environment, capture_output=True, **options)


def python_in(environment, code):
    """Run code with Django set up, and return the JSON that it prints, if any."""
    script = "import django, json; django.setup()\n" + textwrap.dedent(code)
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if done.stdout.strip() else None


def descendants(pid):
    """Process id -> command line, for everything below this process."""
    children = defaultdict(list)
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            children[int(stat.read_bytes().rpartition(b")")[2].split()[1])].append(int(stat.parent.name))
    found, waiting = {}, children[pid]
    while waiting:
        child = waiting.pop(0)
        waiting += children[child]
        with suppress(OSError):
            found[child] = Path(f"/proc/{child}/cmdline").read_text(errors="replace").replace("\0", " ")
    return found


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Running:
    """A command in the background. Its standard output and error are kept in files beside the data folder."""

    def __init__(self, data, *arguments, within=(), python=sys.executable, **variables):
        self.data = Path(data)
        self.program = [*map(str, within), str(python), "-m", "ringside"]
        self.arguments = [str(argument) for argument in arguments]
        self.environment = environment_for(data, **variables)
        self._streams = [self.data.with_name(f"{self.data.name}-{id(self)}.{name}") for name in ("out", "err")]
        self.start()

    def start(self):
        with self._streams[0].open("w") as out, self._streams[1].open("w") as err:
            self.process = subprocess.Popen(
                [*self.program, *self.arguments], env=self.environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err
            )

    @property
    def stdout(self):
        return self._streams[0].read_text()

    @property
    def output(self):
        return "".join(stream.read_text() for stream in self._streams)

    def says(self, pattern):
        """Wait for the command to print this, and return the first group, or else the whole match."""

        def said():
            ended = self.process.poll() is not None
            found = re.search(pattern, self.output)
            assert found or not ended, f"It ended without saying {pattern!r}:\n{self.output}"
            return found

        found = eventually(said, what=pattern)
        return found[found.lastindex or 0]

    @property
    def url(self):
        return self.says(r"(http://localhost:\d+)")

    @property
    def organiser_link(self):
        return self.says(r"first organiser.*\n\s*(http\S+)\n")

    def pid_of(self, words):
        """The first process below this one with these words in its command line."""
        return eventually(
            lambda: next((pid for pid, line in descendants(self.process.pid).items() if words in line), None),
            what=words,
        )

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def command(self, *arguments):
        """Run another `ringside` command to its end on the same data folder."""
        return ringside(self.environment, *arguments, text=True)

    def python(self, code):
        return python_in(self.environment, code)

    def count(self, table, **equal):
        """Rows of one of the orchestrator's tables, cheaply enough to poll. None until the table is there."""
        where = " AND ".join(f"{column} = '{value}'" for column, value in equal.items()) or "TRUE"
        if url := self.environment.get("DATABASE_URL"):
            import psycopg as driver
        else:
            driver, url = sqlite3, self.data / "ringside.sqlite3"
            if not url.exists():
                return None
        with suppress(driver.Error), closing(driver.connect(url)) as database:
            return database.execute(f"SELECT count(*) FROM orchestrator_{table} WHERE {where}").fetchone()[0]

    def has_played(self, matches, **equal):
        """Wait for this many results."""

        def played():
            ended = self.process.poll() is not None
            enough = (self.count("match", state="done", **equal) or 0) >= matches
            assert enough or not ended, f"It ended before {matches} matches:\n{self.output}"
            return enough

        eventually(played, seconds=240, what=f"{matches} matches")


@pytest.fixture
def launch(tmp_path):
    """`launch("run", file)` starts a command in the background; `data=` and variables in capitals are optional."""
    started = []

    def start(*arguments, data=tmp_path / "data", **variables):
        started.append(Running(data, *arguments, **variables))
        return started[-1]

    yield start
    for running in reversed(started):
        running.stop()
        print(running.output)  # pytest shows this if the test failed.


@pytest.fixture
def stack(launch):
    """`ringside up` with two slots, empty and ready."""
    running = launch("up", "--port", 0, "--slots", 2)
    running.says("Ctrl-C")
    return running
