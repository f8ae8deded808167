"""An author's round trip on the real stack: `ringside submit`, then the example script, with nothing but the API."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx

from tests.support.waiting import eventually

EXAMPLES = Path(__file__).parents[2] / "examples"
IDLE = "#include <stdio.h>\n#warning unfinished\nint main() { char s[999]; while (fgets(s, 999, stdin)) %s }"
ANSWERS = 'if (s[0] == 103) { fputs("thinking\\n", stderr); puts("go"); fflush(stdout); }'


def test_bots_are_submitted_and_results_mirrored_a_little_at_a_time(stack, cli, tmp_path, monkeypatch):
    token = stack.python("""
        from orchestrator.access import viewer_of
        from orchestrator.commands.tokens import create_token
        from orchestrator.models import User
        print(json.dumps(create_token(viewer_of(User.objects.create_user("ada", is_organiser=True)), "CI")))
    """)
    monkeypatch.setenv("RINGSIDE_SITE", stack.url)
    monkeypatch.setenv("RINGSIDE_TOKEN", token)

    def call(method, path, **body):
        headers = {"Authorization": f"Bearer {token}"}
        response = httpx.request(method, f"{stack.url}/api/v1{path}", json=body or None, headers=headers, timeout=120)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def script(*options):
        command = [sys.executable, "-S", EXAMPLES / "api" / "submit_and_mirror.py", stack.url, "cup", *options]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def played(count):
        eventually(lambda: call("GET", "/competitions/cup/progress")["done"] == count)

    call("POST", "/competitions", name="Cup", game="planet-wars", limits={"max_turns": 10})
    call("POST", "/competitions/cup/maps", bundled=["lyra"])
    call("POST", "/competitions/cup/stages", rounds=2)
    source = tmp_path / "idle" / "MyBot.c"
    source.parent.mkdir()

    source.write_text(IDLE % ANSWERS)
    good = cli("submit", "idle", "--competition", "cup", "--json")
    assert (good.status, good.document["state"], good.document["version"]) == (0, "ready", 1), good.err
    assert "unfinished" in good.err
    assert "thinking" in good.err
    source.write_text(IDLE % "nonsense")
    bad = cli("submit", "idle")
    assert (bad.status, bad.out) == (2, "")
    assert "nonsense" in bad.err
    assert "idle version 2 failed" in bad.err

    said = script("--submit", EXAMPLES / "spring-cup" / "bots" / "nearest.py")
    assert "nearest version 1 is entered and ready.\nFetched 0 " in said
    call("POST", "/competitions/cup/stages/1/start")
    played(2)
    assert "Fetched 2 " in script()
    call(
        "POST",
        "/competitions/cup/rulings",
        action="void",
        reason="A test",
        match=call("GET", "/competitions/cup/matches")["items"][0]["id"],
    )
    call("PUT", "/competitions/cup/stages/1/rounds", rounds=4)
    played(3)
    assert "Fetched 3 " in script()
    assert "Fetched 0 " in script()
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as copy, copy:
        # As if the site had been restored from before these.
        copy.execute("UPDATE bookmark SET cursor = '999'")
        copy.execute("INSERT INTO results (match, seat) VALUES ('lost', 0)")
    script()

    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as copy:
        mirrored = set(copy.execute("SELECT match, bot, rank, score FROM results"))
    matches = call("GET", "/competitions/cup/matches")["items"]
    assert len(mirrored) == 6
    assert mirrored == {
        (each["id"], seat["name"], seat["rank"], seat["score"]) for each in matches for seat in each["seats"]
    }
