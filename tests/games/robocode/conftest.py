import pytest

from workers.local import open_build_host


@pytest.fixture(scope="session")
def workshop():
    return open_build_host()
