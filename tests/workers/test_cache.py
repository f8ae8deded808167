import os

import pytest

from games.interface import HostFailure
from tests.workers.arena import tar_of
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
