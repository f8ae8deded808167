import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from games.bundles import files_in
from games.interface import HostFailure
from tests.workers.arena import tar_of
from workers import cache as cache_module
from workers.cache import Cache, cached_only
from workers.contract import digest_of


def age(path):
    os.utime(path, (1, 1))


def test_a_file_that_does_not_match_its_digest_is_refused(tmp_path):
    with pytest.raises(HostFailure, match="did not arrive whole"):
        Cache(tmp_path).read(digest_of(b"whole"), lambda _: b"who")


def test_an_artifact_from_another_worker_cannot_write_outside(tmp_path):
    cache = Cache(tmp_path / "cache")

    with pytest.raises(HostFailure, match="not a safe path"):
        cache.tree(cache.add(tar_of({"../../../out": "x"})), cached_only)
    assert not (tmp_path / "out").exists()


def test_what_a_power_cut_left_incomplete_is_fetched_again(tmp_path):
    cache, artifact = Cache(tmp_path), tar_of({"MyBot.py": "whole"})
    tree = cache.tree(digest := cache.add(artifact), cached_only)
    for damaged in (tree / "MyBot.py", tmp_path / "files" / digest):
        damaged.write_text("")
        age(damaged)
    age(tree)

    assert cache.file(digest, lambda _: artifact).read_bytes() == artifact
    assert (cache.tree(digest, cached_only) / "MyBot.py").read_text() == "whole"


def test_pruning_spares_what_is_in_use(tmp_path):
    cache = Cache(tmp_path)
    old, recent = cache.add(b"old"), cache.add(b"recent")
    age(tmp_path / "files" / old)

    cache.prune(most_bytes=0)

    assert os.listdir(tmp_path / "files") == [recent]


ARTIFACT = tar_of({"MyBot.py": "whole", "lib/rules.py": "rules"})
DIGEST = digest_of(ARTIFACT)


def recreate(folder):
    shutil.rmtree(folder)
    folder.mkdir()


def empty_every_file(root):
    for path in root.rglob("*"):
        if path.is_file():
            path.write_bytes(b"")


DAMAGE = {
    "truncated": lambda root, tree: (tree / "MyBot.py").write_text("wh"),
    "deleted": lambda root, tree: (tree / "lib/rules.py").unlink(),
    "added": lambda root, tree: (tree / "stray").touch(),
    "all emptied": lambda root, tree: empty_every_file(root),
    "folder deleted": lambda root, tree: shutil.rmtree(root),
    "folder recreated": lambda root, tree: recreate(root),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_whatever_is_damaged_is_fetched_again(tmp_path, damage):
    cache = Cache(tmp_path / "cache")
    cache.remember("note", b"kept")
    cache.add(b"learned")
    damage(cache.root, cache.tree(DIGEST, lambda _: ARTIFACT))

    assert files_in([cache.tree(DIGEST, lambda _: ARTIFACT)]) == {"MyBot.py": b"whole", "lib/rules.py": b"rules"}
    with cache.snapshot({"data": digest_of(b"learned")}, lambda _: b"learned") as folder:
        assert (folder / "data").read_bytes() == b"learned"
    assert cache.recall("note") in (b"kept", None)


def test_a_sound_tree_is_not_unpacked_again(tmp_path):
    tree = Cache(tmp_path).tree(DIGEST, lambda _: ARTIFACT)
    (tmp_path / "files" / DIGEST).unlink()

    assert Cache(tmp_path).tree(DIGEST, cached_only) == tree


@pytest.mark.parametrize("damaged", [False, True])
def test_many_users_after_a_reboot_never_take_a_tree_from_each_other(tmp_path, monkeypatch, damaged):
    tree = Cache(tmp_path).tree(DIGEST, lambda _: ARTIFACT)
    if damaged:
        # As a power cut leaves it: the right size and date, and nothing written.
        before = (tree / "MyBot.py").stat()
        (tree / "MyBot.py").write_bytes(bytes(before.st_size))
        os.utime(tree / "MyBot.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    monkeypatch.setattr(cache_module.time, "clock_gettime", lambda _: -1000.0)

    def use(_):
        bot = Cache(tmp_path).tree(DIGEST, cached_only) / "MyBot.py"
        return bot.stat().st_ino, bot.read_text()

    with ThreadPoolExecutor(16) as pool:
        found = set(pool.map(use, range(32)))

    assert found == {((tree / "MyBot.py").stat().st_ino, "whole")}
