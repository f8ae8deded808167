"""What needs no runtime: the list, uploads, limits, ranks and reading episodes."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.errors import InputError, MissingEngine
from games.interface import Submission
from games.kaggle import family
from games.kaggle.catalogue import entries
from games.kaggle.kit.results import ranks_of
from games.kaggle.uploads import launch_for
from games.matches.records import game_of_record, read_records, replay_of
from games.registry import find_game
from orchestrator.access import SYSTEM
from orchestrator.commands import competitions, importing
from orchestrator.models import Competition, Match
from orchestrator.reads.rules import rules
from ringside.competition_files.plan import read_plan
from workers.building.languages import load_languages
from workers.building.uploads import read_source
from workers.contract import Limits


def episode(rewards=(1, -1), statuses=("DONE", "DONE"), names=("Ada", "Bob"), name="connectx"):
    first = [{"status": "ACTIVE", "reward": 0} for _ in rewards]
    last = [{"status": status, "reward": reward} for status, reward in zip(statuses, rewards, strict=True)]
    return {"name": name, "steps": [first, last], "info": {"TeamNames": list(names)}}


def read(content):
    return list(read_records(find_game("kaggle/connectx"), content.encode() if isinstance(content, str) else content))


@pytest.mark.parametrize("member", family.members(), ids=lambda member: member.name)
def test_each_game_has_its_words_picture_starter_and_house_bots_with_no_runtime(member):
    game = find_game(f"kaggle/{member.name}")

    assert member.picture.stem == game.starters["python"][-1].name == member.name
    assert ElementTree.parse(member.picture).getroot().tag.endswith("svg")
    assert member.summary in game.rules
    assert "main.py" in game.house_bots["random"].all_files()
    assert game.checked_options(game.all_options({})) is not None
    with pytest.raises(MissingEngine, match="ringside games install kaggle"):
        game.page_viewer.page()


def test_seats_and_clocks_are_kaggles():
    game = find_game("kaggle/orbit_wars")

    assert (game.allowed_seats, game.turn_seconds, game.all_options({})["remainingOverageTime"]) == ([2, 4], 1, 60)
    assert find_game("kaggle/hungry_geese").usual_seats == 4
    with pytest.raises(InputError, match="2 or 4"):
        game.check_seats(3)
    with pytest.raises(InputError, match="episodeSteps"):
        game.checked_options({"episodeSteps": "1"})


@pytest.mark.parametrize(
    ("name", "reason"),
    [("lux_ai_s3", "needs jax"), ("cabt", "no source"), ("open_spiel_hearts", "Play openspiel/hearts")],
)
def test_a_game_that_is_left_out_says_why(name, reason):
    assert name not in entries()
    with pytest.raises(InputError, match=reason):
        find_game(f"kaggle/{name}")


def test_listing_the_games_imports_neither_the_referees_protocol_nor_an_installer():
    script = "import sys; from games.kaggle import family; family.members(); print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()

    assert "games.kaggle.catalogue" in loaded
    assert not {"games.folder.protocol", "games.runtimes.index", "kaggle_environments"} & set(loaded)


@pytest.mark.parametrize(
    ("paths", "entry", "chosen"),
    [
        (["main.py", "agent.py", "lib/main.py"], None, "main.py"),
        (["My Agent (3).py"], None, "My Agent (3).py"),
        (["bot.py", "lib/search.py"], None, "bot.py"),
        (["main.py", "src/v2.py"], "./src/v2.py", "src/v2.py"),
    ],
)
def test_the_agents_file_is_found(paths, entry, chosen):
    assert launch_for(Submission(dict.fromkeys(paths, b""), "upload", entry)).args == [f"./{chosen}"]


def test_a_notebooks_cell_plays_as_the_file_that_it_would_write():
    launch = launch_for(Submission({"main.py": b"%%writefile submission.py\ndef agent(): return 0\n"}, "main.py"))

    assert launch.files["main.py"] == b"# %%writefile submission.py\ndef agent(): return 0\n"
    assert "%%writefile" in launch.notes[0]


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]}).encode()


def test_a_notebook_plays_as_the_files_that_its_cells_write_and_no_other_cell_is_kept():
    cells = notebook(
        "!pip install kaggle-environments",
        "%%writefile submission.py\nan earlier try",
        "%%writefile /kaggle/working/lib/helper.py\nSIGN = 1\n",
        "\n%%writefile submission.py\nfrom lib.helper import SIGN",
        "%%writefile -a submission.py\ndef agent(): return SIGN",
        "%%writefile ../../notes.txt\nx",
    )

    launch = launch_for(Submission({"My notebook.ipynb": cells}, "My notebook.ipynb"))

    assert launch.args == ["./submission.py"]
    assert {path: content for path, content in launch.files.items() if not path.startswith("_ringside/")} == {
        "submission.py": b"from lib.helper import SIGN\ndef agent(): return SIGN\n",
        "lib/helper.py": b"SIGN = 1\n",
        "notes.txt": b"x\n",
    }
    assert "cells of My notebook.ipynb" in launch.notes[0]


def test_a_notebook_that_was_exported_as_a_script_plays_likewise():
    source = "def agent():\n    return len('é' + \"\\n\")\n"
    script = (
        f"get_ipython().system('ls')\nget_ipython().run_cell_magic('writefile', 'main.py', {source!r})\nenv.run()\n"
    )

    launch = launch_for(Submission({"export.py": script.encode()}, "export.py"))

    assert (launch.args, launch.files["main.py"].decode()) == (["./main.py"], source)


def test_a_notebook_cannot_write_into_the_folders_of_learning_data():
    cells = notebook("%%writefile write/x\nx", "%%writefile read\nx", "%%writefile main.py\ndef agent(): return 0")

    source = read_source(cells, "a.ipynb", Limits(), load_languages(), launch_for)

    assert [path for path in source.files if not path.startswith("_ringside/")] == ["main.py"]


def test_a_notebook_beside_an_agent_is_left_alone():
    files = {"main.py": b"def agent(): return 0", "old.ipynb": notebook("%%writefile main.py\nold")}

    assert launch_for(Submission(files, "upload")).files["main.py"] == files["main.py"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (notebook("def agent(): return 0"), "no cell that writes a file"),
        (notebook("%%writefile ..\nx"), "Give it a plain name"),
        pytest.param(notebook(*["%%writefile main.py\nx"] * 501), "more than 500", id="too many cells"),
        (b"<html>", "cannot be read as a notebook"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "cannot be read as a notebook"),
    ],
)
def test_a_notebook_with_no_agent_to_take_is_refused_with_the_reason(content, reason):
    with pytest.raises(InputError, match=reason):
        launch_for(Submission({"a.ipynb": content}, "a.ipynb"))


@pytest.mark.django_db
def test_the_rules_give_the_number_of_turns_that_episode_steps_leaves():
    competitions.create_competition(SYSTEM, "Usual", "kaggle/rps", limits={"max_turns": 30})
    competitions.create_competition(
        SYSTEM, "Short", "kaggle/rps", limits={"max_turns": 30}, options={"episodeSteps": 9}
    )

    assert [rules(SYSTEM, slug).limits.max_turns for slug in ("usual", "short")] == [30, 8]


@pytest.mark.parametrize("paths", [["a.py", "b.py"], ["a.ipynb", "b.ipynb"], ["agent.txt"]])
def test_an_upload_with_no_one_agent_is_refused_with_what_it_has(paths):
    with pytest.raises(InputError, match=f"main.py at its top. upload has {paths[0]}"):
        launch_for(Submission(dict.fromkeys(paths, b""), "upload"))


@pytest.mark.django_db
def test_a_competition_starts_with_kaggles_limits_unless_others_are_chosen(tmp_path):
    competitions.create_competition(SYSTEM, "Usual", "kaggle/rps")
    competitions.create_competition(SYSTEM, "Small", "kaggle/rps", limits={"memory_mb": 1024})
    file = tmp_path / "cup.toml"
    file.write_text(
        'name = "Cup"\ngame = "kaggle/rps"\nbots = ["house:rock", "house:paper"]\n'
        "[limits]\nupload_mb = 50\n[[stages]]\nrounds = 1\n"
    )

    usual, small = (Competition.objects.get(slug=slug).limits for slug in ("usual", "small"))
    from_file = read_plan(file).document.limits

    assert (usual["upload_mb"], usual["memory_mb"]) == (100, 6656)
    assert (small["upload_mb"], small.get("memory_mb")) == (100, None)
    assert (from_file.upload_mb, from_file.memory_mb) == (50, 6656)


@given(st.lists(st.tuples(st.none() | st.integers(-3, 3), st.booleans()), min_size=2, max_size=8))
def test_ranks_follow_rewards_and_faults_are_last(seats):
    ranks = ranks_of(*zip(*seats, strict=True))

    for (reward, is_faulted), rank in zip(seats, ranks, strict=True):
        for (other, other_is_faulted), other_rank in zip(seats, ranks, strict=True):
            if is_faulted:
                assert rank == other_rank if other_is_faulted else rank > other_rank
            elif not other_is_faulted and reward is not None:
                assert (rank < other_rank) == (other is None or reward > other)


def test_episodes_are_read_singly_in_lists_and_end_to_end_however_they_were_saved():
    won = episode()
    lost = episode((None, 0), ("TIMEOUT", "DONE"), ())

    assert len(read(json.dumps(won, indent=2).encode("utf-16"))) == 1
    assert len(read(json.dumps([won, lost]))) == 2
    first, second = read(f"\ufeff{json.dumps(won)}\r\n{json.dumps(lost)}\r\n")
    assert (first.names, [seat.rank for seat in first.seats], first.ending) == (["Ada", "Bob"], [1, 2], "{0} won.")
    assert second.names == ["Player 1", "Player 2"]
    assert [(seat.rank, seat.fault) for seat in second.seats] == [(2, "timeout"), (1, None)]
    assert json.loads(replay_of(find_game("kaggle/connectx"), first)[1]) == won


def test_an_episode_whose_rules_failed_is_read_back_as_a_draw():
    cut_short = episode((5, 1), ("ACTIVE", "INACTIVE"))
    cut_short["info"] |= {"faults": [None, None], "rulesError": "KeyError: 3"}

    [match] = read(json.dumps(cut_short))

    assert ([seat.rank for seat in match.seats], match.ending) == ([1, 1], "{0} and {1} drew.")


def test_a_solo_episode_is_scored_and_not_drawn():
    solo = episode((5000,), ("DONE",), ("Ada",), "halite")

    [match] = read_records(find_game("kaggle/halite"), json.dumps(solo).encode())

    assert match.ending == "{0} scored 5,000."


def test_a_reward_too_large_for_a_float_still_ranks():
    [match] = read(json.dumps(episode((1, 10**400))))

    assert [(seat.rank, seat.score) for seat in match.seats] == [(2, 1), (1, 1e12)]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "Line 1, column 1 is not JSON"),
        (json.dumps(episode())[:-9], "is not JSON"),
        ("[]", "not a Kaggle episode"),
        ("[" * 100_000, "nests too deeply"),
        (json.dumps(episode(name="rps")), "is of rps, not of connectx"),
        (json.dumps(episode(statuses=("ACTIVE", "INACTIVE"))), "Episode 1 was saved before it had ended"),
        (json.dumps(episode((1,), ("DONE",))), "has 1 seats"),
        ('{"name": "connectx", "steps": [[1, 2]]}', "lacks a status and a reward"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_finished_episode_is_refused_with_the_reason(content, reason):
    with pytest.raises(InputError, match=reason):
        read(content)


@pytest.mark.django_db
def test_an_import_tells_the_game_from_the_episode():
    content = json.dumps([episode(), episode(names=("Bob", "Cy")), episode(names=("Ada", "Ada"))]).encode()

    importing.import_results(SYSTEM, content, "league", filename="episodes.json")

    assert Competition.objects.get().game == "kaggle/connectx"
    assert Match.objects.count() == 2
    assert game_of_record("other.json", b'{"format": 1}') is None
