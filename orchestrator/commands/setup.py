"""Setting a competition up from a form: all at once at first, then a setting or a few maps at a time."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from django.db import transaction

from games.interface import GameMap
from games.text import decode_text
from orchestrator.access import Viewer, competition_to_organise
from orchestrator.bots import creation
from orchestrator.catalogue import game_named
from orchestrator.competitions import rulings
from orchestrator.competitions.archiving import competition_to_change, lock_unarchived
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.models import Competition, Stage
from orchestrator.naming import clean_name

from .competitions import check_may_create, checked_limits, checked_maps, create_competition, store_maps
from .entering import enter
from .stages import StageSettings, add_stage

MAX_GENERATED = 100
MAX_MAP_BYTES = 1024 * 1024


def gather_maps(game: str, bundled: Sequence[str], generated: int, files: Sequence[tuple[str, bytes]]) -> list[GameMap]:
    """Generated maps have secret seeds, so that nobody can tune a bot to them beforehand."""
    rules = game_named(game)
    maps = [game_map for game_map in rules.maps() if game_map.name in bundled]
    if not 0 <= generated <= MAX_GENERATED:
        raise Invalid(f"Generate at most {MAX_GENERATED} maps at a time.")
    if generated and rules.generate_map is None:
        raise Invalid(f"{rules.title} has no map generator. Use its bundled maps, or upload some.")
    if rules.generate_map:
        maps += [rules.generate_map(secrets.randbelow(10**9)) for _ in range(generated)]
    for filename, content in files:
        if len(content) > MAX_MAP_BYTES:
            raise Invalid(f"{filename} is too large for a map: the limit is 1 MB.")
        maps.append(GameMap(PureWindowsPath(filename).stem, decode_text(content, filename)))
    if not maps:
        raise Invalid("Choose at least one map: a bundled one, a generated one, or your own.")
    return maps


def set_up_competition(
    actor: Viewer,
    name: str,
    game: str,
    maps: Sequence[GameMap],
    stage: StageSettings,
    house_bots: Sequence[str] = (),
    **options: Any,
) -> str:
    """All or nothing. `options` are those of `create_competition`. Returns the slug."""
    check_may_create(actor)
    maps = checked_maps(game, maps)
    bots = [creation.house_bot(game_named(game).slug, bot) for bot in house_bots]
    with transaction.atomic():
        slug = create_competition(actor, name, game, **options)
        competition = competition_to_organise(actor, slug)
        store_maps(competition, maps)
        add_stage(actor, slug, stage)
        for bot in bots:
            enter(competition, bot, eligible=False)
    return slug


def change_settings(
    actor: Viewer,
    slug: str,
    *,
    name: str,
    description: str,
    is_public: bool,
    registration: str,
    bots_per_owner: int | None,
    use_aliases: bool,
    limits: Mapping[str, Any],
) -> None:
    """Limits and aliases apply to matches that start from now on, so a change during play goes on record."""
    competition = rulings.open_competition(actor, slug)
    if registration not in Competition.Registration.values:
        raise Invalid(f"Registration is one of {', '.join(Competition.Registration.values)}.")
    if bots_per_owner is not None and not 1 <= bots_per_owner <= 1000:
        raise Invalid("An owner may have from 1 to 1,000 bots.")
    limits = checked_limits(limits)
    in_play = competition.stages.filter(state__in=[Stage.State.STARTING, Stage.State.RUNNING])
    if use_aliases != competition.use_aliases and in_play.filter(learning=True).exists():
        raise Invalid("Bots are filing what they learn under their opponents' names, so those must stay as they are.")
    changes = [
        f"{key} from {competition.limits.get(key, 'the default')} to {limits.get(key, 'the default')}"
        for key in sorted({*limits, *competition.limits})
        if limits.get(key) != competition.limits.get(key)
    ]
    with transaction.atomic():
        lock_unarchived(competition)
        Competition.objects.filter(pk=competition.pk).update(
            name=clean_name(name, "competition"),
            description=description.replace("\0", ""),
            is_public=is_public,
            registration=registration,
            bots_per_owner=bots_per_owner,
            use_aliases=use_aliases,
            limits=limits,
        )
        if changes and in_play.exists():
            rulings.record(actor, competition, "limits", f"Changed limits during play: {', '.join(changes)}.")
        notify.competition_changed(slug)


def delete_competition(actor: Viewer, slug: str) -> None:
    """Only before anything has been played: results are never deleted. Its bots stay with their owners."""
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        if competition.stages.exclude(state=Stage.State.PENDING).exists():
            raise Invalid(f"{competition.name} has started, and results are never deleted. You can make it private.")
        competition.entrants.all().delete()
        competition.delete()
        notify.competition_changed(slug)
