"""Giving a stage maps of its own, which nobody but an organiser ever sees."""

from collections.abc import Sequence
from itertools import count

from django.db import transaction

from games.interface import GameMap
from games.matches.map_files import MAX_MAPS
from orchestrator.access import Viewer, competition_to_organise
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.models import Map, Stage

from .competitions import checked_maps
from .stages import locked_stage


def add_secret_maps(actor: Viewer, slug: str, number: int, maps: Sequence[GameMap]) -> None:
    """All or none. The stage then plays only its secret maps. One that it has already is left out."""
    competition = competition_to_organise(actor, slug)
    maps = checked_maps(competition.game, maps, competition.game_bundle)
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
        notify.competition_changed(slug)
