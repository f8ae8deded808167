import pytest
from django.test import Client
from django.urls import reverse

from games.runtimes import store
from orchestrator.models import RuntimeInstall, Worker
from orchestrator.packages import runtimes
from tests.factories import ABILITIES, make_user, make_worker
from tests.support.api import Api

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return make_user(is_superuser=True)


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def state(user=None):
    return next(each for each in Api(user).get("/installations") if each["game"] == "dice")


def test_an_administrator_installs_a_game_is_told_why_it_failed_and_tries_again(admin, dice, index):
    client = client_of(admin)
    make_worker()
    assert (state()["state"], "Not installed" in client.get("/games/").text) == ("not-installed", True)
    assert "not installed here yet" in Client().get("/games/dice/").text

    index.is_down = True
    for _ in range(2):
        assert client.post(reverse("game-install"), {"game": "dice"}).url == "/games/#game-dice"
    assert (state()["state"], RuntimeInstall.objects.count()) == ("installing", 1)
    runtimes.install_waiting()
    assert state(admin)["problems"] == ["The package index answered 503 for the page of dice."]
    assert "Try again" in client.get("/games/").text
    assert (state()["state"], state()["problems"], "503" in Client().get("/games/").text) == ("failed", [], False)

    index.is_down = False
    assert Api(admin).do("post", "/installations", game="dice")["state"] == "installing"
    runtimes.install_waiting()
    assert store.find(dice)
    assert "not installed here yet" not in Client().get("/games/dice/").text
    assert (state()["state"], state()["downloaded_bytes"]) == ("reaching-workers", dice.files[0].size)

    Worker.objects.update(runtime_problems={dice.id: "The disk is read-only."})
    assert state(admin)["problems"] == ["worker could not fetch it, and keeps trying. The disk is read-only."]
    make_worker("second", abilities=ABILITIES | {"game:dice": "1", f"runtime:{dice.id}": "dice 1.0"})
    assert (state()["state"], state()["workers"]) == ("ready", 1)
    assert Api(admin).do("post", "/installations", game="dice")["state"] == "ready"


def test_nobody_else_can_install_or_turn_packages_on(dice):
    organiser = make_user(is_organiser=True)
    client = client_of(organiser)

    assert reverse("game-install") not in client.get("/games/").text
    assert client.post(reverse("game-install"), {"game": "dice"}).status_code == 403
    assert client.post(reverse("packages"), {"enabled": "on"}).status_code == 403
    assert Api(organiser).status("/installations", "post", game="dice") == 403
    assert Api(organiser).status("/packages", "put", enabled=True) == 403
    assert (state()["state"], Api().get("/packages")["enabled"]) == ("not-installed", False)


@pytest.mark.parametrize(("game", "said"), [("planet-wars", "needs nothing installed"), ("../x", "no game called")])
def test_a_game_that_needs_nothing_or_is_unknown_says_so(admin, game, said):
    assert said in client_of(admin).post(reverse("game-install"), {"game": game}, follow=True).text


def test_packages_are_off_until_an_administrator_turns_them_on_and_a_wrong_name_loses_nothing(admin):
    client = client_of(admin)
    assert "does not install a <code>requirements.txt" in Client().get("/games/").text

    refused = client.post(reverse("packages"), {"enabled": "on", "allowed": "scipy numpy==2"}).text
    assert "“numpy==2” is not a package’s name" in refused
    assert "scipy numpy==2" in refused

    client.post(reverse("packages"), {"enabled": "on", "allowed": " NumPy,\r\nscikit_learn; numpy "})
    assert Api().get("/packages") == {
        "enabled": True,
        "allowed": ["numpy", "scikit-learn"],
        "max_mb": 500,
        "seconds": 600,
    }
    assert "It may name only these: numpy, scikit-learn." in Client().get("/games/").text
    assert Api(admin).do("put", "/packages", enabled=False)["enabled"] is False
