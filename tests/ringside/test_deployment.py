import pytest

from games.interface import InputError
from orchestrator import worker_api
from ringside.stack.first_start import prepare
from workers.contract import ROUTES

pytestmark = pytest.mark.django_db(transaction=True)
OLD, NEW = "the workers' first token", "the workers' second token"


@pytest.fixture
def start(monkeypatch):
    def start(token):
        monkeypatch.setenv("RINGSIDE_WORKER_TOKEN", token)
        return prepare()

    return start


def is_let_in(token):
    return worker_api.answer("POST", f"{ROUTES}goodbye", token, "lab", b"")[0] != 401


def test_a_new_worker_token_shuts_out_the_old_one_for_good(start):
    start(OLD)
    assert "revoked" not in start(OLD)
    assert is_let_in(OLD)

    start(NEW)
    assert (is_let_in(OLD), is_let_in(NEW)) == (False, True)

    assert "RINGSIDE_WORKER_TOKEN has been revoked" in start(OLD)
    assert not is_let_in(OLD)


def test_a_guessable_worker_token_is_refused(start):
    with pytest.raises(InputError, match="at least 20 characters"):
        start("secret")
