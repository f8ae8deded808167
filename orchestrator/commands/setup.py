"""Setting a competition up from a form: all at once at first, then a setting or a few maps at a time."""

import secrets
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import PureWindowsPath
from typing import Any

from django.db import transaction

from games.errors import InputError
from games.interface import Game, GameMap
from games.matches.map_files import MAX_MAPS, MB, CheckedMap, maps_in_file, max_file_mb
from games.text import decode_text
from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise
from orchestrator.bots import creation
from orchestrator.catalogue import game_in, game_named, known_game
from orchestrator.competitions import rulings, updates
from orchestrator.competitions.archiving import competition_to_change, lock_unarchived
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.matches import terms
from orchestrator.models import Competition, Stage
from orchestrator.naming import clean_name

from .competitions import check_may_create, checked_limits, checked_maps, create_competition, store_maps
from .entering import enter
from .stages import StageSettings, add_stage

MAX_GENERATED = 100
MAX_MAP_BYTES = 1024 * 1024
SETTINGS = {
    "name": "name",
    "description": "rules text",
    "is_public": "who may watch",
    "registration": "registration",
    "bots_per_owner": "bots for each owner",
    "use_aliases": "aliases",
    "limits": "limits",
    "options": "options",
}
"""As the audit log calls them."""


def gather_maps(game: str, bundled: Sequence[str], generated: int, files: Sequence[tuple[str, bytes]]) -> list[GameMap]:
    """Generated maps have secret seeds, so that nobody can tune a bot to them beforehand.

    `game` is a slug, or the address of a copy. The files' maps come last, and a file may hold many.
    """
    rules = known_game(game) or game_named(game)
    maps = [game_map for game_map in rules.maps() if game_map.name in bundled]
    if not 0 <= generated <= MAX_GENERATED:
        raise Invalid(f"Generate at most {MAX_GENERATED} maps at a time.")
    if generated and rules.generate_map is None:
        raise Invalid(f"{rules.title} has no map generator. Use its bundled maps, or upload some.")
    if rules.generate_map:
        maps += [rules.generate_map(secrets.randbelow(10**9)) for _ in range(generated)]
    for filename, content in files:
        maps += _maps_in(rules, filename, content)
        if len(maps) > MAX_MAPS:
            raise Invalid(f"With {filename} that is {len(maps):,} maps. A competition can have at most {MAX_MAPS:,}.")
    if not maps:
        raise Invalid("Choose at least one map: a bundled one, a generated one, or your own.")
    return maps


def _maps_in(game: Game, filename: str, content: bytes) -> Sequence[GameMap]:
    if len(content) > max_file_mb(game) * MB:
        what = f"a file of up to {MAX_MAPS:,} maps" if game.split_maps else "a map"
        raise Invalid(f"{filename} is too large for {what}: the limit is {max_file_mb(game)} MB.")
    stem = PureWindowsPath(filename).stem
    text = decode_text(content, filename)
    try:
        return [CheckedMap(one.name, one.text, game.slug) for one in maps_in_file(game, stem, text)]
    except InputError as error:
        raise Invalid(f"Map {stem}: {error}") from None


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
    options: Mapping[str, Any] | None = None,
) -> None:
    """Limits and aliases apply to matches that start from now on, so a change during play goes on record.

    `options` are changes, in which None or empty text unsets one. A stage that has begun keeps those that it pinned.
    """
    competition = rulings.open_competition(actor, slug)
    if registration not in Competition.Registration.values:
        raise Invalid(f"Registration is one of {', '.join(Competition.Registration.values)}.")
    if bots_per_owner is not None and not 1 <= bots_per_owner <= 1000:
        raise Invalid("An owner may have from 1 to 1,000 bots.")
    limits = checked_limits(limits)
    in_play = competition.stages.filter(state__in=[Stage.State.STARTING, Stage.State.RUNNING])
    if use_aliases != competition.use_aliases and in_play.filter(learning=True).exists():
        raise Invalid("Bots are filing what they learn under their opponents' names, so those must stay as they are.")
    with transaction.atomic():
        lock_unarchived(competition)
        competition.refresh_from_db()
        before = {field: deepcopy(getattr(competition, field)) for field in SETTINGS}
        if options is not None:
            Competition.objects.filter(pk=competition.pk).update(options=_changed_options(competition, options))
        if changes := updates.changed_values(competition.limits, limits, "the default"):
            details = updates.store(updates.of_limits(competition, limits))
            if in_play.exists():
                summary = f"Changed limits during play: {', '.join(changes)}."
                rulings.record(actor, competition, "limits", summary, **details)
        Competition.objects.filter(pk=competition.pk).update(
            name=clean_name(name, "competition"),
            description=description.replace("\0", ""),
            is_public=is_public,
            registration=registration,
            bots_per_owner=bots_per_owner,
            use_aliases=use_aliases,
        )
        competition.refresh_from_db()
        if changed := [words for field, words in SETTINGS.items() if getattr(competition, field) != before[field]]:
            audit.record(actor, competition, f"Changed the settings: {', '.join(changed)}.")
        notify.competition_changed(slug)


def _changed_options(competition: Competition, changes: Mapping[str, Any]) -> dict[str, Any]:
    if not (changes or competition.options):
        return {}
    game = game_in(competition)
    named = {name.strip().lower().replace("-", "_") for name in changes}
    before = terms.still_valid(game, competition.options)
    kept = {name: value for name, value in before.items() if name.lower().replace("-", "_") not in named}
    options = kept | terms.checked(game, changes, kept)
    for stage in competition.stages.filter(state=Stage.State.PENDING).exclude(options={}):
        try:
            terms.checked(game, terms.still_valid(game, stage.options), options)
        except Invalid as error:
            raise Invalid(f"That does not fit the options that {stage.name} sets. {error}") from None
    return options


def delete_competition(actor: Viewer, slug: str) -> None:
    """Only before anything has been played: results are never deleted. Its bots stay with their owners."""
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        if competition.stages.exclude(state=Stage.State.PENDING).exists():
            raise Invalid(f"{competition.name} has started, and results are never deleted. You can make it private.")
        audit.record(actor, competition, f"Deleted {competition.name}.")
        competition.entrants.all().delete()
        competition.delete()
        notify.competition_changed(slug)
