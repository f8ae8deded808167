import runpy

import pytest

from games.interface import InputError
from ringside import settings
from tests.support.waiting import free_port


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(settings.__file__)

    return read


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://ringside:hunter2@localhost/ringside"),
        ("DATABASE_URL", "postgresql://ringside:hunter2/3@localhost/ringside"),
        ("RINGSIDE_REDIS_URL", "localhost:6379"),
        ("RINGSIDE_SITE_URL", "bots.example.org"),
        ("RINGSIDE_SITE_URL", "https://example.org/bots"),
        ("RINGSIDE_MAIL_URL", "smtp://me:hunter2/3@localhost"),
        ("RINGSIDE_LEASE_SECONDS", "0"),
        ("RINGSIDE_DEBUG", "perhaps"),
        ("RINGSIDE_TIME_ZONE", "Mars/Olympus"),
        ("RINGSIDE_LOG_LEVEL", "loud"),
        ("RINGSIDE_SECRET_KEY_FILE", "/nowhere"),
    ],
)
def test_a_wrong_variable_is_named_and_its_password_is_not(read, name, value):
    with pytest.raises(InputError, match=name) as refusal:
        read(**{name: value})

    assert "hunter2" not in str(refusal.value)


def test_a_secret_can_come_from_a_file(read, tmp_path):
    (tmp_path / "url").write_text("postgresql://ringside:hunter2@localhost/ringside\r\n")

    assert read(DATABASE_URL_FILE=str(tmp_path / "url"))["DATABASES"]["default"]["PASSWORD"] == "hunter2"


def test_other_machines_are_given_the_brokers_outside_address_with_its_password(read):
    assert read(RINGSIDE_REDIS_URL="redis://:hunter2@redis")["WORKER_BROKER_URL"] == ""
    assert read(RINGSIDE_WORKER_BROKER_URL="redis://lab:6390")["WORKER_BROKER_URL"] == "redis://:hunter2@lab:6390"


def test_a_database_that_does_not_answer_is_one_message(launch):
    up = launch("up", "--port", 0, DATABASE_URL=f"postgresql://ringside@127.0.0.1:{free_port()}/ringside")

    assert up.process.wait(120) == 1
    assert up.output.startswith("Cannot open the database in DATABASE_URL")
    assert "Traceback" not in up.output
