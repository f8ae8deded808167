"""The minimum versions in pyproject.toml are true: with exactly those, Ringside plays and serves a tournament."""

import json
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from scripts.create_venv import uv_environment
from tests.support.browser import create_account

PROJECT = Path(__file__).parents[2]
CUP = """\
name = "Spring Cup"
game = "planet-wars"
bots = ["house:greedy", "house:random"]

[[stages]]
format = "round-robin"
rounds = 2
"""
PAGES = ("", "c/spring-cup/", "c/spring-cup/curves/", "api/v1/competitions", "api/v1/openapi.json", "healthz")


@pytest.fixture
def python(tmp_path):
    uv = Path(sys.executable).with_name("uv")
    environment = uv_environment([sys.executable, "-m", "pip"])
    python = tmp_path / "lowest/bin/python"
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, tmp_path / "lowest"], check=True)
    install = [uv, "pip", "install", "--quiet", "--python", python, "--resolution", "lowest-direct"]
    subprocess.run([*install, "--editable", f"{PROJECT}[postgres,s3]"], env=environment, check=True)
    return python


@pytest.mark.timeout(600)
def test_the_lowest_allowed_versions_play_and_serve_a_tournament(python, launch, new_page, tmp_path):
    (tmp_path / "cup.toml").write_text(CUP)

    run = launch("run", tmp_path / "cup.toml", "--json", python=python)
    assert run.process.wait(200) == 0
    assert json.loads(run.stdout)["matches"] == 2

    site = launch("up", "--port", 0, "--slots", 1, python=python, RINGSIDE_METRICS_TOKEN="metrics-token")
    site.says("Ctrl-C")
    assert {path: httpx.get(f"{site.url}/{path}").status_code for path in PAGES} == dict.fromkeys(PAGES, 200)
    metrics = httpx.get(f"{site.url}/metrics", headers={"Authorization": "Bearer metrics-token"})
    assert "ringside_" in metrics.text

    page = new_page()
    page.goto(site.organiser_link)
    create_account(page, "organiser", "Become the organiser")
    page.goto(f"{site.url}/c/spring-cup/")
    expect(page.locator("#standings tbody tr").first).to_contain_text("greedy")
    expect(page.locator("[data-socket]")).to_contain_text("Live updates")
    page.goto(f"{site.url}/c/spring-cup/curves/")
    expect(page.locator(".chart-line").first).to_be_visible()

    export = launch("export", "spring-cup", tmp_path / "static", python=python)
    assert export.process.wait(200) == 0
    assert "Traceback" not in run.output + site.output
