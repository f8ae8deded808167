"""Starting and stopping a strength test."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction

from orchestrator.access import Viewer, bot_to_change, one, visible_tests
from orchestrator.bots import opponents, strength
from orchestrator.errors import Invalid, TooMany
from orchestrator.infra import notify
from orchestrator.matches import terms
from orchestrator.models import StrengthTest
from orchestrator.stats.sprt import Bounds

USUAL_GAMES = 400
MAX_GAMES = 1000


def start_test(
    actor: Viewer,
    bot_id: str,
    old: str,
    *,
    version: int | None = None,
    bounds: Bounds = Bounds(),  # noqa: B008 (it is frozen)
    max_games: int = USUAL_GAMES,
    competition: str = "",
    options: Mapping[str, Any] | None = None,
) -> str:
    """Is this version stronger than `old`, which is named as a practice opponent is? Returns the test's id.

    `competition` and `options` are as for practice.
    """
    new = opponents.challenger(actor, bot_id, version)
    other = opponents.opponent(actor, new, old, opponents.rehearsed(actor, new.bot, competition))
    if other == new:
        raise Invalid("That is the same version on both sides. Choose another to compare it with.")
    if not 2 <= max_games <= MAX_GAMES:
        raise Invalid(f"A test here may have from 2 to {MAX_GAMES:,} games. `ringside compare` has no such limit.")
    pinned = opponents.terms_for(actor, new.bot, competition, options)
    if (game := terms.game_of(pinned)).fewest_seats == 1:
        raise Invalid(f"{game.title} is played alone, so two versions cannot meet. Compare their practice scores.")
    tests = StrengthTest.objects.all()
    quota = settings.STRENGTH_TESTS_PER_DAY
    with transaction.atomic():
        opponents.check_quota(actor, tests, 1, quota, timedelta(days=1), "strength tests a day")
        if running := tests.filter(requested_by=actor.user_id, finished_at=None).first():
            raise TooMany(f"Your test of {running} is still running. Stop it, or let it finish.", 60)
        test = StrengthTest.objects.create(
            new=new,
            old=other,
            requested_by_id=actor.user_id,
            elo0=bounds.elo0,
            elo1=bounds.elo1,
            max_games=max_games // 2 * 2,
            limits=pinned.limits,
            terms=pinned,
            learning={str(side.bot_id): side.bot.starting_data for side in (new, other)},
        )
        notify.bot_changed(new.bot.public_id)
    return test.public_id


def stop_test(actor: Viewer, test_id: str) -> None:
    """It keeps what it has found so far."""
    test = one(visible_tests(actor).select_related("new__bot"), public_id=test_id)
    if test.requested_by_id != actor.user_id:
        bot_to_change(actor, test.new.bot.public_id)
    strength.finish(test)
