import pytest

from workers.local import open_build_host


@pytest.fixture(scope="session")
def build_host():
    return open_build_host()
