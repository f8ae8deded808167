"""The life of a stage: pending → starting → running → finished, and back to running if it is given more to play."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from games.errors import InputError
from games.plurals import counted
from orchestrator.infra import arrival, notify, waiting_requests
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import corrections, learning, lifecycle, terms
from orchestrator.models import Bot, Competition, Entry, Match, Seat, Snapshot, Stage

from . import embargo, pinning, planning, qualifying, references
from .cutoffs import awaited_until, expects_latecomers
from .pinning import GRACE
from .rounds import UNPLAYED
from .stage_maps import maps_due

State = Stage.State


@transaction.atomic
def move(stage: Stage, old: Stage.State, new: Stage.State, **fields: object) -> bool:
    """False if the stage was no longer in the state `old`."""
    lock_competition(stage.competition_id)
    if not Stage.objects.filter(pk=stage.pk, state=old).update(state=new, **fields):
        return False
    embargo.publish(stage.competition)
    stage.refresh_from_db()
    notify.competition_changed(stage.competition.slug, public=False)
    return True


def stages_in_play() -> list[Stage]:
    replaying = Exists(Match.objects.filter(stage=OuterRef("pk"), state=Match.State.BLOCKED))
    in_play = Q(state__in=[State.STARTING, State.RUNNING]) | Q(replaying, state=State.FINISHED)
    return list(Stage.objects.filter(in_play, competition__imported=False).select_related("competition", "terms"))


def obstacle(stage: Stage) -> str:
    """Why a pending stage cannot start now, if it cannot."""
    is_open = stage.takes_new_versions
    if before := unsettled_before(stage):
        return f"{stage.name} cannot start until {before.name} has finished."
    if not is_open and (deadline := pinning.deadline_of(stage)) and deadline > timezone.now():
        return f"{stage.name} cannot start before its deadline. To start sooner, move the deadline."
    if waiting := _latecomers(stage):
        return waiting
    if is_open and (closing := pinning.closing_of(stage)) and closing <= timezone.now():
        return f"{stage.name} would be over before it began. Move its deadline or its end."
    if not maps_due(stage).exists():
        return "Add at least one map first."
    needed = _fewest(stage)
    if misfit := _misfit(stage):
        return misfit
    working = len(qualifying.field(stage, pinning.picks(stage), preview=True))
    if working < needed:
        return f"{stage.name} needs at least {counted(needed, 'working bot')}, and has {working}."
    return ""


def _latecomers(stage: Stage) -> str:
    if not stage.takes_new_versions and (until := awaited_until(stage)) and until > timezone.now():
        return f"{stage.name} waits for extensions and late uploads until the last one’s time is up."
    before = stage.competition.stages.filter(number=stage.number - 1).first() if stage.take else None
    if before and expects_latecomers(before):
        return f"{stage.name} takes the best of {before.name}, so it waits until the latecomers have played there."
    return ""


def _misfit(stage: Stage) -> str:
    """Its game may have changed since its options were set."""
    try:
        terms.due_for(stage)
    except InputError as error:
        return f"{stage.name} cannot start. {error} Check the options in the settings and in the stage."
    return references.obstacle(stage)


def start(stage: Stage) -> bool:
    return move(stage, State.PENDING, State.STARTING, started_at=timezone.now())


def take_back_starts(competition: Competition) -> None:
    """For a request that moves a stage's times. A stage that started by itself while that waited is pending again."""
    by_itself = Q(starts_at__isnull=False) | Q(follows_on=True)
    for stage in competition.stages.filter(by_itself, state=State.STARTING, started_at__gt=arrival.time()):
        move(stage, State.STARTING, State.PENDING, started_at=None)


def start_due() -> None:
    """Start the stages whose time has come, as soon as nothing stands in their way."""
    for stage in due_stages():
        start_if_ready(stage)


def due_stages() -> list[Stage]:
    follows = Q(follows_on=True, starts_at=None) & (Q(number__gt=1) | Q(deadline__isnull=False))
    unfinished = Stage.objects.filter(competition=OuterRef("competition"), number__lt=OuterRef("number"))
    due = Stage.objects.filter(
        Q(starts_at__lte=timezone.now()) | follows,
        ~Exists(unfinished.exclude(state=State.FINISHED)),
        state=State.PENDING,
        competition__archived_at=None,
    )
    return list(due.select_related("competition"))


def start_if_ready(stage: Stage) -> None:
    if not obstacle(stage):
        _start_unless_moved(stage)


@transaction.atomic
def _start_unless_moved(stage: Stage) -> None:
    """An organiser may have extended its deadline, or put off its start, this very moment."""
    lock_competition(stage.competition_id)
    same = Stage.objects.filter(pk=stage.pk, starts_at=stage.starts_at, follows_on=stage.follows_on).first()
    if same and not obstacle(same):
        start(same)


def advance(stage: Stage) -> None:
    if stage.state == State.FINISHED:
        reopen(stage)
    if stage.state == State.STARTING:
        pin(stage)
    if stage.state != State.RUNNING:
        return
    _drop_retired(stage)
    more = planning.plan(stage)
    if stage.learning:
        learning.seal(stage)
    lifecycle.unblock_stage(stage)
    if not more:
        _finish(stage)


def reopen(stage: Stage) -> None:
    """Let the coordinator look for more to play. It finishes the stage again if there is nothing."""
    if not stage.competition.imported:
        move(stage, State.FINISHED, State.RUNNING)


def pin(stage: Stage, wait: bool = True) -> None:
    """Fix who plays, and with which version, once all that arrived in time has been stored and built."""
    deadline = awaited_until(stage)
    if _is_open_to_all(stage):
        wait = False
    elif wait and _may_have_requests_waiting(stage, deadline):
        return

    def field() -> list[pinning.Pick]:
        return qualifying.field(stage, pinning.picks(stage, stage.started_at, built_only=not wait))

    if unsettled_before(stage) or any(pick.is_building for pick in field() + references.picks(stage)):
        return
    with transaction.atomic():
        lock_competition(stage.competition_id)
        chosen = field()
        yardsticks = references.picks(stage)
        map_ids = list(maps_due(stage).values_list("pk", flat=True))
        if unsettled_before(stage) or any(pick.is_building for pick in chosen + yardsticks):
            return
        fresh = Stage.objects.select_related("competition").get(pk=stage.pk)
        if len(chosen) < _fewest(stage) or not map_ids or _misfit(fresh):
            move(stage, State.STARTING, State.PENDING, started_at=None)
        elif fresh.state == State.STARTING:
            _enter(stage, chosen, yardsticks)
            move(stage, State.STARTING, State.RUNNING, map_ids=map_ids, terms=terms.stored(terms.due_for(fresh)))


def _enter(stage: Stage, chosen: list[pinning.Pick], yardsticks: list[pinning.Pick]) -> None:
    entries = Entry.objects.bulk_create(
        Entry(
            stage=stage,
            entrant=pick.entrant,
            version_id=pick.version_id,
            seeding=seeding,
            is_reference=seeding > len(chosen),
            starting_data_at=pick.entrant.bot.starting_data_at,
        )
        for seeding, pick in enumerate(chosen + yardsticks, start=1)
    )
    Snapshot.objects.bulk_create(
        Snapshot(entry=entry, round_number=1, files=entry.entrant.bot.starting_data) for entry in entries
    )


def _may_have_requests_waiting(stage: Stage, deadline: datetime | None) -> bool:
    if deadline and timedelta() <= timezone.now() - deadline < GRACE:
        return True
    # Until its start, even after its deadline, a bot may be withdrawn and the deadline may be extended.
    return stage.started_at is not None and not waiting_requests.settled_until(stage.started_at)


def unsettled_before(stage: Stage) -> Stage | None:
    """An earlier stage that is playing, perhaps again after a ruling. Nobody qualifies from half a table."""
    return stage.competition.stages.filter(number__lt=stage.number).exclude(state=State.FINISHED).last()


def _is_open_to_all(stage: Stage) -> bool:
    return stage.takes_new_versions and stage.take is None


def _fewest(stage: Stage) -> int:
    if _is_open_to_all(stage):
        return 0
    return 1 if stage.has_set_matches else terms.game_of_stage(stage).fewest_seats


def _drop_retired(stage: Stage) -> None:
    """A lost lease or an undone ruling can put a match back in line after its bot has retired.

    A disqualified bot's matches are left to `enforcement`, which reads the rulings under the competition's lock.
    """
    waiting = Match.objects.filter(stage=stage, state__in=[Match.State.BLOCKED, Match.State.READY, Match.State.FAILED])
    retired = Bot.objects.filter(retired_at__isnull=False)
    if keys := list(Entry.objects.filter(entrant__bot__in=retired, stage=stage).values_list("pk", flat=True)):
        corrections.void(waiting.filter(Exists(Seat.objects.filter(match=OuterRef("pk"), entry__in=keys))), None)


def _finish(stage: Stage) -> None:
    """A failed match keeps its stage open until an organiser reruns or voids it: no result goes missing unseen."""
    unplayed = Match.objects.filter(stage=stage, state__in=UNPLAYED)
    if unplayed.exists():
        return
    if stage.learning:
        learning.seal(stage)
    with transaction.atomic():
        lock_competition(stage.competition_id)
        # An organiser may just have given it more to play.
        stage.refresh_from_db()
        if stage.state == State.RUNNING and not planning.plan(stage) and not unplayed.exists():
            move(stage, State.RUNNING, State.FINISHED, finished_at=stage.finished_at or timezone.now())
