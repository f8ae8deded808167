"""Keeps tests away from the runtimes that this machine happens to have, and installs real ones for heavy tests."""

import os
import shutil
import tempfile
from pathlib import Path

import platformdirs
import pytest

import games
from games.runtimes import store
from games.runtimes.pins import read_lock
from workers.building.build_host import BuildHost
from workers.building.packages.game_runtimes import compile_runtime
from workers.building.runtimes import pinned_runtimes
from workers.cache import Cache
from workers.sandbox.host import find_host

KEPT_FOLDER = "RINGSIDE_TEST_RUNTIMES"
"""Names a folder in which heavy tests keep their runtimes from one run to the next."""
SHARED_CACHE = "RINGSIDE_TEST_CACHE"
GAME_RUNTIMES = str(platformdirs.user_cache_path("ringside") / "test-runtimes")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        scratch = Path(tempfile.mkdtemp(prefix="ringside-test-runtimes-"))
        scratch.chmod(0o755)
        config.add_cleanup(lambda: shutil.rmtree(scratch))
        # xdist's workers inherit these.
        os.environ[SHARED_CACHE] = str(scratch / "cache")
        os.environ.setdefault(KEPT_FOLDER, str(scratch / "shared"))
    os.environ[store.FOLDER_VARIABLE] = str(Path(os.environ[SHARED_CACHE]).with_name("none"))


@pytest.fixture(scope="session")
def install_runtimes():
    """`install_runtimes("go")` gives those runtimes. The whole session fetches each once, under the store's lock."""

    def install(*names):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv(store.FOLDER_VARIABLE, os.environ[KEPT_FOLDER])
            return store.install(pinned_runtimes()[name] for name in names)

    return install


@pytest.fixture(scope="session")
def host_with(install_runtimes):
    """`host_with("go")` is a build host that has those runtimes and no others. Self-tests are shared."""
    host = find_host()
    cache = Cache(Path(os.environ[SHARED_CACHE]))
    return lambda *names: BuildHost(host, cache, runtimes=install_runtimes(*names))


@pytest.fixture(scope="session")
def chess_runtime():
    """It is fetched once and kept between runs. From then on, every test and command of this process finds it."""
    pin = read_lock(Path(games.__file__).with_name("chess") / "runtime.lock")["chess"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(store.FOLDER_VARIABLE, GAME_RUNTIMES)
        [kept] = store.install([pin])
        compile_runtime(BuildHost(find_host(), Cache(Path(os.environ[SHARED_CACHE])), runtimes=[]), kept)
    folder = Path(os.environ[SHARED_CACHE]).with_name(f"chess-{os.getpid()}")
    shutil.copytree(kept.folder, folder / pin.id)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(store.FOLDER_VARIABLE, str(folder))
        yield store.require(pin)


@pytest.fixture
def host_for(monkeypatch):
    """`host_for(game)` is a build host with the game's runtime, which is fetched once and kept between runs."""
    monkeypatch.setenv(store.FOLDER_VARIABLE, GAME_RUNTIMES)

    def host(game):
        build_host = BuildHost(find_host(), Cache(Path(os.environ[SHARED_CACHE])), runtimes=[])
        compile_runtime(build_host, *store.install([game.runtime]))
        return build_host

    return host
