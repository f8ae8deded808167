import pytest

from games.runtimes import store
from workers.building.languages import load_languages
from workers.building.runtimes import pinned_runtimes


@pytest.fixture
def pin(channel, monkeypatch, tmp_path):
    """`javascript` is a stand-in, and most other languages are off."""
    pin = channel.publish("javascript", "1.0", {"node": 'exec /usr/bin/node "$@"'})
    monkeypatch.setitem(pinned_runtimes(), "javascript", pin)
    off = [f"{slug}.enabled = false\n" for slug in load_languages() if slug not in ("javascript", "kotlin")]
    (tmp_path / "languages.toml").write_text("".join(off) + 'kotlin.tools = ["no-such-kotlinc"]')
    monkeypatch.setenv("RINGSIDE_LANGUAGES", str(tmp_path / "languages.toml"))
    return pin


def listed(cli):
    return {row["slug"]: (row["runtime"], row["install"]) for row in cli("languages", "--json").document["languages"]}


def runtime_findings(cli):
    findings = cli("doctor", "--json").document["findings"]
    return [(finding["verdict"], finding["fix"]) for finding in findings if finding["subject"] == "Runtime"]


@pytest.mark.integration
def test_a_runtime_is_installed_listed_and_removed(cli, pin):
    assert listed(cli) == {slug: (None, f"ringside languages install {slug}") for slug in ("javascript", "kotlin")}

    assert cli("languages", "install", "node", "JavaScript").status == 0
    assert listed(cli)["javascript"] == (pin.id, None)
    assert pin.id in cli("languages").out
    assert runtime_findings(cli) == [("ok", "")]

    assert cli("languages", "remove", "javascript").status == 0
    assert store.installed() == []


@pytest.mark.integration
def test_a_runtime_that_fails_its_test_is_reported_with_the_fix(cli, pin, channel, monkeypatch):
    broken = channel.publish("javascript", "2.0", {"node": "exit 3"})
    monkeypatch.setitem(pinned_runtimes(), "javascript", broken)

    ended = cli("languages", "install", "javascript")

    assert (ended.status, "will not be used" in ended.err) == (1, True)
    fix = f"ringside languages remove {broken.id} && ringside languages install javascript"
    assert runtime_findings(cli) == [("problem", fix)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["install", "go", "cobol"], "There is no runtime for cobol. There are: csharp, go, java,"),
        (["install", "ruby"], "Get Ruby with: sudo apt install ruby"),
        (["remove", "go"], "No runtime called go is installed"),
    ],
)
def test_a_wrong_name_is_refused_before_anything_is_fetched(cli, channel, arguments, words):
    ended = cli("languages", *arguments)

    assert (ended.status, channel.requests) == (2, [])
    assert words in ended.err


def test_on_another_platform_it_points_to_the_systems_packages(cli, channel, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "riscv64")
    monkeypatch.setattr("workers.building.runtimes.pinned_runtimes", pinned_runtimes.__wrapped__)

    ended = cli("languages", "install", "go")

    assert "No runtimes are pinned for linux-riscv64" in ended.err
    assert "sudo apt install golang-go" in ended.err
