import pytest

from workers.local import open_workshop


@pytest.fixture(scope="session")
def workshop():
    return open_workshop()
