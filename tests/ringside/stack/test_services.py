from pathlib import Path

from ringside.stack import services


def test_the_worker_is_given_each_games_own_settings_and_none_of_the_sites(monkeypatch):
    names = ["RINGSIDE_KAGGLE_PIN", "RINGSIDE_ROBOCODE", "RINGSIDE_ROBOCODE_SEATS", "RINGSIDE_SECRET_KEY"]
    for name in names:
        monkeypatch.setenv(name, "set")

    worker = services.worker("http://localhost", "redis://", "token", "one", 1, Path(), Path())

    assert [name for name in names if name in worker.environment] == names[:3]
