"""A real site, coordinator and worker. Only the site knows the index's password, so all comes through it."""

import json

import httpx
import pytest

from games.runtimes.index import INDEX_VARIABLE
from games.runtimes.store import FOLDER_VARIABLE
from tests.support.stack import ringside
from tests.support.waiting import eventually, free_port
from tests.workers.arena import zip_of

TOKEN = "a-worker-token-of-twenty-characters"
AGENT = "import dice, cup\ninput()\nprint(dice.VERSION, cup.VERSION)"
ADMIN = """
    from orchestrator.access import viewer_of
    from orchestrator.commands.tokens import create_token
    from orchestrator.models import User
    print(json.dumps(create_token(viewer_of(User.objects.create_superuser("admin")), "tests")))
"""


@pytest.mark.heavy
def test_a_running_worker_gets_a_game_a_language_and_a_bots_packages_from_the_site(
    launch, broker, dice, index, channel, tmp_path
):
    index.source_archive("cup", "0.5", needs=["dice"])
    index.password = "secret"
    port = free_port()
    server = {INDEX_VARIABLE: index.address.replace("://", "://site:secret@"), "RINGSIDE_REDIS_URL": broker.url}
    site = launch("site", "--port", port, RINGSIDE_WORKER_TOKEN=TOKEN, **server)
    site.says("first organiser")
    launch("coordinator", **server)
    joining = ["--server", f"http://127.0.0.1:{port}", "--broker", broker.url, "--token", TOKEN, "--slots", 1]
    own = {FOLDER_VARIABLE: str(tmp_path / "workers-runtimes"), "RINGSIDE_CONDA_MIRROR": f"{index.address}/no-channel"}
    worker = launch("worker", *joining, "--cache", tmp_path / "cache", data=tmp_path / "unused", **own)
    worker.says(r"dice is not offered: .*`ringside games install dice`")
    worker.says("Joined")
    api = httpx.Client(
        base_url=f"http://127.0.0.1:{port}/api/v1", headers={"Authorization": f"Bearer {site.python(ADMIN)}"}
    )

    api.put("/packages", json={"enabled": True}).raise_for_status()
    upload = {"file": ("agent.zip", zip_of({"agent.py": AGENT, "requirements.txt": "cup\n-e .\n"}))}
    receipt = api.post("/bots", data={"game": "dice", "name": "roller"}, files=upload).raise_for_status().json()
    version = f"/bots/{receipt['bot_id']}/versions/1"
    assert "No worker has the runtime of Dice" in api.get(version).json()["obstacle"]

    api.post("/installations", json={"game": "dice"}).raise_for_status()
    eventually(lambda: api.get(version).json()["state"] in ("ready", "failed"), seconds=120)

    built = api.get(version).json()
    assert (built["state"], built["packages"]) == ("ready", {"cup": "0.5"}), built
    assert '"-e ." was not installed' in built["repairs"][1]
    assert api.get(f"/matches/{built['trial']}").json()["ending"] == "1.0 | 1.0 0.5 | 1.0 0.5"
    assert sorted(index.downloads) == sorted(index.files)

    index.wheel("late", "1.0")
    index.is_down = True
    upload = {"file": ("agent.zip", zip_of({"agent.py": AGENT, "requirements.txt": "cup\nlate\n"}))}
    api.post(version.removesuffix("/1"), files=upload).raise_for_status()
    version = version.removesuffix("1") + "2"
    eventually(lambda: "no fault of this upload" in api.get(version).json()["log"])
    index.is_down = False
    eventually(lambda: api.get(version).json()["state"] == "ready", seconds=120)
    assert api.get(version).json()["packages"] == {"cup": "0.5", "late": "1.0"}

    tool = channel.publish("go", "0.1", {"go": "false"})
    site.python(f"""
        from games.runtimes import store
        from games.runtimes.pins import Package, Pin
        store.install([{tool!r}])
    """)
    worker.says(f"The runtime {tool.id} is not used")
    assert (tmp_path / "workers-runtimes" / tool.id / "bin/go").exists()
    listed = json.loads(ringside(worker.environment, "games", "--json").stdout)["games"]
    assert [game["runtime"]["installed"] for game in listed if game["slug"] == "dice"] == [True]
