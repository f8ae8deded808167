import multiprocessing
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from tests.workers import arena
from workers.building.build_host import BuildHost
from workers.cache import Cache
from workers.sandbox.host import find_host


@pytest.fixture(scope="session")
def build_host(tmp_path_factory):
    return BuildHost(find_host(), Cache(tmp_path_factory.mktemp("cache")), arena.LANGUAGES)


@pytest.fixture(scope="session")
def public_folder():
    """One that every user can reach, which pytest's own are not."""
    folder = Path(tempfile.mkdtemp(prefix="ringside-test-"))
    folder.chmod(0o777)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session", params=["best", "ordinary-user"])
def sandboxed(request, build_host, public_folder):
    """`sandboxed(function, …)` calls it with a build host: the best that we can make, or an ordinary user's."""
    if request.param == "best":
        yield lambda function, *arguments, **options: function(build_host, *arguments, **options)
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), arena.leave_root) as user:
        yield lambda *call, **options: user.submit(
            arena.in_own_build_host, public_folder / "cache", *call, **options
        ).result()
