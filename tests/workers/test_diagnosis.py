import json

import pytest

from ringside.cli import main
from workers.diagnosis import why_no_sandbox

DENIED = "The sandbox did not start: bwrap: setting up uid map: Permission denied"


@pytest.mark.parametrize(
    ("files", "error", "fix"),
    [
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}, DENIED, '"/opt/bwrap" flags=(unconfined)'),
        ({"proc/sys/kernel/unprivileged_userns_clone": "0\n"}, DENIED, "unprivileged_userns_clone = 1"),
        ({"proc/sys/user/max_user_namespaces": "0\n"}, DENIED, "max_user_namespaces = 15000"),
        ({".dockerenv": ""}, DENIED, "seccomp=unconfined"),
        ({".dockerenv": "", "proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1"}, DENIED, "On the host"),
        ({}, "bwrap: Can't mount proc on /newroot/proc: Operation not permitted", "unmask=ALL"),
        ({}, "bwrap: Unknown option --size", "RINGSIDE_BWRAP"),
        ({}, "The sandbox needs Linux.", "--no-sandbox"),
    ],
)
def test_each_reason_for_having_no_sandbox_gets_its_own_fix(tmp_path, files, error, fix):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    assert fix in why_no_sandbox(error, "/opt/bwrap", tmp_path).fix


def doctor(capsys):
    with pytest.raises(SystemExit) as ended:
        main(["doctor", "--json"])
    return ended.value.code, {each["subject"]: each for each in json.loads(capsys.readouterr().out)["findings"]}


def test_the_doctor_passes_a_host_that_can_play(capsys, build_host):
    status, findings = doctor(capsys)

    assert status == 0, findings
    assert findings["Sandbox"]["detail"] == build_host.host.isolation
    assert findings["Python"]["detail"].startswith("Python 3")


@pytest.mark.integration
def test_the_doctor_fails_a_host_without_bubblewrap(capsys, monkeypatch):
    monkeypatch.setenv("RINGSIDE_BWRAP", "no-such-bwrap")

    status, findings = doctor(capsys)

    assert (status, findings["Sandbox"]["fix"]) == (1, "sudo apt install bubblewrap")


@pytest.mark.integration
@pytest.mark.parametrize("content", ["not = [toml", None])
def test_the_doctor_names_a_bad_setting_and_goes_on(capsys, monkeypatch, tmp_path, content):
    if content:
        (tmp_path / "languages.toml").write_text(content)
    monkeypatch.setenv("RINGSIDE_LANGUAGES", str(tmp_path / "languages.toml"))

    status, findings = doctor(capsys)

    assert (status, findings["Settings"]["verdict"]) == (1, "problem")
    assert "languages.toml" in findings["Settings"]["detail"]
    assert "Redis" in findings


@pytest.mark.integration
@pytest.mark.parametrize(("says", "verdict"), [("v=6.0.16", "note"), ("nothing", "note"), ("v=10.0.1", "ok")])
def test_the_doctor_checks_the_version_of_redis(capsys, monkeypatch, tmp_path, says, verdict):
    (tmp_path / "redis-server").write_text(f"#!/bin/sh\necho Redis server {says} sha=00000000:0\n")
    (tmp_path / "redis-server").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("RINGSIDE_BWRAP", "no-such-bwrap")

    assert doctor(capsys)[1]["Redis"]["verdict"] == verdict
