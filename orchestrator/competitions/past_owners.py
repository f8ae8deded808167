"""Who owned each of a competition's bots at some moment. Changes are on record from its first deadline or start."""

from collections import defaultdict
from datetime import datetime

from orchestrator.models import ArchivedRoster, Competition

KIND = "owners"
"""Of the rulings that record a change."""


class PastOwners:
    def __init__(self, competition: Competition) -> None:
        self.today = _today(competition)
        self.changes = defaultdict(list)
        for details, at in competition.rulings.filter(kind=KIND).order_by("-pk").values_list("details", "made_at"):
            self.changes[details["entrant"]].append((at, details["person"], details["joined"]))

    def at(self, entrant: int, moment: datetime | None) -> set[int]:
        owners = set(self.today[entrant])
        for changed_at, person, joined in self.changes[entrant]:
            if moment and changed_at > moment:
                owners = owners - {person} if joined else owners | {person}
        return owners


def _today(competition: Competition) -> dict[int, set[int]]:
    """Entrant -> its owners. An archived competition keeps those that it had."""
    owners: dict[int, set[int]] = defaultdict(set)
    if competition.archived_at and (archived := ArchivedRoster.objects.filter(competition=competition).first()):
        owners.update({int(entrant): set(credit["owners"]) for entrant, credit in archived.credits.items()})
        return owners
    for entrant, author, member in competition.entrants.values_list("pk", "bot__owner", "bot__team__members"):
        if person := member or author:
            owners[entrant].add(person)
    return owners
