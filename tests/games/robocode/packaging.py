"""The test robots as Robocode's packager would jar them. One run of javac serves every test."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from games.bundles import files_in
from games.robocode.installation import find_installation
from tests.workers.arena import zip_of

ROBOTS = Path(__file__).with_name("robots")


@cache
def classes():
    with tempfile.TemporaryDirectory() as folder:
        javac = ["javac", "-J-XX:TieredStopAtLevel=1", "-cp", find_installation().jar, "-d", folder]
        subprocess.run([*javac, *ROBOTS.rglob("*.java")], check=True)
        return files_in([Path(folder)])


def jar(name, more=None):
    own = {path: content for path, content in classes().items() if path == f"trial/{name}.class"}
    described = f"robot.classname=trial.{name}\nrobot.version=1.0\nrobocode.version=1.9.3.9\n"
    manifest = "Manifest-Version: 1.0\n"
    return zip_of({"META-INF/MANIFEST.MF": manifest, f"trial/{name}.properties": described, **own, **(more or {})})
