"""Hosts of other kinds, as folders of plain files. The other tests use this host's real cgroups."""

import os
from contextlib import closing
from dataclasses import replace

import pytest

from games.interface import HostFailure
from workers.sandbox import delegation
from workers.sandbox.batch import run_to_end
from workers.sandbox.cgroups import Cgroup, Parents
from workers.sandbox.host import find_host
from workers.sandbox.spec import Spec


def host(top, memberships, mounts, files):
    lines = [f"1 1 0:1 / {top / name} rw - {kind} none {options}" for name, kind, options in mounts]
    for name, text in {"cgroup": memberships, "mountinfo": "\n".join(lines), **files}.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    return delegation.find_parents(top)


def test_on_v2_no_cgroup_is_made_outside_our_own(tmp_path):
    files = {"v2/user/cgroup.procs": "", "v2/user/cgroup.subtree_control": "cpu memory pids"}
    files |= {"v2/user/shell/cgroup.procs": "7 8", "v2/user/shell/cgroup.subtree_control": ""}

    parents = host(tmp_path, "0::/user/shell", [("v2", "cgroup2", "rw")], files)

    assert parents == Parents(unified=str(tmp_path / "v2/user/shell"))


def test_a_process_that_is_alone_steps_down_so_that_its_cgroup_can_hand_down_controllers(tmp_path):
    files = {"v2/own/cgroup.procs": str(os.getpid()), "v2/own/cgroup.controllers": "memory pids"}
    files["v2/own/cgroup.subtree_control"] = ""
    expected = Parents(*[str(tmp_path / "v2/own")] * 3)

    assert host(tmp_path, "0::/own", [("v2", "cgroup2", "rw")], files) == expected

    assert (tmp_path / "v2/own/ringside/cgroup.procs").read_text() == str(os.getpid())
    assert (tmp_path / "v2/own/cgroup.subtree_control").read_text() == "+memory +pids"
    as_the_kernel_shows_it = {"v2/own/cgroup.subtree_control": "memory pids"}
    assert host(tmp_path, "0::/own/ringside", [("v2", "cgroup2", "rw")], as_the_kernel_shows_it) == expected


def test_a_unit_that_systemd_has_not_delegated_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(delegation, "SYSTEMD_IS_RUNNING", tmp_path)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    files = {"v2/a.service/cgroup.procs": str(os.getpid()), "v2/a.service/cgroup.controllers": "memory pids"}
    files["v2/a.service/cgroup.subtree_control"] = ""

    assert host(tmp_path, "0::/a.service", [("v2", "cgroup2", "rw")], files) == Parents()
    assert not (tmp_path / "v2/a.service/ringside").exists()


@pytest.mark.integration
def test_a_host_whose_cgroups_have_been_taken_away_is_probed_again(tmp_path):
    changed = find_host()
    strongest = changed.isolation
    changed.means = replace(changed.means, parents=Parents(pids=str(tmp_path / "gone")))

    with closing(changed.start(Spec(["true"]))) as box:
        assert run_to_end(box, 60, print).status == 0

    assert changed.isolation == strongest


@pytest.mark.integration
def test_a_host_that_was_weakened_for_a_moment_gets_its_cgroups_back(tmp_path, monkeypatch):
    changed = find_host()
    strongest = changed.means
    changed.means = replace(strongest, parents=Parents(pids=str(tmp_path / "gone")))
    with monkeypatch.context() as moment:
        moment.setenv("RINGSIDE_CGROUPS", "off")
        moment.setattr("workers.sandbox.host.SECOND_LOOK_SECONDS", 0)
        changed.start(Spec(["true"])).close()
    assert changed.means.parents == Parents()

    changed.start(Spec(["true"])).close()

    assert changed.means == strongest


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
