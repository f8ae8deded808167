"""What people can see of the competition `cup`, as plain values that compare equal."""

from orchestrator.access import SYSTEM, VISITOR
from orchestrator.models import Competition, Match
from orchestrator.reads import feed, manage
from orchestrator.reads.competitions import header, scope_of
from orchestrator.reads.marks import mark_sheet
from orchestrator.reads.rules import rules
from orchestrator.reads.stages import pins
from orchestrator.reads.standings import standings


def follow_feed(copy, position=0):
    """Bring a mirror up to date, as the API's manual says to. Returns where to read on from."""
    more = True
    while more:
        batch = feed.results_since(VISITOR, "cup", position, 50)
        for result in batch.results:
            copy.pop(result.id, None)
            if result.counts:
                copy[result.id] = result
        position = batch.position
        more = batch.more
    return position


def mirror():
    copy = {}
    follow_feed(copy)
    return copy


def tables(viewer=SYSTEM):
    """Stage's number -> its standings, with its bracket."""
    begun = [stage.number for stage in header(viewer, "cup").stages if stage.begun]
    return {number: standings(scope_of(viewer, "cup", number)) for number in begun}


def everything():
    """The standings, brackets, marks and feed."""
    return {"tables": tables(), "marks": mark_sheet(SYSTEM, "cup"), "feed": mirror()}


def archived_record():
    """All that must stay as it is while the competition is archived. How long its files are kept may change."""
    cup = Competition.objects.get(slug="cup")
    people = manage.people(SYSTEM, "cup")
    return everything() | {
        "rules": rules(SYSTEM, "cup"),
        "organisers": people.organisers,
        "members": [(one.username, one.organisation, one.bots, one.has_working_entry) for one in people.members],
        "pins": [pins(SYSTEM, "cup", stage.number) for stage in cup.stages.all()],
        "rulings": list(cup.rulings.exclude(kind="pruning").order_by("pk").values_list()),
        "matches": list(Match.objects.filter(competition=cup).order_by("pk").values_list("state", "accepted")),
    }
