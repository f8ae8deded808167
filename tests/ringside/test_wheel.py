"""A wheel holds all that Ringside needs, and works far from the checkout."""

import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import httpx
import pytest

from scripts.create_venv import uv_environment

pytestmark = pytest.mark.heavy
PROJECT = Path(__file__).parents[2]


def uv(*arguments):
    environment = uv_environment([sys.executable, "-m", "pip"])
    subprocess.run([Path(sys.executable).with_name("uv"), "--quiet", *arguments], env=environment, check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, PROJECT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_packages_the_templates_and_the_static_folder(wheel):
    built = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    places = {package: package for package in built["packages"]} | built["force-include"]
    wanted = {
        str(place / file.relative_to(PROJECT / folder))
        for folder, place in zip(places, map(Path, places.values()), strict=True)
        for file in (PROJECT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }

    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_an_installed_wheel_installs_a_game_plays_it_and_serves_the_site(wheel, launch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    python = tmp_path / "venv/bin/python"
    uv("venv", "--python", sys.executable, "venv")
    uv("pip", "install", "--python", python, "--constraint", PROJECT / "requirements.lock", wheel)
    installed = {"python": python, "RINGSIDE_RUNTIMES": str(tmp_path / "runtimes")}
    Path("cup.toml").write_text(
        'name = "Cup"\ngame = "chess"\nbots = ["house:random", "house:novice"]\n'
        "options = { depth = 1 }\nlimits = { max_turns = 10 }\nstages = [{ rounds = 2 }]\n"
    )

    assert launch("games", "install", "chess", **installed).process.wait(200) == 0
    site = launch("up", "--port", 0, "--slots", 2, **installed)
    site.says("Ctrl-C")
    run = launch("run", "cup.toml", "--json", **installed)

    assert run.process.wait(200) == 0
    assert [(row["games"], row["faults"]) for row in json.loads(run.stdout)["standings"]] == [(2, 0)] * 2
    for path in ("c/cup/", "games/chess/viewer.js", "games/chess/starters/cpp.zip"):
        assert httpx.get(f"{site.url}/{path}", timeout=60).status_code == 200, path
    stylesheet = httpx.get(site.url).text.partition('rel="stylesheet" href="')[2].partition('"')[0]
    assert httpx.get(site.url + stylesheet).headers["Content-Type"].startswith("text/css")
