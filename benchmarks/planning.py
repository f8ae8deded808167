"""How long a ladder's next round takes to plan, on a folder that ladder_season.py has filled. It heeds DATABASE_URL.

.venv/bin/python benchmarks/planning.py DIR

It times recording the ratings, changing versions, drawing, storing and making the matches ready. One bot in a hundred
has rolled back to an earlier version since the last round. With --opening, a new ladder takes in all of the bots, and
plans their placement games. Each of three runs is rolled back, so its commit is not timed. The ratings are fitted
beforehand, as the coordinator's other thread does: large_ladder.py times that.
"""

import argparse
import statistics
import time
from pathlib import Path

from ladder_season import SLUG

from ringside.cli.coordinator import collect_seldom
from ringside.cli.options import start_django


def fit_ratings() -> None:
    from orchestrator.access import SYSTEM
    from orchestrator.competitions.scope import scope_of
    from orchestrator.competitions.standings import bring_up_to_date

    bring_up_to_date(scope_of(SYSTEM, SLUG, 1))


def plan_once(opening: bool) -> tuple[int, float]:
    from django.db import transaction

    from orchestrator.competitions import stages
    from orchestrator.models import RatingPoint, Selection, Stage, Version

    with transaction.atomic():
        stage = Stage.objects.get(competition__slug=SLUG)
        if opening:
            stage.pk = None
            stage.number += 1
            stage.planned_rounds = 0
            stage.save()
        else:
            RatingPoint.objects.filter(round=stage.round_set.last()).delete()
            firsts = list(Version.objects.filter(number=1).values_list("bot", "pk"))[::100]
            Selection.objects.bulk_create(Selection(bot_id=bot, version_id=version) for bot, version in firsts)
        before = stage.planned_rounds
        started = time.perf_counter()
        stages.advance(stage)
        seconds = time.perf_counter() - started
        matches = stage.round_set.get(number=before + 1).matches
        transaction.set_rollback(True)
    return matches, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--opening", action="store_true")
    arguments = parser.parse_args()
    start_django(arguments.data)
    fit_ratings()
    collect_seldom()
    runs = [plan_once(arguments.opening) for _ in range(3)]
    times = ", ".join(f"{seconds:.2f}" for _, seconds in runs)
    print(f"{runs[0][0]:,} matches in {statistics.median(seconds for _, seconds in runs):.2f} s ({times})")


if __name__ == "__main__":
    main()
