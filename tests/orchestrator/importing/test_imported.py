import gzip
import itertools
import json
import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from games.interface import InputError
from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands.importing import import_results
from orchestrator.errors import Forbidden
from orchestrator.importing import imported
from orchestrator.matches import tallies
from orchestrator.models import Bot, Competition, Match, Stage
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.match_details import match_detail
from orchestrator.reads.standings import standings
from tests.factories import make_competition, make_user, tick
from tests.orchestrator.matches.test_tallies import stored
from tests.seasons import game, store

pytestmark = pytest.mark.django_db

HEADER = "round,map,winner,loser,timeout\n"
ROWS = ["1,m,hawk,owl,\n", "1,m,hawk,wren,wren\n", "1,m,owl,wren,\n", "2,n,owl,hawk,\n", "2,n,crow,hawk,\n"]


def load(rows, slug="league", actor=SYSTEM, **options):
    return import_results(actor, (HEADER + "".join(rows)).encode(), slug, **options)


def table(slug="league"):
    rows = standings(scope_of(VISITOR, slug)).rows
    return {row.player.name: (row.totals.wins, row.totals.losses, row.totals.timeouts) for row in rows}


def test_imported_games_have_standings_and_pages_and_are_never_played():
    load(ROWS)

    assert table() == {"hawk": (2, 2, 0), "owl": (2, 1, 0), "wren": (0, 2, 1), "crow": (1, 0, 0)}
    second = match_detail(VISITOR, Match.objects.order_by("pk")[1].public_id)
    assert (second.ending, second.has_replay) == ("hawk won. wren ran out of time.", False)
    assert tick() == []


def test_a_longer_copy_adds_only_the_new_games_in_whatever_order_it_lists_them():
    load(ROWS[:2])
    first_ids = set(Match.objects.values_list("public_id", flat=True))

    done = load(ROWS[::-1])
    load(ROWS, slug="at-once")

    assert (done.added, done.known) == (3, 2)
    assert first_ids < set(Match.objects.values_list("public_id", flat=True))
    assert table() == table("at-once")
    assert load(ROWS[:3]).added == 0
    positions = Match.objects.filter(competition__slug="league").values_list("feed_position", flat=True)
    assert sorted(positions) == [1, 2, 3, 4, 5]


def test_a_corrupt_line_leaves_nothing_behind():
    with pytest.raises(InputError, match="Line 7"):
        load([*ROWS, "three,m,owl,wren,\n"])

    assert (Competition.objects.count(), Bot.objects.count()) == (0, 0)


def test_another_tournaments_file_is_refused():
    load(ROWS[:2])

    with pytest.raises(InputError, match="lacks 2 of its games, such as hawk against owl on m in round 1"):
        load(ROWS[2:])

    assert Match.objects.count() == 2


def test_a_changed_result_is_refused_unless_it_is_to_be_amended():
    load(ROWS[:3])
    corrected = ["1,m,owl,hawk,hawk\n", *ROWS[1:]]

    with pytest.raises(InputError, match="Line 2: The result of hawk against owl"):
        load(corrected)
    assert Match.objects.count() == 3

    assert load(corrected, amend=True).summary == "Added 2 games (1 amended, 2 already here)."
    assert (table()["hawk"], table()["owl"]) == ((1, 3, 1), (3, 0, 0))


@pytest.mark.parametrize("seed", range(3))
def test_tallies_after_imports_in_pieces_equal_a_rebuild(seed):
    rng = random.Random(seed)
    rows = [
        f"{rng.randint(1, 30)},{rng.choice('mn')},{','.join(rng.sample(pair, 2))},\n"
        for pair in rng.choices(list(itertools.combinations("abcd", 2)), k=60)
    ]
    for end in [*sorted(rng.sample(range(1, 60), 3)), 60]:
        load(rows[:end])
    stage = Stage.objects.get()
    incremental = stored(stage)

    tallies.rebuild(stage)

    assert stored(stage) == incremental
    assert stage.matches.count() == 60


def test_only_its_organisers_add_to_a_competition_and_never_to_one_played_here():
    load(ROWS[:1], actor=viewer_of(make_user(is_organiser=True)))
    make_competition(start=False)

    with pytest.raises(Forbidden):
        load(ROWS, actor=viewer_of(make_user()))
    with pytest.raises(InputError, match="already a competition at league"):
        load(ROWS, actor=viewer_of(make_user(is_organiser=True)))
    with pytest.raises(InputError, match="is played here"):
        load(ROWS, slug="cup")


def test_an_organiser_imports_by_form_and_follows_with_a_longer_copy(client):
    def file(rows):
        return SimpleUploadedFile("games.csv.gz", gzip.compress((HEADER + "".join(rows)).encode()))

    client.force_login(make_user(is_organiser=True))
    fields = {"name": "League", "is_public": "on"}

    refused = client.post("/competitions/import/", {**fields, "file": file(["1,m,<b>,<b>,\n"])})
    client.post("/competitions/import/", {**fields, "file": file(ROWS[:2])})
    page = client.post("/c/league/manage/import/", {"file": file(ROWS)}, follow=True)

    assert "Line 2: &lt;b&gt; is in this game twice" in refused.text
    assert "Added 3 games (2 already here)" in page.text
    assert "crow" in page.text


def test_the_command_imports_and_names_a_bad_file(launch, tmp_path):
    file = tmp_path / "games.csv"
    file.write_text(HEADER + "".join(ROWS))
    running = launch("import", file, "--slug", "league")
    running.says("Added 5 games")
    file.write_text(HEADER + "".join(ROWS) + "3,m\n")

    refused = running.command("import", file, "--slug", "league")

    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert refused.stderr.startswith("games.csv: Line 7")
    assert json.loads(running.command("results", "league", "--json").stdout)["matches"] == 5


def test_games_can_be_added_straight_to_a_round_that_has_some():
    store([game("ann", "ben")])
    imported.add(Stage.objects.get(), [game("ann", "cat"), game("ben", "ann", round=2)])

    assert list(Stage.objects.get().round_set.values_list("number", "matches", "done")) == [(1, 2, 2), (2, 1, 1)]
    games = {row.player.name: row.totals.games for row in standings(scope_of(VISITOR, "cup")).rows}
    assert games == {"ann": 3, "ben": 2, "cat": 1}
