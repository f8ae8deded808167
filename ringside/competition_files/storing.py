"""Turning a plan into a stored competition, once."""

import secrets

from django.db import transaction
from django.utils import timezone

from games.errors import InputError
from games.interface import GameMap
from orchestrator.access import SYSTEM
from orchestrator.catalogue import store_game
from orchestrator.commands import archiving, competitions, entering, from_file, stages
from orchestrator.commands.starting_data import set_starting_data
from orchestrator.reads.from_file import endless_ladder, fingerprint_of
from ringside.competition_files.plan import Plan, PlannedBot
from workers.contract import digest_of


def store(plan: Plan) -> bool:
    """Store all of it or none. False if it is there already, to be resumed."""
    from_file.store_ahead(bot.upload.content for bot in plan.bots if bot.upload)
    from_file.store_ahead(content for bot in plan.bots for _, content in bot.starting_data)
    return _store_rows(plan)


@transaction.atomic
def _store_rows(plan: Plan) -> bool:
    store_game(plan.game)
    stored = fingerprint_of(SYSTEM, plan.slug)
    if stored == plan.fingerprint:
        return False
    if stored and not from_file.discard_unplayed(SYSTEM, plan.slug):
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
    from_file.limit_bots_per_owner(SYSTEM, slug, document.bots_per_owner)
    archiving.set_pruning(SYSTEM, slug, document.keep_replays_days, document.keep_logs_days)
    competitions.add_maps(SYSTEM, slug, [*plan.maps, *_generated_maps(plan)])
    for bot in plan.bots:
        _enter(slug, bot)
    for number, settings in enumerate(document.stages, start=1):
        for key in ("deadline", "ends_at"):
            # The bots are received now, so none of them would be in time.
            if (moment := getattr(settings, key)) and moment <= timezone.now():
                raise InputError(f"`{key}` in stage {number} has passed. Move it, or leave it out.")
        stages.add_stage(SYSTEM, slug, settings, seed=_derived_seed(document.seed, str(number)))
    if ladder := endless_ladder(SYSTEM, slug):
        raise InputError(f"The ladder in stage {ladder} would never end. Give it `rounds` or `ends_at`.")
    return True


def _enter(slug: str, bot: PlannedBot) -> None:
    if bot.upload is None:
        entering.add_house_bot(SYSTEM, slug, bot.name, bot.eligible)
        return
    bot_id = entering.add_listed_bot(SYSTEM, slug, bot.name, bot.upload.filename, bot.upload.content, bot.eligible)
    if bot.starting_data:
        set_starting_data(SYSTEM, bot_id, bot.starting_data)


def _generated_maps(plan: Plan) -> list[GameMap]:
    if not (generate := plan.game.generate_map):
        return []
    seeds = (_derived_seed(plan.document.seed, f"map/{number}") for number in range(plan.document.generated_maps))
    return [generate(seed % 10**9) for seed in seeds]


def _derived_seed(seed: int | None, purpose: str) -> int:
    return secrets.randbits(60) if seed is None else int(digest_of(f"{seed}/{purpose}".encode())[:15], 16)
