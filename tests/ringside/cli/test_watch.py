import subprocess
import sys

import pytest
from playwright.sync_api import expect

from games.matches.replays import read_replay

MATCH = ("play", "planet-wars", "house:greedy", "house:rush", "--max-turns", 12, "--seed", 7)


@pytest.fixture
def opened(monkeypatch):
    addresses = []
    monkeypatch.setattr("webbrowser.open", lambda address: addresses.append(address) or True)
    return addresses


def test_a_watched_match_plays_from_one_file_with_no_server(cli, opened, page, tmp_path):
    ended = cli(*MATCH, "--map", "generated", "--watch", "--replay", "<b>.json.gz", "--json")
    assert ended.document["map"] == read_replay((tmp_path / "<b>.json.gz").read_bytes())["map"] == "seed-7"
    assert cli("watch", "<b>.json.gz").status == 0

    for address, title in zip(opened, ["greedy v rush", "<b>"], strict=True):
        page.goto(f"{address}#turn=3")
        expect(page.get_by_role("heading")).to_have_text(title)
        page.get_by_role("button", name="Next turn").click()
        expect(page.get_by_text("Turn 4 of 12")).to_be_visible()
        assert page.locator("canvas").evaluate(
            "board => new Set(board.getContext('2d').getImageData(0, 0, board.width, board.height).data).size > 50"
        )


def test_a_file_that_is_no_replay_is_named_and_nothing_is_opened(cli, opened, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")

    endings = [cli("watch", name) for name in ("notes.txt", "missing.gz")]

    assert [(ended.status, ended.err.split()[0]) for ended in endings] == [(2, "notes.txt:"), (2, "missing.gz")]
    assert opened == []


@pytest.mark.parametrize(
    ("typed", "offered"), [("sub", "submit"), ("play pl", "planet-wars"), ("play planet-wars house:gr", "house:greedy")]
)
def test_the_shell_completes_commands_games_and_house_bots(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_RINGSIDE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"ringside {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))

    assert cli().out.split() == [offered]


def test_playing_loads_none_of_the_servers_libraries():
    script = "import sys, ringside.cli as cli\ntry: cli.main(sys.argv[1:])\nfinally: print(*sys.modules)"

    done = subprocess.run([sys.executable, "-c", script, *map(str, MATCH)], capture_output=True, text=True, check=True)

    assert not {"django", "celery", "numpy", "scipy", "httpx", "rich"} & set(done.stdout.split())
