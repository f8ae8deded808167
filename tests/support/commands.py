"""The command line in this process."""

import json
from dataclasses import dataclass

import pytest

from ringside.cli import main


@dataclass
class Ended:
    status: int
    out: str
    err: str

    @property
    def document(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """`cli("play", …)` runs in an empty folder, with its own saved logins and its own folder of replay pages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr("ringside.local.replay_page.folder", lambda: tmp_path / "pages")

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return Ended(ended.value.code, *capsys.readouterr())

    return run
