import shutil
from pathlib import Path

import pytest

from games.bundles import files_in
from games.interface import HostFailure, InputError
from tests.workers.arena import GAME, IDLE_PYTHON, MAP, built, plays, zip_of
from workers.building.build_host import BuildHost
from workers.building.builds import build_upload, pack_artifact
from workers.building.languages import expand, load_languages
from workers.building.uploads import read_source
from workers.contract import Limits
from workers.local import LocalBot, play_bots
from workers.service.celery_app import abilities_of

LEARNERS = Path(__file__).parents[1] / "learners"


def configured(build_host, folder, text, only=None):
    (folder / "languages.toml").write_text(text)
    languages = load_languages(folder / "languages.toml")
    return BuildHost(build_host.host, build_host.cache, {slug: languages[slug] for slug in only or languages})


@pytest.mark.parametrize("name", sorted(path.name for path in LEARNERS.iterdir() if path.is_file()))
def test_each_language_passes_its_self_test_then_builds_plays_and_learns(build_host, name, tmp_path):
    (tmp_path / "note").write_text("start")

    for _ in range(2):
        plays(build_host, {name: (LEARNERS / name).read_bytes()}, learning=[tmp_path, None], max_turns=1)

    assert (tmp_path / "note").read_text() == "start++"


@pytest.mark.heavy
@pytest.mark.parametrize("language", ["haskell", "csharp", "ruby"])
def test_debians_ghc_mono_and_ruby_play_with_or_without_root_and_cgroups(sandboxed, language):
    sandboxed(plays, files_in(GAME.starters[language]))


@pytest.mark.heavy
def test_haskells_packages_are_listed(build_host):
    assert any(name.startswith("containers 0.") for name in build_host.libraries(build_host.toolchain("haskell")))


def java_class(build_host):
    program = built(build_host, {"MyBot.java": (LEARNERS / "MyBot.java").read_bytes()}).program
    return (build_host.cache.tree(program.artifact, None) / ".classes/learners/MyBot.class").read_bytes(), program


def test_a_jar_runs_as_it_is_within_a_small_memory_limit(build_host, sandboxed, public_folder):
    manifest = "Main-Class: learners.MyBot\n"
    jar = zip_of({"META-INF/MANIFEST.MF": manifest, "learners/MyBot.class": java_class(build_host)[0]})
    (folder := public_folder / "jar").mkdir(exist_ok=True)
    (folder / "note").write_text("")

    assert sandboxed(plays, {"bot.jar": jar}, memory_mb=128, learning=[folder, None]) == ""


def test_a_bot_built_by_a_newer_toolchain_than_this_workers_is_our_failure_and_not_its_loss(build_host):
    compiled, program = java_class(build_host)
    artifact = build_host.cache.add(
        pack_artifact({".classes/learners/MyBot.class": compiled[:6] + b"\0\xff" + compiled[8:]})
    )
    newer = LocalBot("early", program.model_copy(update={"artifact": artifact, "runtime": "Java 211"}))

    with pytest.raises(HostFailure, match="early was built with Java 211"):
        play_bots(build_host, GAME, [newer, built(build_host, {"MyBot.py": IDLE_PYTHON})], MAP, 1)


def test_an_organiser_adds_a_language_and_the_worker_announces_it(build_host, tmp_path):
    text = """
        [sed]
        title = "sed"
        extensions = ["sed"]
        tools = ["sed"]
        version = ["sed", "--version"]
        run = ["sed", "-unf", "{entry}"]
    """
    added = configured(build_host, tmp_path, text, only=["sed", "shell"])

    assert plays(added, {"MyBot.sed": "/^go$/p\n"}) == ""
    assert abilities_of(added)["language:sed"].startswith("sed")


def test_a_toolchain_outside_the_system_folders_is_brought_into_the_sandbox(build_host, tmp_path, monkeypatch):
    (tmp_path / "kit/bin").mkdir(parents=True)
    shutil.copy(shutil.which("sed"), tmp_path / "kit/bin/private-sed")
    monkeypatch.setenv("PATH", str(tmp_path / "kit/bin"), prepend=":")
    text = """
        [sed]
        title = "sed"
        extensions = ["sed"]
        tools = ["private-sed"]
        version = ["private-sed", "--version"]
        run = ["private-sed", "-unf", "{entry}"]
    """

    assert plays(configured(build_host, tmp_path, text, only=["sed", "shell"]), {"MyBot.sed": "/^go$/p\n"}) == ""


def test_an_organiser_offers_a_library_to_python_bots(build_host, tmp_path):
    (tmp_path / "libraries").mkdir()
    (tmp_path / "libraries/offered.py").write_text("ANSWER = 42")
    offering = configured(build_host, tmp_path, '[python]\nlibraries = ["libraries"]', only=["python", "shell"])
    bot = {"MyBot.py": f"import offered, sys\nprint(offered.ANSWER, file=sys.stderr)\n{IDLE_PYTHON}"}

    assert plays(offering, bot) == "42\n"


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ('tools = ["no-such-perl"]', "no-such-perl is not installed"),
        ('self_test = { file = "MyBot.pl", text = "print 1" }', "its self-test printed '1'"),
    ],
)
def test_a_missing_or_broken_language_is_not_announced_and_its_builds_are_passed_on(
    build_host, tmp_path, setting, reason
):
    lacking = configured(build_host, tmp_path, f"[perl]\n{setting}", only=["perl"])

    report = build_upload(lacking, b"1;", "MyBot.pl", Limits())

    assert "language:perl" not in abilities_of(lacking)
    assert (report.status, report.language) == ("needs-language", "perl")
    assert reason in report.error


@pytest.mark.parametrize("slug", ["csharp", "mono"])
def test_a_language_that_an_organiser_added_before_ringside_had_it_stays_theirs(build_host, tmp_path, slug):
    text = f'[{slug}]\ntitle = "{slug}"\nextensions = ["cs"]\nversion = ["true"]\nrun = ["sh", "{{entry}}"]'

    bot = built(configured(build_host, tmp_path, text), {"MyBot.cs": "This is not C#."})

    assert (bot.program.language, bot.program.command) == (slug, "sh ./MyBot.cs")


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        (["MyBot.py", "main.rb"], "MyBot.py"),
        (["MyBot.py", "MyBot.cs"], "MyBot.py"),
        (["agent.py", "Main.kt"], "agent.py"),
        (["agent.py", "notes.hs"], "agent.py"),
        (["MyBot.js", "MyBot.ts"], "MyBot.js"),
        (["bot/main.py", "main.ts"], "bot/main.py"),
        (["MyBot.jar", "Main.kt"], "MyBot.jar"),
        (["run.sh", "main.rb"], "run.sh"),
    ],
)
def test_a_file_in_a_later_language_does_not_take_the_entry_that_the_first_release_chose(files, entry):
    source = read_source(zip_of(dict.fromkeys(files, "x = 1")), "bot.zip", Limits(), load_languages())

    assert source.entry == entry


def test_a_language_can_be_turned_off(build_host, tmp_path):
    assert "perl" not in configured(build_host, tmp_path, "[perl]\nenabled = false").languages


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[ruby", "not valid TOML"),
        ('[lua]\ntitle = "Lua"', "lua.version: Field required"),
        ("[go.with_runtime]\nrun = 3", "run: Input should be a valid list"),
        ("[python]\nlibrary = []", "python.library: there is no such setting"),
        ('[python]\nlibraries = ["nowhere"]', "does not exist"),
        ("python = 3", "must be a table"),
    ],
)
def test_a_mistake_in_the_languages_file_is_named(build_host, tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        configured(build_host, tmp_path, text)


def test_braces_in_a_file_name_are_not_filled_in():
    assert expand(["{entry}", "{sources}"], {"entry": "{stem}.c", "stem": "x"}, ["{stem}"]) == ["{stem}.c", "{stem}"]
