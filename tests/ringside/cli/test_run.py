import json

CUP = """\
name = "Spring Cup"
game = "planet-wars"
seed = 1
bots = ["bots/*", "house:greedy"]

[[stages]]
format = "round-robin"
rounds = 2
"""
IDLE = "import sys\nfor line in sys.stdin:\n    if line.strip() == 'go': print('go', flush=True)\n"


def test_a_file_with_a_broken_bot_is_refused_then_corrected_played_and_kept(launch, tmp_path):
    cup, bots = tmp_path / "cup.toml", tmp_path / "bots"
    cup.write_text(CUP)
    bots.mkdir()
    (bots / "idle.py").write_text(IDLE)
    (bots / "quitter.c").write_text("int main(void) { return oops; }")

    refused = launch("run", cup, "--json")
    assert refused.process.wait(200) == 2
    assert "quitter cannot play" in refused.output
    assert "oops" in refused.output
    assert refused.stdout == ""

    (bots / "quitter.c").write_text("int main(void) { return 1; }")
    run = launch("run", cup, "--json")
    assert run.process.wait(200) == 0
    results = json.loads(run.stdout)
    assert (results["competition"], results["matches"]) == ("spring-cup", 6)
    columns = ("rank", "bot", "games", "wins", "draws", "losses", "faults")
    assert [tuple(row[column] for column in columns) for row in results["standings"]] == [
        (1, "greedy", 4, 4, 0, 0, 0),
        (2, "idle", 4, 2, 0, 2, 0),
        (3, "quitter", 4, 0, 0, 4, 4),
    ]
    assert results["crosstable"]["idle"]["quitter"] == {"wins": 2, "draws": 0, "losses": 0}
    assert json.loads(run.command("results", "spring-cup", "--json").stdout) == results
    assert "100.0%" in run.command("run", cup).stdout

    cup.write_text(CUP.replace("rounds = 2", "rounds = 3"))
    changed = run.command("run", cup)
    assert changed.returncode == 2
    assert "spring-cup has begun, and its file, bots or maps have changed" in changed.stderr

    unknown = run.command("results", "autumn-cup")
    assert unknown.returncode == 2
    assert "It has: spring-cup" in unknown.stderr
