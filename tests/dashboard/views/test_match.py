import json
import re
import shlex
import subprocess
from html import unescape

import pytest

from orchestrator.competitions import embargo
from orchestrator.models import User
from tests.factories import change_settings, make_competition, make_user, play, play_all
from tests.support.stack import RINGSIDE

pytestmark = pytest.mark.django_db


def page_of(client, match):
    return client.get(f"/m/{match.public_id}/").content.decode()


def test_previous_and_next_walk_through_a_pairs_games_and_stop_at_the_embargo(client):
    stage = make_competition(rounds=4, hidden=True)
    play_all()
    for round_ in stage.round_set.all()[:3]:
        embargo.release(round_)
    games = list(stage.matches.filter(seats__bot__name="alice").filter(seats__bot__name="carol").order_by("pk"))

    def neighbours(match):
        return dict(re.findall(r'rel="(prev|next)" href="/m/(\w+)/"', page_of(client, match)))

    assert neighbours(games[0]) == {"next": games[1].public_id}
    assert neighbours(games[1]) == {"prev": games[0].public_id, "next": games[2].public_id}
    assert neighbours(games[2]) == {"prev": games[1].public_id}
    for rest in ("", "replay.json.gz", "map.txt"):
        assert client.get(f"/m/{games[3].public_id}/{rest}").status_code == 404


def test_a_log_is_shown_to_its_owner_and_the_organiser_alone(client):
    organiser = make_user(is_organiser=True)
    match = make_competition(("alice", "bob"), organiser=organiser).matches.first()
    play(match, seats=[{"log": f"<secret of {seat.bot.name}>"} for seat in match.seats.all()])

    def secrets():
        return set(re.findall("&lt;secret of (\\w+)", page_of(client, match)))

    assert secrets() == set()
    client.force_login(User.objects.get(username="bob"))
    assert secrets() == {"bob"}
    client.force_login(organiser)
    assert secrets() == {"alice", "bob"}


def test_the_command_on_the_page_plays_the_same_map_seed_and_limits(client, tmp_path):
    stage = make_competition(("alice", "bob"))
    change_settings(limits={"max_turns": 3})
    match = stage.matches.last()
    assert str(match.seed) not in page_of(client, match)
    play(match)

    command = shlex.split(unescape(re.search('id="local-command"[^>]*>([^<]*)', page_of(client, match))[1]))
    (tmp_path / "map2.txt").write_bytes(client.get(f"/m/{match.public_id}/map.txt").content)
    for name in ("alice", "bob"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "MyBot.py").write_text(
            "while True:\n    if input() == 'go':\n        print('go', flush=True)\n"
        )
    done = subprocess.run([*RINGSIDE, *command[1:], "--json"], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    played = json.loads(done.stdout)
    assert (played["map"], played["seed"], played["turns"]) == ("map2", match.seed, 3)
    assert [seat["bot"] for seat in played["seats"]] == [seat.bot.name for seat in match.seats.all()]
