"""Making a competition, choosing its maps, and pausing it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import IntegrityError, transaction
from pydantic import ValidationError

from games.errors import InputError
from games.interface import GameMap
from games.matches.map_files import MAX_MAPS as MAX_MAPS
from games.matches.map_files import CheckedMap
from games.validation import describe
from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, one
from orchestrator.catalogue import copy_in_force, game_named
from orchestrator.competitions.archiving import competition_to_change, lock_unarchived
from orchestrator.errors import Forbidden, Invalid, SlugTaken
from orchestrator.infra import notify
from orchestrator.matches import terms
from orchestrator.models import Competition, Map
from orchestrator.naming import clean_name, slug_for
from workers.contract import Limits


def create_competition(
    actor: Viewer,
    name: str,
    game: str,
    *,
    slug: str = "",
    description: str = "",
    limits: Mapping[str, Any] | None = None,
    is_public: bool = True,
    registration: str = Competition.Registration.OPEN,
    use_aliases: bool = False,
    file_fingerprint: str = "",
    options: Mapping[str, Any] | None = None,
    game_bundle: str = "",
) -> str:
    """Returns its slug. It has no maps and no stages yet. `game_bundle` is by default the game's newest copy."""
    check_may_create(actor)
    name = clean_name(name, "competition")
    if slug and slug != slug_for(slug):
        raise Invalid(f"The slug {slug!r} may hold only lower-case letters, digits and hyphens, at most 60.")
    slug = slug or slug_for(name)
    if not slug:
        raise Invalid(f"{name} has no Latin letters or digits to make an address from. Give a slug as well.")
    if registration not in Competition.Registration.values:
        raise Invalid(f"Registration is one of {', '.join(Competition.Registration.values)}.")
    rules = game_named(game, game_bundle)
    try:
        with transaction.atomic():
            competition = Competition.objects.create(
                slug=slug,
                name=name,
                game=rules.slug,
                game_bundle=copy_in_force(rules.slug, game_bundle),
                options=terms.checked(rules, options or {}),
                description=description.replace("\0", ""),
                limits=checked_limits({**rules.limits, **(limits or {})}),
                is_public=is_public,
                registration=registration,
                use_aliases=use_aliases,
                file_fingerprint=file_fingerprint,
            )
            if actor.user_id:
                competition.organisers.add(actor.user_id)
            audit.record(actor, competition, f"Created {name}.")
    except IntegrityError:
        raise SlugTaken(slug) from None
    return slug


def check_may_create(actor: Viewer) -> None:
    if not actor.may_organise:
        raise Forbidden("Only organisers can create a competition. Ask an administrator of this site.")


def checked_limits(limits: Mapping[str, Any]) -> dict[str, Any]:
    """The limits that differ from the defaults, as they are stored."""
    try:
        return Limits.model_validate(limits).model_dump(exclude_defaults=True)
    except ValidationError as error:
        problem = describe(error, template="{key} is wrong: {reason}.", noun="limit")
        raise Invalid(f"The limit {problem.lower()}") from None


def add_maps(actor: Viewer, slug: str, maps: Sequence[GameMap]) -> None:
    """All or none. A stage plays the maps that the competition had when it started."""
    competition = competition_to_organise(actor, slug)
    maps = checked_maps(competition.game, maps, competition.game_bundle)
    with transaction.atomic():
        store_maps(competition, maps)
        which = f"the map {maps[0].name}" if len(maps) == 1 else f"{len(maps):,} maps"
        audit.record(actor, competition, f"Added {which}.")


def checked_maps(game: str, maps: Sequence[GameMap], copy: str = "") -> list[GameMap]:
    """Call outside any transaction: the game's check may be slow."""
    _check_map_count(len(maps))
    rules = game_named(game, copy)
    checked = []
    for game_map in maps:
        name = clean_name(game_map.name, "map")
        is_clean = isinstance(game_map, CheckedMap) and game_map.game == rules.slug
        try:
            checked.append(GameMap(name, game_map.text if is_clean else rules.check_map(game_map.text)))
        except InputError as error:
            raise Invalid(f"Map {name}: {error}") from None
    return checked


@transaction.atomic
def store_maps(competition: Competition, maps: Sequence[GameMap]) -> None:
    lock_unarchived(competition)
    texts = dict(competition.maps.values_list("name", "text"))
    _check_map_count(len(texts) + len(maps))
    secret = set(competition.maps.exclude(secret_of=None).values_list("name", flat=True))
    added = []
    for game_map in maps:
        name = game_map.name
        if name in secret:
            raise Invalid(f"A stage has a secret map called {name}. Rename the file that this one came in.")
        if name not in texts:
            texts[name] = game_map.text
            added.append(Map(competition=competition, name=name, text=game_map.text))
        elif texts[name] != game_map.text:
            raise Invalid(f"There is already a different map called {name}. Rename the file that this one came in.")
    Map.objects.bulk_create(added, batch_size=500)
    notify.competition_changed(competition.slug)


def _check_map_count(count: int) -> None:
    if count > MAX_MAPS:
        raise Invalid(f"A competition can have at most {MAX_MAPS:,} maps.")


def remove_map(actor: Viewer, slug: str, map_id: str) -> None:
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        game_map = one(competition.maps.all(), public_id=map_id)
        if game_map.matches.exists() or any(game_map.pk in stage.map_ids for stage in competition.stages.all()):
            raise Invalid(f"{game_map.name} belongs to a stage that has started, so it stays. Set it aside instead.")
        game_map.delete()
        audit.record(actor, competition, f"Removed the map {game_map.name}.")
        notify.competition_changed(slug)


@transaction.atomic
def set_map_aside(actor: Viewer, slug: str, map_id: str, aside: bool) -> None:
    """Leave it out of the stages that have yet to start, so that finals can be on maps that nobody has seen."""
    competition = competition_to_change(actor, slug)
    game_map = one(competition.maps.filter(secret_of=None), public_id=map_id)
    Map.objects.filter(pk=game_map.pk).update(set_aside=aside)
    audit.record(actor, competition, f"{'Set aside' if aside else 'Brought back'} the map {game_map.name}.")
    notify.competition_changed(slug)


@transaction.atomic
def set_paused(actor: Viewer, slug: str, paused: bool) -> None:
    """Matches that are running finish; no others start."""
    competition = competition_to_change(actor, slug)
    Competition.objects.filter(pk=competition.pk).update(paused=paused)
    audit.record(actor, competition, "Paused play." if paused else "Resumed play.")
    notify.competition_changed(slug)
