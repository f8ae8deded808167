"""Robocode and an organiser's own game, through the whole stack."""

import json
import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.games.robocode.packaging import jar
from tests.support.accessibility import assert_accessible
from tests.support.waiting import eventually

LIGHT_CYCLES = Path(__file__).parents[2] / "examples/light-cycles"
OWNERS = ["ada", "bea", "cy", "dov", "eli", "fay", "gus", "hal", "ida", "jo"]
HUE = "chip => getComputedStyle(chip).getPropertyValue('--hue')"
PAINTED = """() => {
    const canvas = document.querySelector("replay-player canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size > 20;
}"""


def watch(page, turns):
    player = page.locator("replay-player[data-turn]")
    first = int(player.get_attribute("data-turn"))
    if page.get_by_role("button", name="Play", exact=True).is_visible():
        page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function("turn => document.querySelector('replay-player').dataset.turn > turn", arg=first + turns)
    assert page.evaluate(PAINTED)
    assert_accessible(page)


def test_ten_uploaded_robots_fight_a_melee_with_live_standings_and_a_replay(stack, page, tmp_path):
    # Everyone uploads the same class, as a class of students with one starter kit would.
    (tmp_path / "robot.jar").write_bytes(jar("Gunner"))
    stack.python(f"""
        from games.interface import GameMap
        from orchestrator.access import SYSTEM, viewer_of
        from orchestrator.commands import competitions, entering, stages
        from orchestrator.models import User

        # Trial games play under these limits too, which keeps them short.
        competitions.create_competition(SYSTEM, "Melee", "robocode", limits={{"max_turns": 1}})
        competitions.add_maps(SYSTEM, "melee", [GameMap("ring", "size 500x500\\nrounds 2")])
        stages.add_stage(SYSTEM, "melee", stages.StageSettings(format="round-robin", rounds=1))
        for owner in {OWNERS}:
            actor = viewer_of(User.objects.create_user(owner))
            entering.upload_and_enter(actor, "melee", owner, "robot.jar", open("{tmp_path}/robot.jar", "rb").read())
    """)
    page.goto(f"{stack.url}/c/melee/")
    expect(page.locator("[data-socket]")).to_contain_text("Live updates")
    page.evaluate("window.neverReloaded = true")

    stack.python("""
        import time
        from orchestrator.access import SYSTEM
        from orchestrator.commands import stages
        from orchestrator.models import Competition, Version

        while Version.objects.exclude(state__in=["ready", "failed"]).exists():
            time.sleep(0.5)
        assert not Version.objects.filter(state="failed").exists()
        Competition.objects.update(limits={})
        stages.start_stage(SYSTEM, "melee")
    """)

    expect(page.locator("#recent li")).to_have_count(1)
    expect(page.locator("#standings tbody tr")).to_have_count(10)
    expect(page.locator("#standings thead")).to_contain_text("APS")
    assert page.evaluate("window.neverReloaded")
    page.locator("#recent li a").first.click()
    watch(page, 20)
    in_result = [page.locator(f"[data-seat='{seat}'] .bot").evaluate(HUE) for seat in range(10)]
    assert in_result == page.locator("replay-player").get_attribute("data-seat-hues").split()
    page.get_by_role("combobox", name="Round").select_option(label="Round 2")
    assert int(page.locator("replay-player").get_attribute("data-turn")) > 60
    standings = json.loads(stack.command("results", "melee", "--json").stdout)["standings"]
    assert sorted((row["bot"], row["games"], row["faults"]) for row in standings) == [(name, 1, 0) for name in OWNERS]


def test_the_example_game_runs_a_tournament_and_stays_watchable_without_its_folder(launch, page, tmp_path):
    folder = Path(shutil.copytree(LIGHT_CYCLES, tmp_path / "game"))
    (folder / "cup.toml").write_text((folder / "cup.toml").read_text().replace("rounds = 6", "rounds = 2"))
    site = launch("up", "--port", 0, "--slots", 2)
    site.says("Ctrl-C")

    run = launch("run", folder / "cup.toml", "--json")
    eventually(lambda: run.process.poll() is not None, what="the tournament's end")
    shutil.rmtree(folder)

    results = json.loads(run.stdout)
    assert results["matches"] == 2
    assert [(row["games"], row["faults"]) for row in results["standings"]] == [(2, 0)] * 4
    page.goto(f"{site.url}/c/light-cycles-cup/")
    page.locator("#recent li a").first.click()
    watch(page, 3)
    expect(page.get_by_text("Ask the organiser for the game")).to_be_visible()
