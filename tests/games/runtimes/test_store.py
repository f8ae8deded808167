import os
import pickle
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from games.errors import HostFailure
from games.runtimes import pins, store
from tests.support.channel import PLACEHOLDER
from tests.support.stack import descendants, is_alive
from tests.support.waiting import eventually
from workers.building.languages import load_languages
from workers.building.runtimes import LOCK, pinned_runtimes

pytestmark = pytest.mark.integration
INSTALL = "import pickle, sys; from games.runtimes import store; store.install([pickle.load(sys.stdin.buffer)])"


@pytest.fixture
def pin(channel):
    return channel.publish("tool", "1.0", {"tool": f"echo {PLACEHOLDER}"})


def left_over():
    return sorted(set(os.listdir(store.runtimes_folder())) - {".lock"})


def test_a_runtime_is_fetched_once_and_anyone_can_read_it(channel, pin):
    umask = os.umask(0o077)
    try:
        with ThreadPoolExecutor(3) as pool:
            results = list(pool.map(store.install, [[pin]] * 3))
    finally:
        os.umask(umask)
    [runtime] = store.install([pin])

    assert results == [[runtime]] * 3 == [store.installed()] * 3
    assert (len(channel.requests), left_over()) == (1, [pin.id])
    assert subprocess.check_output([runtime.folder / "bin/tool"], text=True) == f"{runtime.mount_point}\n"
    everything = [runtime.folder, *runtime.folder.rglob("*")]
    assert {path.stat().st_mode & 0o066 for path in everything} == {0o044}
    assert not any(b"127.0.0.1" in path.read_bytes() for path in everything if path.is_file())


@pytest.mark.parametrize("trouble", ["gone", "changed"])
def test_a_failed_download_leaves_nothing_and_says_what_to_do(channel, pin, trouble):
    other = channel.publish("other", "1.0", {"other": "true"})
    address, other_address = channel.files
    if trouble == "gone":
        del channel.files[address]
    else:
        channel.files[address] = channel.files[other_address]

    with pytest.raises(HostFailure, match=f"Could not fetch tool .* run this again.* copy the folder {pin.id}"):
        store.install([other, pin])

    assert left_over() == [other.id]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_install_is_no_runtime_and_the_next_one_succeeds(channel, pin, how):
    channel.answering.clear()
    with subprocess.Popen([sys.executable, "-c", INSTALL], stdin=subprocess.PIPE) as process:
        process.stdin.write(pickle.dumps(pin))
        process.stdin.close()
        eventually(lambda: channel.requests)
        [child] = descendants(process.pid)
        process.send_signal(how)
    eventually(lambda: not is_alive(child))
    assert store.installed() == []
    assert left_over() == ([] if how == signal.SIGINT else [store.UNFINISHED])

    channel.answering.set()
    store.install([pin])

    assert left_over() == [pin.id]


def test_a_folder_that_cannot_be_made_is_named(pin, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(store.FOLDER_VARIABLE, str(tmp_path / "file/runtimes"))

    with pytest.raises(HostFailure, match=r"file/runtimes: Not a directory. Set RINGSIDE_RUNTIMES"):
        store.install([pin])


def test_a_runtime_that_a_worker_holds_is_not_removed(channel, pin):
    held, spare = store.install([pin, channel.publish("tool", "2.0", {"tool": "true"})])
    store.hold(held)

    store.remove(spare)
    with pytest.raises(HostFailure, match="Stop the worker"):
        store.remove(held)

    assert left_over() == [held.id]


def test_runtimes_live_in_the_users_data_folder(monkeypatch, tmp_path):
    monkeypatch.delenv(store.FOLDER_VARIABLE)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    assert store.runtimes_folder() == tmp_path / "ringside/runtimes"


def test_the_digest_follows_the_contents(pin):
    changed = replace(pin.packages[0], sha256="0" * 64)

    assert len({pin.id, replace(pin, packages=(changed,)).id, replace(pin, links={"a": "b"}).id}) == 3
    assert replace(pin, summary="Other words").id == pin.id


def test_the_lock_pins_every_languages_runtime_by_checksum_and_names_no_host():
    wanted = {language.runtime for language in load_languages().values()} - {""}
    packages = [package for pin in pinned_runtimes().values() for package in pin.packages]

    assert set(pinned_runtimes()) == wanted
    assert all(re.fullmatch("[0-9a-f]{64}", package.sha256) for package in packages)
    assert "://" not in LOCK.read_text()


def test_a_system_with_too_old_a_c_library_is_told_so(monkeypatch):
    monkeypatch.setattr("platform.libc_ver", lambda: ("glibc", "2.17"))

    with pytest.raises(HostFailure, match=r"need glibc 2.28 or later, and this system has glibc 2.17"):
        pins.check_c_library()


def test_a_slow_installation_says_that_it_is_going_on(pin, monkeypatch):
    monkeypatch.setattr(store, "REMINDER_SECONDS", 0.01)
    said = []

    def stalled(wanted, target):
        eventually(lambda: len(said) > 2)
        raise HostFailure("No answer.")

    with pytest.raises(HostFailure):
        store.install([pin], said.append, stalled)

    assert said[1:3] == ["Still fetching and unpacking tool (0.01 s).", "Still fetching and unpacking tool (0.02 s)."]
