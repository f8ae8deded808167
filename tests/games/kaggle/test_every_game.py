"""What must hold for each listed environment."""

import json

import pytest

from games.bundles import files_in
from games.kaggle.catalogue import FACTS, HERE, NEEDS_MORE, entries, runtime
from games.kaggle.specifications import facts_in
from games.registry import find_game
from games.runtimes import store

pytestmark = pytest.mark.heavy

TELLS_WHAT_IT_SEES = """
import hashlib, json

def telling(observation, configuration, agent=agent):
    print("saw", hashlib.sha256(json.dumps(observation, sort_keys=True).encode()).hexdigest()[:12])
    return agent(*[observation, configuration][: agent.__code__.co_argcount])
"""


def starter_of(name):
    return files_in(find_game(f"kaggle/{name}").starters["python"])["main.py"].decode()


def test_the_listed_facts_are_the_runtimes_and_every_other_environment_says_what_it_needs(build_host):
    found = facts_in(store.require(runtime()).folder)

    assert found.keys() == entries().keys() | NEEDS_MORE.keys()
    assert json.loads((HERE / FACTS).read_bytes()) == {name: found[name] for name in entries()}


def test_kaggles_own_runner_gives_the_same_states_rewards_and_observations_from_the_recorded_actions(play, in_runtime):
    played = {}
    for name, entry in entries().items():
        game = find_game(f"kaggle/{name}")
        house = game.house_bots["random"].all_files()["main.py"].decode()
        bots = [source + TELLS_WHAT_IT_SEES for source in (starter_of(name), house) * 2][: min(max(entry.seats), 4)]
        # Orbit Wars' comets, which come from the hidden seed, appear at step 50.
        played[name] = play(name, *bots, episodeSteps=60 if name == "orbit_wars" else 30, actTimeout=30)

    replayed = in_runtime("kaggles_runner.py", [episode for _, episode in played.values()])

    for name, (report, episode) in played.items():
        theirs = replayed[name]
        assert [seat.fault for seat in report.seats] == [None] * len(report.seats), name
        assert len(episode["steps"]) > 2, name
        for key in theirs["episode"].keys() - {"id", "info"}:
            assert episode[key] == theirs["episode"][key], (name, key)
        seen = [[line.split()[-1] for line in seat.log.splitlines() if "saw " in line] for seat in report.seats]
        assert seen == theirs["seen"], name
        assert [seat.score for seat in report.seats] == episode["rewards"], name
        assert theirs["loads"], name
        assert theirs["agents"] == entries()[name].agents, name


@pytest.mark.parametrize("name", entries())
def test_spoiled_actions_are_only_ever_their_own_seats_fault(name, in_runtime):
    entry = entries()[name]
    seats = min(max(entry.seats), 4)
    episodes = {"lux_ai_2021": 3, "kargo": 6, "halite": 6, "kore_fleets": 6}.get(name, 12)
    given = {"name": name, "seats": seats, "sides": entry.sides, "starter": starter_of(name)}

    results = in_runtime("fuzz.py", given | {"steps": 16, "episodes": episodes})

    assert len(results) == episodes
    for result in results:
        faulted = [number for number, seat in enumerate(result["seats"]) if "fault" in seat]
        assert faulted in ([], [result["spoiler"]]), result
        assert not result["cut_short"], result
        for number in faulted:
            assert result["seats"][number]["fault"] == "illegal", result
            assert result["seats"][number]["rank"] == max(seat["rank"] for seat in result["seats"]) > 1, result
