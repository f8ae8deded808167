"""The entries of a gauntlet or a solo stage. One may join at any time, and gets the matches that all others had."""

from collections.abc import Iterator, Sequence

from django.db.models import Max
from django.utils import timezone

from orchestrator.formats.fixtures import Fixture
from orchestrator.formats.gauntlet import gauntlet, matches_a_round, solo
from orchestrator.infra import notify, waiting_requests
from orchestrator.matches import corrections, learning
from orchestrator.models import Entry, Match, Stage

from . import pinning, qualifying, rounds
from .cutoffs import own_deadline


def entries_to_play(stage: Stage) -> list[int]:
    present = stage.entries.filter(active=True, is_reference=False, entrant__bot__retired_at=None)
    return list(present.values_list("pk", flat=True))


def fixtures(stage: Stage, entries: Sequence[int], number: int) -> Iterator[Fixture]:
    """A voided map keeps its rounds, or a bot that came later would have other maps in them."""
    if stage.is_solo:
        return solo(entries, stage.map_ids, number)
    references = list(stage.entries.filter(is_reference=True).values_list("pk", flat=True))
    return gauntlet(entries, references, stage.seats, stage.map_ids, number)


def admit(stage: Stage, pick: pinning.Pick) -> Entry:
    """Enter this version in place of the bot's last, and schedule its matches in every round planned so far.

    Call with the competition locked. It starts from its bot's starting data, and no other entry changes.
    """
    own = list(stage.entries.filter(entrant=pick.entrant).order_by("pk"))
    _step_off(stage, pick.entrant.pk)
    bot = pick.entrant.bot
    for earlier in own:
        same = (earlier.version_id, earlier.starting_data_at) == (pick.version_id, bot.starting_data_at)
        if same and _has_every_match(stage, earlier):
            Entry.objects.filter(pk=earlier.pk).update(active=True)
            return earlier
    entry = Entry.objects.create(
        stage=stage,
        entrant=pick.entrant,
        version_id=pick.version_id,
        seeding=own[-1].seeding if own else stage.entries.aggregate(last=Max("seeding", default=0))["last"] + 1,
        starting_data_at=bot.starting_data_at,
    )
    learning.begin(entry, bot.starting_data)
    for round_ in stage.round_set.all():
        rounds.add_matches(stage, round_, list(fixtures(stage, [entry.pk], round_.number)))
    return entry


def changes_due(stage: Stage) -> dict[int, pinning.Pick | None]:
    """For a continuous stage: entrant -> the version that is yet to be scored, or None if it should leave the table."""
    entries = list(stage.entries.filter(is_reference=False).select_related("entrant"))
    members = {entry.entrant_id for entry in entries}
    playing = {entry.entrant_id: entry for entry in entries if entry.active}
    picks = sorted(pinning.picks(stage, built_only=True), key=lambda pick: pick.entrant.pk not in playing)
    wanted = {
        pick.entrant.pk: pick
        for pick in qualifying.admitted(stage, picks)
        if stage.take is None or pick.entrant.pk in members
    }
    changes: dict[int, pinning.Pick | None] = {
        key: pick for key, pick in wanted.items() if key not in playing or _is_outdated(stage, playing[key], pick)
    }
    # A disqualified bot stays in the table, marked as such.
    leaving = [key for key, entry in playing.items() if key not in wanted and not entry.entrant.disqualified_by_id]
    return changes | dict.fromkeys(leaving)


def update_entries(stage: Stage) -> None:
    """Call with the competition locked."""
    for entrant, pick in changes_due(stage).items():
        if pick:
            admit(stage, pick)
        else:
            _step_off(stage, entrant)


def awaits_versions(stage: Stage) -> bool:
    """A continuous stage ends once its deadline has passed, and all that arrived in time has been built."""
    deadline = pinning.deadline_of(stage)
    if deadline is None or timezone.now() < deadline + pinning.GRACE or not waiting_requests.settled_until(deadline):
        return True
    return any(pick.is_building for pick in qualifying.admitted(stage, pinning.picks(stage)))


def _is_outdated(stage: Stage, entry: Entry, pick: pinning.Pick) -> bool:
    if entry.version_id != pick.version_id:
        return True
    data_at = pick.entrant.bot.starting_data_at
    if data_at is None or data_at == entry.starting_data_at:
        return False
    deadline = own_deadline(stage, entrant=entry.entrant_id)
    return deadline is None or data_at <= deadline


def _step_off(stage: Stage, entrant: int) -> None:
    """What it has yet to play is skipped, so that a run of uploads does not fill the queue."""
    current = stage.entries.filter(entrant=entrant, active=True)
    unplayed = Match.objects.filter(stage=stage, state__in=rounds.UNPLAYED, seats__entry__in=list(current))
    corrections.void(unplayed, None)
    current.update(active=False)
    notify.competition_changed(stage.competition.slug)


def _has_every_match(stage: Stage, entry: Entry) -> bool:
    """Then a rollback has its results back at once."""
    kept = Match.objects.filter(seats__entry=entry).exclude(state=Match.State.VOID, voided_by=None)
    return kept.count() == stage.round_set.count() * matches_a_round(len(stage.against), stage.seats)
