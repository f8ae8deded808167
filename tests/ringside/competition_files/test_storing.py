from datetime import timedelta

import pytest
from django.utils import timezone

from games.interface import InputError
from orchestrator.access import SYSTEM
from orchestrator.commands.from_file import start_next
from orchestrator.infra import storage
from orchestrator.models import Bot, Competition, Match, Stage
from orchestrator.reads.from_file import trouble
from ringside.competition_files.plan import read_plan
from ringside.competition_files.results import results_of
from ringside.competition_files.storing import store
from tests.factories import make_ready, play_all, tick

pytestmark = pytest.mark.django_db
CUP = """\
name = "Cup"
game = "planet-wars"
seed = 1
bots = ["alice.py", "bob.py", "carol.py", { path = "alice.py", name = "dave", eligible = false }]
"""


@pytest.fixture
def load(tmp_path):
    for name in ("alice", "bob", "carol"):
        (tmp_path / f"{name}.py").write_text(f"# {name}")

    def load(text):
        (tmp_path / "cup.toml").write_text(text)
        return store(read_plan(tmp_path / "cup.toml"))

    return load


def test_every_format_plays_in_turn_and_the_tables_are_the_last_stages(load):
    stages = """
        stages = [
            { format = "ladder", rounds = 2 },
            { format = "round-robin", rounds = 1, learning = true, follows_on = true },
            { format = "double-elimination", eligible_only = true, hidden = true },
            { format = "single-elimination", name = "Final", take = 2, best_of = 3 },
        ]
    """
    load(CUP + stages)
    make_ready()

    played = sum(start_next(SYSTEM, "cup") or play_all() for _ in range(4))

    results = results_of("cup")
    assert (results["state"], results["stage"], results["matches"]) == ("finished", "Final", played)
    assert [(row["rank"], row["bot"], row["wins"]) for row in results["standings"]] == [(1, "alice", 2), (2, "bob", 0)]
    assert [len(results_of("cup", number)["standings"]) for number in (1, 2, 3)] == [4, 4, 3]


def test_a_stage_waits_for_its_time(load):
    tomorrow = timezone.now() + timedelta(days=1)
    load(f"{CUP}[[stages]]\ndeadline = {tomorrow.isoformat()}")
    make_ready()

    assert start_next(SYSTEM, "cup") == tomorrow
    assert Stage.objects.get().state == "pending"


def test_the_other_settings_are_stored(load, tmp_path):
    (tmp_path / "book/openings").mkdir(parents=True)
    (tmp_path / "book/openings/rush.txt").write_text("hold")
    settings = "registration = 'code'\nbots_per_owner = 2\nkeep_logs_days = 7\ngenerated_maps = 2\n[[stages]]"
    text = CUP.replace('"bob.py"', '{ path = "bob.py", starting_data = "book" }') + settings

    assert [load(text), load(text)] == [True, False]

    cup = Competition.objects.get()
    assert (cup.registration, cup.bots_per_owner, cup.keep_logs_days, cup.keep_replays_days) == ("code", 2, 7, None)
    digest, _ = Bot.objects.get(name="bob").starting_data["openings/rush.txt"]
    assert storage.load_blob(digest) == b"hold"
    maps = list(cup.maps.values_list("text"))
    load(text.replace('"Cup"', '"Same seed"'))
    assert len(set(maps)) == 2
    assert list(Competition.objects.get(slug="same-seed").maps.values_list("text")) == maps


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ("format = 'ladder'", "ladder in stage 1 would never end"),
        ("deadline = 2010-11-27T23:59:00Z", "`deadline` in stage 1 has passed"),
        ("deadline = 2090-11-27T23:59:00", "`deadline` in stage 1 needs .* an offset from UTC"),
        ("take = 2", "no stage before it"),
        ("seats = 3", "played by 2 bots, not 3"),
        ("best_of = 3", "stage 1: `best_of` is for"),
    ],
)
def test_a_stage_that_cannot_be_played_is_refused_and_nothing_is_kept(load, stage, message):
    with pytest.raises(InputError, match=message):
        load(f"{CUP}[[stages]]\n{stage}")

    assert not Competition.objects.exists()
    assert not Bot.objects.exists()


def test_a_run_is_told_when_no_worker_has_what_its_matches_need(load):
    load(f"{CUP}[[stages]]")
    make_ready()
    start_next(SYSTEM, "cup")
    tick()
    assert trouble(SYSTEM, "cup").waiting_for == []

    Match.objects.update(needs="language:cobol,language:python")

    assert trouble(SYSTEM, "cup").waiting_for == ["No worker has cobol."]


def test_a_gauntlet_takes_references_and_secret_maps_from_files(load, tmp_path):
    (tmp_path / "model.py").write_text("# model")
    (tmp_path / "exam.txt").write_text("P 0 0 1 100 5\nP 7 9 2 100 5\n")
    stages = """
        [[stages]]
        format = "Gauntlet"
        against = ["house:rush", "model.py", "dave"]
        secret_maps = "exam.txt"
        generated_secret_maps = 1
    """
    load(CUP + stages)
    make_ready()
    start_next(SYSTEM, "cup")
    play_all()

    rows = results_of("cup")["standings"]
    assert [(row["bot"], row["games"]) for row in rows] == [("alice", 12), ("bob", 12), ("carol", 12)]
    assert rows[0]["against"] == {"rush": 1, "model": 1, "dave": 1}
    assert set(Match.objects.values_list("map__name", flat=True)) == {"secret-1", "secret-2"}
    assert load(CUP + stages) is False
    (tmp_path / "exam.txt").write_text("P 0 0 1 100 5\nP 8 9 2 100 5\n")
    with pytest.raises(InputError, match="maps have changed"):
        load(CUP + stages)
