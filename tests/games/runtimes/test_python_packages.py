"""Runtimes whose files come from the index of Python packages, and the locks that pin them."""

import os
from dataclasses import replace

import pytest

from games.errors import HostFailure, InputError, MissingEngine
from games.runtimes import conda, downloads, store
from games.runtimes.index import INDEX_VARIABLE, IndexFailure, configured_index
from games.runtimes.locking import relock
from games.runtimes.pins import Package, Pin, read_lock, this_platform
from tests.workers.arena import tar_of
from workers.building.runtimes import LOCK

pytestmark = pytest.mark.integration


def test_a_lock_pins_wheels_and_archives_by_checksum_and_installs_only_those(index, tmp_path):
    index.wheel("helpers", "1.0", needs=["heavy"])
    index.wheel("helpers", "2.0", tag="cp311-cp311-manylinux_2_17_x86_64")
    archive = tar_of({"rts-0.6/lib/engine.jar": "jar", "rts-0.6/setup.py": "raise SystemExit"}, "gz")
    index.add("Tiny_RTS", "0.6", "tiny_rts-0.6.tar.gz", archive, python="<3")
    lock = tmp_path / "runtime.lock"
    asked = 'requirements = ["helpers", "Tiny_RTS==0.6"]\nplatforms = ["any"]\nunpack = { Tiny_RTS = { lib = "jars" } }'
    lock.write_text(f"[rts]\n{asked}\n")

    relock(lock)
    pin = read_lock(lock)["rts"]
    [runtime] = store.install([pin])

    assert "://" not in lock.read_text()
    assert (pin.summary, pin.is_portable) == ("helpers 1.0, tiny-rts 0.6", True)
    assert (pin.python_packages, store.pin_of(pin.id)) == ({"helpers": "1.0"}, pin)
    assert (runtime.folder / "site-packages/helpers.py").exists()
    assert store.read_file(pin, "jars/engine.jar") == b"jar"
    for path in ("setup.py", "../../runtime.lock", "jars"):
        with pytest.raises(MissingEngine, match="has no file"):
            store.read_file(pin, path)


def test_a_runtime_with_its_own_python_gets_each_platforms_wheels(index, tmp_path, monkeypatch):
    python = Package("python", "3.12.1", "0", "linux-64", "conda", 1, "0" * 64)
    monkeypatch.setattr(conda, "solve", lambda specs, platform: (python,))
    for python_tag in ("cp311-cp311", "cp312-cp312"):
        for system in ("manylinux2014_x86_64", "manylinux_2_28_aarch64", "manylinux_2_39_x86_64"):
            index.wheel("fast", "1.0", tag=f"{python_tag}-{system}")
    lock = tmp_path / "runtime.lock"
    lock.write_text(
        '[own]\nspecs = ["python 3.12.*"]\nrequirements = ["fast"]\nplatforms = ["linux-64", "linux-aarch64"]'
    )

    relock(lock)

    for platform, system in (("linux-64", "manylinux2014_x86_64"), ("linux-aarch64", "manylinux_2_28_aarch64")):
        monkeypatch.setattr("games.runtimes.pins.this_platform", lambda platform=platform: platform)
        assert [each.file for each in read_lock(lock)["own"].distributions] == [f"fast-1.0-cp312-cp312-{system}.whl"]


def test_a_source_archive_is_locked_only_to_be_unpacked(index, tmp_path):
    index.source_archive("made", "1.0")
    (lock := tmp_path / "runtime.lock").write_text(text := '[a]\nrequirements = ["made"]\nplatforms = ["any"]')

    with pytest.raises(InputError, match="needs an entry in `unpack`"):
        relock(lock)

    assert lock.read_text() == text


def test_relocking_one_runtime_leaves_the_others_as_they_are(tmp_path):
    (lock := tmp_path / "runtimes.lock").write_text(LOCK.read_text())

    relock(lock, ["another"])

    assert lock.read_text() == LOCK.read_text()


def test_a_runtime_of_conda_packages_alone_keeps_the_id_that_earlier_releases_gave_it():
    pin = Pin("go", "", (Package("go", "1", "0", this_platform(), "conda", 1, "a" * 64),), {"bin/a": "b"})

    assert pin.id == "go-1087840df8e12cd7"


@pytest.mark.parametrize("trouble", ["down", "replaced", "withdrawn"])
def test_only_the_pinned_file_will_do_and_a_failure_leaves_nothing(index, trouble):
    pin = index.runtime()
    index.is_down = trouble == "down"
    if trouble != "down":
        index.pages.clear()
    if trouble == "replaced":
        index.wheel("dice", "1.0", {"dice.py": "x"})

    with pytest.raises(HostFailure, match=r"Could not fetch dice .*(503|checksum|does not list).* run this again"):
        store.install([pin])

    assert os.listdir(store.runtimes_folder()) == [".lock"]


def test_conda_packages_that_somebody_else_downloads_make_the_same_runtime(channel):
    pin = channel.publish("tool", "1.0", {"tool": "true"})
    with pytest.raises(HostFailure, match="does not match its checksum"):
        store.install([pin], download=lambda _, target: target.write_bytes(b"other"))

    [runtime] = store.install([pin], download=downloads.download)

    assert (runtime.id, len(channel.requests)) == (pin.id, 1)
    assert (runtime.folder / "bin/tool").exists()


def test_the_index_is_ringsides_own_setting_or_else_pips(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    (settings := tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = http://a.invalid\nextra_index_url =\n  http://b.invalid\n  http://c.invalid\n"
        "[install]\nindex-url = http://d.invalid\n"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
    assert configured_index().addresses == ("http://d.invalid", "http://b.invalid", "http://c.invalid")

    monkeypatch.setenv("PIP_INDEX_URL", "http://e.invalid")
    assert configured_index().addresses[0] == "http://e.invalid"

    monkeypatch.setenv(INDEX_VARIABLE, "http://f.invalid")
    assert (configured_index().addresses, configured_index().find_links) == (("http://f.invalid",), ())


def test_a_folder_of_wheels_serves_a_machine_with_no_network(index, monkeypatch, tmp_path):
    pin = index.runtime()
    (tmp_path / pin.distributions[0].file).write_bytes(index.files.popitem()[1])
    monkeypatch.delenv(INDEX_VARIABLE)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    assert [runtime.id for runtime in store.install([pin])] == [pin.id]


def test_an_indexs_password_opens_its_files_and_is_in_no_message(index, monkeypatch):
    pin = index.runtime()
    index.password = "s3cret"
    monkeypatch.setenv(INDEX_VARIABLE, index.address.replace("://", "://site:s3cret@"))
    store.install([pin])
    index.is_down = True

    with pytest.raises(HostFailure) as failure:
        store.install([replace(pin, name="other")])

    assert "s3cret" not in str(failure.value)


def test_a_page_on_the_network_cannot_name_a_file_of_this_machine(index, tmp_path):
    index.wheel("a", "1.0")
    index.pages["a"][0]["url"] = (tmp_path / "private").as_uri()
    assert configured_index().files_of("a") == []

    index.pages["a"] = "nonsense"
    with pytest.raises(IndexFailure, match="cannot be read"):
        configured_index().files_of("a")
