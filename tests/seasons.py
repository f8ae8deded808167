"""Stages full of seeded results, stored as an import stores them, which is far quicker than playing them."""

import csv
import io
import random
from itertools import combinations

from games.interface import Fault
from orchestrator.access import VISITOR
from orchestrator.importing import imported
from orchestrator.importing.result_files.played import PlayedGame, PlayedSeat
from orchestrator.models import Competition
from orchestrator.reads.competitions import scope_of

NAMES = ("ann", "ben", "cat", "dan")


def store(games, slug="cup", **competition):
    """Returns the stage as a visitor sees it."""
    made = Competition.objects.create(slug=slug, name="Cup", **{"game": "planet-wars"} | competition)
    imported.add(made.stages.create(number=1, format="round-robin", state="finished", public_state="finished"), games)
    return scope_of(VISITOR, slug)


def game(*ranked, round=1, map="north", turns=50):
    """Bots in the order that they finished."""
    return PlayedGame(0, "", round, map, tuple(PlayedSeat(bot, rank) for rank, bot in enumerate(ranked, 1)), turns)


def random_games(rounds=6, seats=2, names=NAMES, seed=1):
    rng, games = random.Random(seed), []
    for number in range(1, rounds + 1):
        for group in combinations(names, seats):
            form = {bot: rng.randrange(4) for bot in rng.sample(group, seats)}
            played = tuple(
                PlayedSeat(
                    bot, 1 + sum(other > own for other in form.values()), own, rng.choice([None] * 6 + list(Fault))
                )
                for bot, own in form.items()
            )
            games.append(PlayedGame(0, "", number, ["north", "south"][number % 2], played, rng.randint(1, 200)))
    return games


def csv_rows(client, address):
    response = client.get(address)
    assert response["Content-Type"].startswith("text/csv"), address
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
