"""Fills a data folder with a round robin of made-up results, for the benchmarks of pages and sockets.

.venv/bin/python benchmarks/season.py DIR --rounds 110
"""

import argparse
import math
import random
from itertools import combinations
from pathlib import Path

from games.interface import Fault
from games.planet_wars.game import GAME
from ringside.cli.options import start_django

SLUG = "season"
ORGANISER = "organiser"


def build(rounds: int, bots: int = 28, seats: int = 2, slug: str = SLUG, name: str = "bot") -> None:
    """Call with Django set up. Results are stored as an import stores them; bots then get owners and versions."""
    from django.db import transaction

    from orchestrator.importing import imported
    from orchestrator.importing.result_files.played import PlayedGame, PlayedSeat
    from orchestrator.models import Competition, Map, User, Version

    if Competition.objects.filter(slug=slug).exists():
        return
    rng = random.Random(1)
    maps = GAME.maps()
    names = [f"{name}-{number + 1}" for number in range(bots)]
    skill = {bot: (rng.gauss(0, 1.2), rng.choice([0, 0, 0, 1, 2]), rng.uniform(5, 40)) for bot in names}

    def game(number: int, group: list[str]) -> PlayedGame:
        form = {}
        for bot in group:
            talent, gain, pace = skill[bot]
            form[bot] = talent + gain * (1 - math.exp(-number / pace)) + rng.gauss(0, 1.2)
        faulty = rng.choice(group) if rng.random() < 0.01 else None
        form |= {faulty: -9.0} if faulty else dict.fromkeys(group, 0.0) if rng.random() < 0.005 else {}
        played = tuple(
            PlayedSeat(
                bot,
                1 + sum(other > form[bot] for other in form.values()),
                round(500 * math.exp(form[bot] / 3)),
                rng.choice([Fault.CRASH, Fault.TIMEOUT]) if bot == faulty else None,
            )
            for bot in group
        )
        return PlayedGame(0, "", number, maps[(number - 1) % len(maps)].name, played, rng.randint(40, 200))

    with transaction.atomic():
        organiser, _ = User.objects.get_or_create(username=ORGANISER, is_superuser=True)
        competition = Competition.objects.create(slug=slug, name=slug.title(), game=GAME.slug)
        competition.organisers.add(organiser)
        Map.objects.bulk_create(Map(competition=competition, name=each.name, text=each.text) for each in maps)
        stage = competition.stages.create(number=1, name="League", format="round-robin")
        for number in range(1, rounds + 1):
            groups = combinations(names, 2) if seats == 2 else [names] * bots
            imported.add(stage, [game(number, rng.sample(group, seats)) for group in groups])
        competition.stages.update(state="running", public_state="running", rounds=rounds + 1)
        for entry in stage.entries.select_related("entrant__bot"):
            bot = entry.entrant.bot
            place = rng.choice(["Canada", "Japan", "Norway"])
            bot.owner = User.objects.create(username=f"{slug}-{entry.seeding}", country=place)
            language = rng.choice(["python", "cpp", "java"])
            entry.version = bot.current = Version.objects.create(
                bot=bot, number=1, size=0, state="ready", language=language
            )
            bot.kind = "uploaded"
            bot.save()
            entry.save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=110)
    parser.add_argument("--bots", type=int, default=28)
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--slug", default=SLUG)
    parser.add_argument("--name", default="bot", help="what the bots' names start with")
    options = parser.parse_args()
    start_django(options.data)
    build(options.rounds, options.bots, options.seats, options.slug, options.name)
