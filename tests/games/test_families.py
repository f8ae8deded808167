"""A family that is installed as a plug-in: listed lazily, and nameable everywhere."""

import base64
import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from games import registry
from games.interface import InputError, Member
from games.matches.replays import read_replay
from orchestrator.catalogue import match_needs
from ringside.cli.playing import _games
from tests.factories import make_user
from tests.support import toy_family
from tests.support.stack import environment_for, ringside
from tests.support.toys import play_toys, toy_cup

pytestmark = pytest.mark.usefixtures("toys")


def bidders(folder, **bids):
    for name, bid in bids.items():
        (folder / f"{name}.sh").write_text(f"read -r _\necho {bid}\n")
    return [f"{name}.sh" for name in bids]


def test_lists_and_a_workers_hello_build_only_a_few_members(toys, cli):
    announced = [game.slug for game in registry.games_to_announce()]
    assert toys == ["high_bid"]
    assert [slug for slug in announced if "toys" in slug] == ["toys"]

    listed = cli("games", "--json").document
    assert [game["slug"] for game in listed["games"] if "toys" in game["slug"]] == [
        "toys/high_bid",
        "toys/side_by_side",
    ]
    assert [len(family["games"]) for family in listed["families"] if family["slug"] == "toys"] == [90]
    assert "toys/side_by_side: Side By Side, for 4 bots, in teams" in cli("games").out
    assert _games("toys/cr") == ["toys/crowd"]
    assert toys == ["high_bid", "side_by_side"]


def test_a_family_is_not_imported_for_another_game():
    code = "import sys; from games.registry import find_game as find; find(sys.argv[1]); print(*sys.modules)"

    def imports_it(game):
        return "toy_family" in subprocess.check_output([sys.executable, "-c", code, game], text=True)

    assert [imports_it("planet-wars"), imports_it("toys/alone")] == [False, True]


def test_a_member_is_found_even_beside_a_folder_of_its_name(tmp_path):
    (tmp_path / "toys" / "crowd").mkdir(parents=True)

    assert registry.find_game("toys/crowd", tmp_path).slug == registry.find_game(" Toys/Crowd").slug == "toys/crowd"
    with pytest.raises(InputError, match=r"no game called 'toys/crowed'\. Name one such as toys/crowd"):
        registry.find_game("toys/crowed")
    with pytest.raises(InputError, match=r"toys is a family of games\. Name one such as toys/high_bid"):
        registry.find_game("toys")


@pytest.mark.parametrize("members", [lambda: 1 / 0, lambda: [Member("Two Words", "")]])
def test_a_broken_family_harms_no_other_game(monkeypatch, members):
    monkeypatch.setattr(toy_family, "FAMILY", replace(toy_family.FAMILY, members=members))

    assert {"planet-wars", "lots"} <= {game.slug for game in registry.installed_games()}
    with pytest.raises(InputError, match="The family toys"):
        registry.find_game("toys/crowd")


@pytest.mark.django_db
def test_a_member_that_is_not_featured_has_its_pages_downloads_and_api(client, toys):
    assert 'href="/games/toys/copy_7/"' in client.get("/games/").text
    assert "copy_7" not in toys
    toy_cup("copy_7", bots=2, rounds=1)
    play_toys()
    client.force_login(make_user(is_superuser=True))

    assert match_needs("toys/copy_7", []) == "game:toys"
    assert client.get("/api/v1/games/toys/crowd").json()["seat_counts"] == [1, 2, 4]
    for address in ("/games/toys/copy_7/starters/python.zip", "/api/v1/games/toys/copy_7/starters/python"):
        assert zipfile.ZipFile(io.BytesIO(client.get(address).content)).namelist() == ["toys-copy_7-python/MyBot.py"]
    pages = ["/", "/games/toys/copy_7/", "/bots/new/?game=toys/copy_7", "/competitions/new/?game=toys/copy_7"]
    for address in (*pages, "/c/cup/", "/c/cup/rules/", "/c/cup/enter/"):
        assert "Copy 7" in client.get(address).text, address
    assert "table" in client.get("/c/cup/manage/maps/").text
    for address in ("/games/toys/", "/games/toys/nothing/", "/games/lots/copy_7/", "/api/v1/games/toys/nothing"):
        assert client.get(address).status_code == 404


def test_watch_chooses_the_game_by_suffix_and_one_match_of_many(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    (tmp_path / "all.lots").write_text("ann=1 ben=2\ncy=3 di=4\n")
    (tmp_path / "all.txt").write_text("ed=1 flo=2\n")

    assert "It holds 2 matches" in cli("watch", "all.lots").err
    assert "cy-v-di.html" in cli("watch", "all.lots", "--match", 2).out
    assert "there is no match 3" in cli("watch", "all.lots", "--match", 3).err
    assert "not a Ringside replay" in cli("watch", "all.txt").err
    assert "ed-v-flo.html" in cli("watch", "all.txt", "--game", "toys/high_bid").out


@pytest.mark.integration
def test_a_member_plays_locally_in_teams_and_alone_and_keeps_its_record(cli, tmp_path):
    bots = bidders(tmp_path, a=1, b=9, c=3, d=3)

    played = cli("play", "toys/side_by_side", *bots, "--record", "game.bids", "--replay", "game.gz", "--json")

    assert [(seat["side"], seat["rank"]) for seat in played.document["seats"]] == [(0, 1), (0, 1), (1, 3), (1, 3)]
    assert (tmp_path / "game.bids").read_text() == "a=1 b=9 c=3 d=3\n"
    assert [seat["side"] for seat in read_replay((tmp_path / "game.gz").read_bytes())["seats"]] == [0, 0, 1, 1]
    assert cli("play", "toys/alone", "b.sh", "--json").document["seats"][0]["score"] == 9
    assert "1, 2 or 4 bots, not 3" in cli("play", "toys/crowd", *bots[:3]).err
    assert "keeps no record" in cli("play", "toys/alone", "b.sh", "--record", "game.bids").err
    assert "played alone" in cli("compare", "toys/alone", "a.sh", "b.sh").err
    assert "ringside play toys/crowd mine mine" in cli("new", "toys/crowd", "mine").out


@pytest.mark.integration
@pytest.mark.parametrize("game", ["side_by_side", "across"])
def test_compare_finds_out_the_sides_and_gives_the_candidate_a_whole_one(cli, tmp_path, game):
    done = cli("compare", f"toys/{game}", *bidders(tmp_path, new=2, old=1), "--max-games", 4, "--slots", 1, "--json")

    assert (done.document["wins"], done.document["games"]) == (4, 4)


@pytest.mark.heavy
def test_a_real_worker_plays_a_members_competition_and_a_backup_keeps_its_records(tmp_path):
    bots = bidders(tmp_path, a=9, b=3, c=2, d=1)
    document = f'name = "Cup"\ngame = "toys/side_by_side"\nbots = {json.dumps(bots)}\n[[stages]]\nrounds = 3\n'
    (tmp_path / "cup.toml").write_text(document)

    def run(data, *arguments):
        done = ringside(environment_for(tmp_path / data), *arguments, cwd=tmp_path, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    standings = json.loads(run("data", "run", "cup.toml", "--json"))["standings"]
    run("data", "backup", "cup.tar")
    run("restored", "restore", "cup.tar")
    run("restored", "export", "cup", "site")

    assert {row["bot"]: row["wins"] for row in standings} == {"a": 3, "b": 1, "c": 1, "d": 1}
    assert (tmp_path / "site" / "records.bids").read_text().count("a=9") == 3


@pytest.mark.integration
def test_the_page_of_a_lost_game_holds_the_record_that_its_viewer_wants(cli, tmp_path):
    cli("compare", "toys/high_bid", *bidders(tmp_path, new=1, old=2), "--max-games", 2, "--slots", 1)

    assert base64.b64encode(b"new=1 old=2\n") in next((tmp_path / "pages").glob("new-old-1-*")).read_bytes()
