"""Turning a plan into a stored competition, once."""

from django.db import transaction

from games.interface import InputError
from orchestrator.access import SYSTEM
from orchestrator.catalogue import keep_game
from orchestrator.commands import competitions, entering, stages, unattended
from orchestrator.reads.unattended import fingerprint_of
from ringside.competitions.plan import Plan
from workers.contract import digest_of


@transaction.atomic
def store(plan: Plan) -> bool:
    """Store all of it or none. False if it is there already, to be resumed."""
    keep_game(plan.game)
    stored = fingerprint_of(SYSTEM, plan.slug)
    if stored == plan.fingerprint:
        return False
    if stored and not unattended.discard_unplayed(SYSTEM, plan.slug):
        raise InputError(
            f"{plan.slug} has begun, and its file, bots or maps have changed since. To resume it, change them back. "
            "To start afresh, give it another `slug`, or use another --data folder."
        )
    document = plan.document
    slug = competitions.create_competition(
        SYSTEM,
        document.name,
        plan.game.slug,
        slug=document.slug,
        description=document.description,
        limits=document.limits.model_dump(),
        is_public=document.public,
        registration=document.registration,
        use_aliases=document.aliases,
        file_fingerprint=plan.fingerprint,
    )
    competitions.add_maps(SYSTEM, slug, plan.maps)
    for bot in plan.bots:
        if isinstance(bot, str):
            entering.add_house_bot(SYSTEM, slug, bot, eligible=True)
        else:
            entering.add_listed_bot(SYSTEM, slug, bot.name, bot.filename, bot.content)
    for number, settings in enumerate(document.stages, start=1):
        stages.add_stage(SYSTEM, slug, settings, seed=_stage_seed(document.seed, number))
    return True


def _stage_seed(seed: int | None, number: int) -> int | None:
    return None if seed is None else int(digest_of(f"{seed}/{number}".encode())[:15], 16)
