"""What people can see of the competition `cup`, as plain values that compare equal."""

from orchestrator.access import SYSTEM, VISITOR
from orchestrator.reads import feed
from orchestrator.reads.competitions import header, scope_of
from orchestrator.reads.marks import mark_sheet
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
