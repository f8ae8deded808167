import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.bundles import files_in
from games.interface import InputError
from games.robocode import installation
from games.robocode.classfiles import read_class
from games.robocode.game import GAME
from tests.games.robocode.packaging import classes, jar
from tests.workers.arena import zip_of
from workers.cache import cached_only
from workers.contract import Limits
from workers.local import read_bot
from workers.playing.games import build_for, survey_games


@pytest.fixture
def build(build_host):
    return lambda content, filename: build_for(build_host, GAME, content, filename, Limits())


def contents(build_host, report):
    return sorted(files_in([build_host.cache.tree(report.program.artifact, cached_only)]))


@pytest.mark.parametrize("filename", ["trial.Gunner_1.0.jar", "GUNNER.JAR", "gunner.zip"])
def test_a_packaged_robot_is_accepted_whatever_it_is_called(build, filename):
    assert build(jar("Gunner"), filename).program.command == "trial.Gunner"


def test_a_jar_inside_a_zip_is_found(build):
    assert build(zip_of({"robots/g.jar": jar("Gunner"), "README.txt": ""}), "g.zip").program.command == "trial.Gunner"


def test_source_as_windows_saves_it_builds_under_the_name_of_its_class(build, build_host):
    source = "// Größe\r\npublic class Hunter extends Base {}\r\nabstract class Base extends robocode.Robot {}\r\n"
    upload = {"Mein Bot/MyBot.java": source.encode("utf-16"), "Mein Bot/Hunter.data/book.txt": "x"}
    upload["Mein Bot/HunterTest.java"] = "import org.junit.Test;\nclass HunterTest {}"

    report = build(zip_of(upload), "bot.zip")

    assert contents(build_host, report) == ["Base.class", "Hunter.class", "Hunter.data/book.txt"]
    assert "Renamed Mein Bot/MyBot.java to Mein Bot/Hunter.java, after its class." in report.repairs


def test_a_compiler_error_is_shown_with_its_line(build):
    report = build(b"public class A extends robocode.Robot {\n  void run( }\n", "A.java")

    assert report.status == "refused"
    assert "A.java:2" in report.error


def test_nothing_that_the_engine_would_trust_or_act_on_is_kept(build, build_host):
    smuggled = classes()["trial/Snoop.class"].replace(b"trial/Snoop", b"kotlin/Snop")
    extras = {"trial/Helper.class": smuggled, "trial/inner.jar": jar("Snoop"), "trial/Other.data/x": "x"}

    report = build(jar("Gunner", {**extras, "trial/Gang.team": ""}), "gunner.jar")

    assert contents(build_host, report) == ["trial/Gunner.class", "trial/Gunner.properties"]
    assert "Gang.team" in report.repairs[0]
    assert "kotlin" in report.repairs[1]


def test_several_robots_need_one_to_be_named(build):
    both = {path: classes()[path] for path in ("trial/Gunner.class", "trial/Hog.class")}

    assert "trial.Gunner, trial.Hog. Remove all but one, or name it in bot.toml" in build(zip_of(both), "a.zip").error
    assert build(zip_of({**both, "bot.toml": 'entry = "trial.Hog"'}), "a.zip").program.command == "trial.Hog"
    assert build(jar("Gunner", both), "a.jar").program.command == "trial.Gunner"


@pytest.mark.parametrize(
    ("upload", "filename", "message"),
    [
        (lambda: b"print('hello')", "MyBot.py", "There is no robot in MyBot.py"),
        (lambda: jar("Sentry"), "s.jar", "BorderSentry"),
        (lambda: jar("Gunner")[:200], "g.jar", "truncated or damaged"),
        (lambda: jar("Gunner", {"../x.class": ""}), "g.jar", "leaves its folder"),
        (lambda: b'sample = "../sampleteam/MyFirstDroid"', "bot.toml", "no sample robot called"),
    ],
)
def test_what_cannot_play_is_refused_with_the_reason(build, upload, filename, message):
    report = build(upload(), filename)

    assert report.status == "refused"
    assert message in report.error


@given(st.integers(0, 400), st.binary(max_size=4), st.booleans())
def test_a_damaged_class_file_is_read_or_set_aside(at, noise, cut):
    whole = classes()["trial/Gunner.class"]
    found = read_class(whole[:at] + noise + (b"" if cut else whole[at + len(noise) :]))

    assert found is None or isinstance(found.name, str)


def test_every_sample_comes_from_the_installed_engine(build, build_host):
    for name in (name for name in GAME.house_bots if name.startswith("sample-")):
        assert list(files_in(GAME.house_bots[name].folders)) == ["bot.toml"]
        upload = read_bot(f"house:{name}", GAME)
        assert build(upload.content, upload.filename).program.command.startswith("sample.")


def test_a_missing_engine_gets_the_install_command_and_is_not_offered(build_host, monkeypatch, tmp_path):
    monkeypatch.setattr(installation, "DEBIAN_LIBRARIES", tmp_path)

    with pytest.raises(InputError, match=r"Robocode is not installed.*apt install robocode"):
        read_bot("house:corners", GAME)
    assert isinstance(survey_games(build_host, [GAME])["robocode"], InputError)


def test_an_organiser_can_name_the_engines_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("RINGSIDE_ROBOCODE", str(tmp_path))
    with pytest.raises(InputError, match="RINGSIDE_ROBOCODE names"):
        installation.find_installation()

    (tmp_path / "libs").mkdir()
    shutil.copy(installation.DEBIAN_LIBRARIES / "robocode.jar", tmp_path / "libs")
    (tmp_path / "libs/robocode.core-1.9.5.2.jar").touch()

    assert installation.find_installation().version == "Robocode 1.9.5.2"
