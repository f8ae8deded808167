import pytest

from tests.workers.arena import IDLE_SHELL, plays, zip_of
from workers.building.builds import build_upload
from workers.contract import Limits

RANDOM_BUILD = {"run.sh": IDLE_SHELL, "build.sh": "head -c 16 /dev/urandom > made"}


def build(build_host, files, **limits):
    return build_upload(build_host, zip_of(files), "bot.zip", Limits(**limits))


def test_the_same_source_is_built_once_and_a_changed_one_again(build_host):
    first, again = (build(build_host, RANDOM_BUILD).program.artifact for _ in range(2))
    changed = build(build_host, {**RANDOM_BUILD, "data": "new"}).program.artifact

    assert first == again != changed


def test_a_build_whose_product_has_left_the_cache_is_made_again(build_host):
    first = build(build_host, RANDOM_BUILD).program.artifact
    (build_host.cache.root / "files" / first).unlink()

    assert build(build_host, RANDOM_BUILD).program.artifact != first


def test_bot_toml_can_replace_the_build_and_the_command(build_host):
    settings = 'build = "cp template made.sh"\nrun = "echo custom >&2; exec sh made.sh"'

    assert plays(build_host, {"bot.toml": settings, "template": IDLE_SHELL}) == "custom\n"


@pytest.mark.parametrize(
    ("script", "limits", "cause"),
    [
        ("sleep 120", {"build_seconds": 1}, "limit of 1 s"),
        ("python3 -c 'import time; x = b\"x\" * 2**28; time.sleep(120)'", {"build_memory_mb": 64}, "limit of 64 MB"),
        ("touch $(seq 50)", {"upload_files": 2}, "more than 8 files"),
    ],
)
def test_a_build_past_a_limit_is_refused_by_name(sandboxed, script, limits, cause):
    report = sandboxed(build_upload, zip_of({"run.sh": "", "build.sh": script}), "bot.zip", Limits(**limits))

    assert report.status == "refused"
    assert cause in report.error


def test_a_build_can_neither_include_nor_link_to_a_host_file(build_host, public_folder):
    (secret := public_folder / "secret.h").write_text("#error the secret")

    included = build(build_host, {"MyBot.c": f'#include "{secret}"'})
    linked = build(build_host, {"run.sh": "", "build.sh": f"ln -s {secret} stolen"})

    assert "No such file" in included.error
    assert not (build_host.cache.tree(linked.program.artifact, None) / "stolen").exists()
