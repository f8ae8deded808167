"""Giving a stage maps of its own, which nobody but an organiser ever sees."""

from collections.abc import Sequence
from itertools import count

from django.db import transaction

from games.interface import GameMap
from games.matches.map_files import MAX_MAPS
from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise
from orchestrator.catalogue import game_in
from orchestrator.competitions.stage_maps import shared_maps
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.models import Map, Stage

from .competitions import checked_maps
from .stages import locked_stage


def add_secret_maps(actor: Viewer, slug: str, number: int, maps: Sequence[GameMap]) -> None:
    """All or none. The stage then plays only its secret maps. One that it has already is left out."""
    competition = competition_to_organise(actor, slug)
    maps = checked_maps(competition.game, maps, competition.game_bundle)
    # A game without maps has one that is empty. As a secret map it still keeps the seeds and replays secret.
    known = {one.text.strip() for one in game_in(competition).maps()}
    known.update(text.strip() for text in shared_maps(competition).values_list("text", flat=True))
    for one in maps:
        if one.text.strip() and one.text.strip() in known:
            raise Invalid(f"{one.name} is no secret: it is one of the game’s or the competition’s open maps.")
    with transaction.atomic():
        stage = locked_stage(actor, slug, number)
        if stage.state != Stage.State.PENDING:
            raise Invalid(f"{stage.name} has started, so its maps are fixed.")
        held = set(stage.secret_maps.values_list("source_name", "text"))
        new = [pair for pair in dict.fromkeys((one.name, one.text) for one in maps) if pair not in held]
        taken = set(competition.maps.values_list("name", flat=True))
        if len(taken) + len(new) > MAX_MAPS:
            raise Invalid(f"A competition can have at most {MAX_MAPS:,} maps.")
        names = (name for serial in count(1) if (name := f"secret-{serial}") not in taken)
        added = [
            Map(competition=competition, secret_of=stage, name=next(names), source_name=source, text=text)
            for source, text in new
        ]
        Map.objects.bulk_create(added, batch_size=500)
        audit.record(actor, competition, f"Added secret maps to {stage.name}: {len(added):,}.")
        notify.competition_changed(slug)
