"""Hosts of other kinds, as folders of plain files. The other tests use this host's real cgroups."""

import os

import pytest

from games.interface import HostFailure
from workers.sandbox.cgroups import Cgroup, Parents, find_parents


def host(top, memberships, mounts, files):
    lines = [f"1 1 0:1 / {top / name} rw - {kind} none {options}" for name, kind, options in mounts]
    for name, text in {"cgroup": memberships, "mountinfo": "\n".join(lines), **files}.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    return find_parents(top)


def test_on_v2_the_nearest_writable_cgroup_that_hands_down_controllers_is_used(tmp_path):
    files = {"v2/user/cgroup.procs": "", "v2/user/cgroup.subtree_control": "cpu memory pids"}
    files |= {"v2/user/shell/cgroup.procs": "7 8", "v2/user/shell/cgroup.subtree_control": ""}

    parents = host(tmp_path, "0::/user/shell", [("v2", "cgroup2", "rw")], files)

    assert parents == Parents(*[str(tmp_path / "v2/user")] * 3)


def test_a_delegated_service_steps_down_so_that_its_own_cgroup_can_hand_down_controllers(tmp_path):
    files = {"v2/unit/cgroup.procs": str(os.getpid()), "v2/unit/cgroup.controllers": "memory pids"}

    host(tmp_path, "0::/unit", [("v2", "cgroup2", "rw")], files)

    assert (tmp_path / "v2/unit/worker/cgroup.procs").read_text() == "0"
    assert (tmp_path / "v2/unit/cgroup.subtree_control").read_text() == "+memory +pids"


def test_on_v1_each_controller_has_a_tree_of_its_own(tmp_path):
    mounts = [("m", "cgroup", "rw,memory"), ("p", "cgroup", "rw,pids")]

    parents = host(tmp_path, "2:memory:/a\n1:pids:/", mounts, {"m/a/cgroup.procs": "", "p/cgroup.procs": ""})

    assert parents == Parents(None, str(tmp_path / "m/a"), str(tmp_path / "p"))


@pytest.mark.parametrize("own_limit_reached", [True, False])
def test_a_kill_for_memory_is_the_bots_only_if_it_reached_its_own_limit(tmp_path, monkeypatch, own_limit_reached):
    def as_the_kernel_does(folder, mkdir=os.mkdir):
        mkdir(folder)
        for name in ("cgroup.procs", "cgroup.freeze", "cpu.stat", "pids.max", "memory.max", "memory.events"):
            (tmp_path / folder / name).write_text(f"max 7\noom {int(own_limit_reached)}\noom_kill 1\n")

    monkeypatch.setattr(os, "mkdir", as_the_kernel_does)
    group = Cgroup(Parents(*[str(tmp_path)] * 3), 2**20, 8)

    if own_limit_reached:
        assert group.killed_for_memory()
    else:
        with pytest.raises(HostFailure, match="host ran out of memory"):
            group.killed_for_memory()
    group.remove()
