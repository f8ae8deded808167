"""Which tools build and play a bot, as runtimes come and go. A stand-in `node` is enough to tell them apart."""

import shutil

import pytest

from games.errors import HostFailure
from games.runtimes import store
from tests.workers.arena import GAME, IDLE_SHELL, LANGUAGES, MAP, built, plays_with, user_id, zip_of
from workers.building.build_host import BuildHost
from workers.building.builds import build_upload
from workers.contract import Limits
from workers.local import play_bots
from workers.service import probe
from workers.service.celery_app import abilities_of, notes_on_languages

BOT = {
    "MyBot.js": "console.error(process.env.FROM || 'system');"
    "require('readline').createInterface({input: process.stdin}).on('line', l => l == 'go' && console.log('go'))"
}


@pytest.fixture
def node(channel):
    def install(version, text=None):
        text = text or f'FROM={version} exec /usr/bin/node "$@"'
        return store.install([channel.publish("javascript", version, {"node": text})])[0]

    return install


def having(build_host, *runtimes, only=("javascript", "shell")):
    return BuildHost(build_host.host, build_host.cache, {slug: LANGUAGES[slug] for slug in only}, runtimes=runtimes)


def log_of(build_host, bot):
    seat = play_bots(build_host, GAME, [bot, bot], MAP, 1, Limits(max_turns=1)).report.seats[0]
    assert seat.fault is None
    return seat.log.strip()


def test_a_runtime_is_preferred_and_each_build_keeps_the_tools_that_made_it(build_host, node):
    old, new = node("1"), node("2")
    bots = [built(having(build_host, *runtimes), BOT) for runtimes in ([], [old], [new, old])]
    both = having(build_host, new, old)

    assert [bot.program.runtimes for bot in bots] == [[], [old.id], [new.id]]
    assert [log_of(both, bot) for bot in bots] == ["system", "1", "2"]
    assert {f"runtime:{old.id}", f"runtime:{new.id}"} < set(abilities_of(both))
    with pytest.raises(HostFailure, match=f"the runtime {old.id} is not installed"):
        log_of(having(build_host, new), bots[1])


def test_root_and_an_ordinary_user_get_it_read_only_from_a_private_home(
    channel, node, sandboxed, public_folder, monkeypatch
):
    home = public_folder / f"home-{channel.server_port}"
    monkeypatch.setenv(store.FOLDER_VARIABLE, str(home / "runtimes"))
    runtime = node("1")
    home.chmod(0o700)
    shutil.chown(home, sandboxed(user_id))
    script = f"node -e 'console.error(process.env.FROM)'\ntouch {runtime.mount_point}/new\n{IDLE_SHELL}"

    said, refusal = sandboxed(plays_with, [runtime], {"run.sh": script}).splitlines()

    assert said == "1"
    assert "Read-only file system" in refusal


def test_a_script_needs_only_the_runtimes_that_it_calls(build_host, node):
    host = having(build_host, runtime := node("1"))

    assert built(host, {"run.sh": IDLE_SHELL, "tree.py": "node = 1"}).program.runtimes == []
    assert built(host, {"run.sh": "exec node MyBot.js", **BOT}).program.runtimes == [runtime.id]


def test_a_broken_runtime_is_not_announced_and_the_systems_tools_stand_in(build_host, node):
    host = having(build_host, node("1", "exit 3"))

    assert not any(ability.startswith("runtime:") for ability in abilities_of(host))
    assert built(host, BOT).program.runtimes == []


def test_a_runtime_that_is_deleted_under_a_worker_is_our_failure(build_host, node):
    host = having(build_host, runtime := node("1"))
    bot = built(host, BOT)
    (runtime.folder / "bin/node").write_text("exit 127")
    (runtime.folder / store.MANIFEST).unlink()

    with pytest.raises(HostFailure, match="has been deleted"):
        log_of(host, bot)
    assert "has been deleted" in probe.find_problem(host)


def test_a_refusal_says_how_to_add_the_language_and_lists_only_what_is_here(build_host):
    languages = {slug: LANGUAGES[slug] for slug in ("python", "perl")}
    languages["kotlin"] = LANGUAGES["kotlin"].model_copy(update={"tools": ["no-such-kotlinc"]})
    host = BuildHost(build_host.host, build_host.cache, languages)

    known = build_upload(host, b"fun main() {}", "MyBot.kt", Limits()).error
    unknown = build_upload(host, zip_of({"MyBot.cobol": "STOP RUN."}), "bot.zip", Limits()).error

    assert "`ringside languages install kotlin`" in known
    assert known.endswith("The languages here are: Perl, Python.")
    assert "The languages here are: Perl, Python. An organiser can add more" in unknown


def test_a_worker_lists_the_libraries_that_it_offers(build_host, tmp_path):
    (tmp_path / "kit-1.2.dist-info").mkdir()
    (tmp_path / "kit-1.2.dist-info/METADATA").write_text("Name: kit\nVersion: 1.2\n")
    (tmp_path / "kit-1.2.dist-info/RECORD").write_text("kit.py,,\n")
    (tmp_path / "kit.py").touch()
    (tmp_path / "loose.py").touch()
    tmp_path.chmod(0o755)
    languages = {slug: LANGUAGES[slug].model_copy(update={"libraries": [tmp_path]}) for slug in ("python", "perl")}

    notes = notes_on_languages(BuildHost(build_host.host, build_host.cache, languages))

    assert [name for name in notes["python"].libraries if name.startswith(("kit", "loose"))] == ["kit 1.2", "loose"]
    assert "loose.py" in notes["perl"].libraries
