"""Which maps a stage plays."""

from django.db.models import QuerySet

from games.interface import STAND_IN_MAP
from orchestrator.models import Competition, Map, Stage


def shared_maps(competition: Competition) -> QuerySet[Map]:
    return competition.maps.filter(secret_of=None)


def has_maps(competition: Competition) -> bool:
    """An organiser's own map may have the stand-in's name, but it is not empty."""
    return list(shared_maps(competition).values_list("name", "text")[:2]) != [(STAND_IN_MAP.name, STAND_IN_MAP.text)]


def maps_due(stage: Stage) -> QuerySet[Map]:
    """Those that it would start with now: its own secret ones if it has any, or else the competition's."""
    own = stage.secret_maps.all()
    return own if own.exists() else shared_maps(stage.competition).filter(set_aside=False)
