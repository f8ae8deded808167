"""Turning a plan into a stored competition, once."""

import secrets
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone

from games.errors import InputError
from games.interface import GameMap
from games.matches.map_files import CheckedMap
from orchestrator.access import SYSTEM
from orchestrator.catalogue import store_game
from orchestrator.commands import (
    archiving,
    competitions,
    entering,
    extensions,
    from_file,
    grades,
    secret_maps,
    stages,
    students,
)
from orchestrator.commands.starting_data import set_starting_data
from orchestrator.reads.from_file import Stored, endless_ladder, stored
from ringside.competition_files.plan import Plan, PlannedBot
from workers.contract import digest_of

USUAL_REASON = "The competition file was run again with a changed game."


def store(plan: Plan, reason: str = "", say: Callable[[str], object] = lambda _: None) -> bool:
    """Store all of it or none. False if it is there already, to be resumed.

    One that is resumed moves to the file's copy of the game, by a ruling that `say` is told of. With a `reason`, it
    also moves to changed options and limits.
    """
    from_file.store_ahead(bot.upload.content for bot in plan.bots if bot.upload)
    from_file.store_ahead(content for bot in plan.bots for _, content in bot.starting_data)
    return _store_rows(plan, reason.strip(), say)


@transaction.atomic
def _store_rows(plan: Plan, reason: str, say: Callable[[str], object]) -> bool:
    before = stored(SYSTEM, plan.slug)
    copy = store_game(plan.game, unless=before.game_bundle if before else "")
    is_changed = before is not None and before.fingerprint != plan.fingerprint
    if not (before and before.fingerprint) or (is_changed and from_file.discard_unplayed(SYSTEM, plan.slug)):
        _create(plan, copy)
        _load_roster(plan)
        return True
    if summary := _resume(plan, before, copy, reason):
        say(summary)
    if not before.is_over:
        _load_roster(plan)
    return False


def _load_roster(plan: Plan) -> None:
    """It is no part of the fingerprint: students come and go while a course runs."""
    if plan.document.roster:
        try:
            students.load_roster(SYSTEM, plan.slug, plan.roster)
        except InputError as error:
            raise InputError(f"{plan.document.roster}: {error}") from None


def _resume(plan: Plan, before: Stored, copy: str, reason: str) -> str:
    """Returns the summary of the ruling that this took, if any."""
    fields: dict[str, Any] = {"game_bundle": copy} if copy else {}
    stage_options = {}
    if before.fingerprint != plan.fingerprint:
        _check_may_change(plan, before, reason)
        document = plan.document
        fields |= {
            "options": document.options,
            "limits": document.limits.model_dump(exclude_defaults=True),
            "file_fingerprint": plan.fingerprint,
            "file_outline": plan.outline(),
        }
        stage_options = {number: stage.options for number, stage in enumerate(document.stages, start=1)}
    if before.is_over:
        return ""
    return from_file.follow_file(SYSTEM, plan.slug, fields, stage_options, reason or USUAL_REASON)


def _check_may_change(plan: Plan, before: Stored, reason: str) -> None:
    afresh = "To start afresh, give it another `slug`, or use another --data folder."
    # Release 0.1.0 stored no outline, and had no options.
    same = plan.outline() == before.outline if before.outline else plan.outline(before.limits) == before.fingerprint
    if before.is_over or not same:
        raise InputError(
            f"{plan.slug} has begun, and its file, bots or maps have changed since. "
            f"To resume it, change them back. {afresh}"
        )
    if not reason:
        raise InputError(
            f"{plan.slug} has begun, and its options or limits have changed since. To resume it, change them back, "
            f'or play the rest by the new ones, on the record, with --reason "why". {afresh}'
        )


def _create(plan: Plan, copy: str) -> None:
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
        options=document.options,
        game_bundle=copy,
    )
    from_file.set_outline(SYSTEM, slug, plan.outline())
    from_file.limit_bots_per_owner(SYSTEM, slug, document.bots_per_owner)
    archiving.set_pruning(SYSTEM, slug, document.keep_replays_days, document.keep_logs_days)
    read = [CheckedMap(one.name, one.text, plan.game.slug) for one in plan.maps] if document.maps else plan.maps
    competitions.add_maps(SYSTEM, slug, [*read, *_generated_maps(plan, document.generated_maps, "map")])
    for bot in plan.bots:
        _enter(slug, bot)
    for number, settings in enumerate(document.stages, start=1):
        for key in ("deadline", "ends_at"):
            # The bots are received now, so none of them would be in time.
            if (moment := getattr(settings, key)) and moment <= timezone.now():
                raise InputError(f"`{key}` in stage {number} has passed. Move it, or leave it out.")
        stages.add_stage(SYSTEM, slug, settings.settings, seed=_derived_seed(document.seed, str(number)))
        if settings.late_days or settings.late_penalty:
            extensions.set_late_policy(SYSTEM, slug, number, settings.late_days, settings.late_penalty)
        if settings.marks:
            grades.set_scheme(SYSTEM, slug, number, settings.marks)
        own = plan.secret_maps[number - 1] if plan.secret_maps else ()
        if secret := [*own, *_generated_maps(plan, settings.generated_secret_maps, f"secret/{number}")]:
            secret_maps.add_secret_maps(SYSTEM, slug, number, secret)
    if ladder := endless_ladder(SYSTEM, slug):
        if document.stages[ladder - 1].continuous:
            raise InputError(f"Stage {ladder} is continuous, and would never end. Give it a `deadline`.")
        raise InputError(f"The ladder in stage {ladder} would never end. Give it `rounds` or `ends_at`.")


def _enter(slug: str, bot: PlannedBot) -> None:
    if bot.upload is None:
        entering.add_house_bot(SYSTEM, slug, bot.name, bot.eligible)
        return
    bot_id = entering.add_listed_bot(
        SYSTEM,
        slug,
        bot.name,
        bot.upload.filename,
        bot.upload.content,
        bot.eligible,
        bot.parameters,
        bot.house_name,
        bot.reference_only,
    )
    if bot.starting_data:
        set_starting_data(SYSTEM, bot_id, bot.starting_data)


def _generated_maps(plan: Plan, count: int, purpose: str) -> list[GameMap]:
    if not (generate := plan.game.generate_map):
        return []
    seeds = (_derived_seed(plan.document.seed, f"{purpose}/{number}") for number in range(count))
    return [generate(seed % 10**9) for seed in seeds]


def _derived_seed(seed: int | None, purpose: str) -> int:
    return secrets.randbits(60) if seed is None else int(digest_of(f"{seed}/{purpose}".encode())[:15], 16)
