import pytest

from tests.workers.arena import IDLE_SHELL, plays, zip_of
from workers.building.builds import build_upload
from workers.contract import Limits

RANDOM_BUILD = {"run.sh": IDLE_SHELL, "build.sh": "head -c 16 /dev/urandom > made"}


def build(workshop, files, **limits):
    return build_upload(workshop, zip_of(files), "bot.zip", Limits(**limits))


def test_the_same_source_is_built_once_and_a_changed_one_again(workshop):
    first, again = (build(workshop, RANDOM_BUILD).program.artifact for _ in range(2))
    changed = build(workshop, {**RANDOM_BUILD, "data": "new"}).program.artifact

    assert first == again != changed


def test_a_build_whose_product_has_left_the_cache_is_made_again(workshop):
    first = build(workshop, RANDOM_BUILD).program.artifact
    (workshop.cache.root / "files" / first).unlink()

    assert build(workshop, RANDOM_BUILD).program.artifact != first


def test_bot_toml_can_replace_the_build_and_the_command(workshop):
    settings = 'build = "cp template made.sh"\nrun = "echo custom >&2; exec sh made.sh"'

    assert plays(workshop, {"bot.toml": settings, "template": IDLE_SHELL}) == "custom\n"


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


def test_a_build_can_neither_include_nor_link_to_a_host_file(workshop, public_folder):
    (secret := public_folder / "secret.h").write_text("#error the secret")

    included = build(workshop, {"MyBot.c": f'#include "{secret}"'})
    linked = build(workshop, {"run.sh": "", "build.sh": f"ln -s {secret} stolen"})

    assert "No such file" in included.error
    assert not (workshop.cache.tree(linked.program.artifact, None) / "stolen").exists()
