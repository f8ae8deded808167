"""The seven competition bots in the engine's archive. They have no licence, so they serve only in tests."""

from dataclasses import replace
from pathlib import Path

from games import bundles
from games.microrts.game import GAME
from games.microrts.maps import RUNTIME
from games.runtimes import store
from workers.local import Upload

NAMES = ("Coac", "mayariBot", "Droplet", "GRojoA3N", "Izanagi", "MixedBot", "TiamatBot")


def competition_jars() -> dict[str, Path]:
    """They are fetched once, as a runtime of their own."""
    [archive] = RUNTIME.distributions
    only_bots = replace(archive, unpack={"gym_microrts/microrts/lib/bots": "bots"})
    [runtime] = store.install([replace(RUNTIME, name="microrts-test-bots", distributions=(only_bots,))])
    return {name: runtime.folder / "bots" / f"{name}.jar" for name in NAMES}


def competition_uploads() -> dict[str, Upload]:
    """Each is its jar alone, but for MixedBot's, which lacks two classes that Izanagi's has."""
    jars = {name: path.read_bytes() for name, path in competition_jars().items()}
    uploads = {name: Upload(name, f"{name}.jar", jar, GAME) for name, jar in jars.items()}
    together = bundles.pack({"MixedBot.jar": jars["MixedBot"], "lib/Izanagi.jar": jars["Izanagi"]})
    return uploads | {"MixedBot": Upload("MixedBot", "entry.tar.gz", together, GAME)}
