"""Keeps a bounded window of ready work in Celery. A message only names the work, so Redis may lose it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import chain, zip_longest

from django.db.models import Count, QuerySet
from django.utils import timezone

from orchestrator.catalogue import build_needs
from orchestrator.models import Attempt, BuildAttempt, Lease, Match, Stage, Version, Worker
from workers.contract import BUILD_TASK, PLAY_TASK

# Celery priorities on Redis: lower goes first.
URGENT = 0
NORMAL = 6
UNCLAIMED_WHILE_IDLE = timedelta(seconds=5)
UNCLAIMED_WHILE_BUSY = timedelta(minutes=2)
PER_SLOT = 32
"""The most offers that may wait for each slot, however short the matches."""
PASSES_AHEAD = 3
"""The window holds what workers take in this many passes."""
URGENT_KINDS = (Match.Kind.TRIAL, Match.Kind.PRACTICE)

Send = Callable[[str, str, str, int], None]
"""Publishes a task name and a public id to a queue with a priority."""


@dataclass(frozen=True)
class Work:
    model: type[Match] | type[Version]
    pk: int
    public_id: str
    needs: str


@dataclass
class Pool:
    """The workers that share a queue."""

    queue: str
    abilities: frozenset[str]
    slots: int
    room: int = 0

    def can_do(self, needs: str) -> bool:
        return not needs or self.abilities.issuperset(needs.split(","))


@dataclass
class Offers:
    send: Send
    well_stocked: bool = False
    """Matches are shorter than a pass, and every queue has been filled for the next PASSES_AHEAD."""
    _left_waiting: Counter[str] = field(default_factory=Counter)
    """Offers in each queue after the last pass: only to size the window, so losing it does no harm."""

    def top_up(self, stages: Sequence[Stage]) -> None:
        pools = _pools()
        self.well_stocked = False
        if not pools:
            return
        waiting = _waiting_after_expiry(pools)
        taken = self._left_waiting - waiting
        for pool in pools:
            # Short matches empty the window between passes, so it grows with what was taken since the last.
            window = min(2 * pool.slots + PASSES_AHEAD * taken[pool.queue], PER_SLOT * pool.slots)
            pool.room = window - waiting[pool.queue]

        stage_ids = [stage.pk for stage in stages if not stage.competition.paused]
        offered = self._offer_urgent(pools, competing=bool(stage_ids))
        if any(pool.room > 0 for pool in pools):
            ready = Match.objects.filter(state=Match.State.READY, offered_at=None)
            lanes = [*(ready.filter(stage=pk) for pk in stage_ids), ready.filter(stage=None, kind=Match.Kind.TEST)]
            turns = zip_longest(*(_playable(lane, pools) for lane in lanes))
            offered += self._offer([work for work in chain(*turns) if work], pools, NORMAL)
        self._left_waiting = waiting + offered
        self.well_stocked = all(pool.room <= 0 and taken[pool.queue] >= pool.slots for pool in pools)

    def _offer_urgent(self, pools: list[Pool], competing: bool) -> Counter[str]:
        """Someone is watching these, so they jump the queue; but they leave a tournament half of the slots."""
        casual = Match.objects.filter(stage=None, kind__in=URGENT_KINDS, state__in=["ready", "running"])
        builds = Version.objects.filter(state__in=[Version.State.QUEUED, Version.State.BUILDING])
        rows = [
            (Work(Match, pk, public_id, needs), state == Match.State.READY and offered_at is None)
            for pk, public_id, needs, state, offered_at in casual.order_by("pk").values_list(
                "pk", "public_id", "needs", "state", "offered_at"
            )
        ] + [
            (Work(Version, pk, public_id, build_needs(game, language)), state == "queued" and offered_at is None)
            for pk, public_id, game, language, state, offered_at in builds.order_by("pk").values_list(
                "pk", "public_id", "bot__game", "language", "state", "offered_at"
            )
        ]
        slots = sum(pool.slots for pool in pools)
        allowed = max(slots // 2, 1) if competing else 2 * slots
        quota = allowed - sum(not unoffered for _, unoffered in rows)
        waiting = [work for work, unoffered in rows if unoffered]
        doable = [work for work in waiting if any(pool.can_do(work.needs) for pool in pools)]
        if len(doable) > quota > 0:
            # An upload may have a deadline to meet, so it goes before anyone's practice.
            practice = set(casual.filter(kind=Match.Kind.PRACTICE).values_list("pk", flat=True))
            doable.sort(key=lambda work: work.model is Match and work.pk in practice)
        return self._offer(doable[: max(quota, 0)], pools, URGENT)

    def _offer(self, works: Sequence[Work], pools: list[Pool], priority: int) -> Counter[str]:
        batches: dict[tuple[type[Match] | type[Version], str], list[Work]] = defaultdict(list)
        for work in works:
            able = [pool for pool in pools if pool.can_do(work.needs) and (pool.room > 0 or priority == URGENT)]
            if able:
                pool = max(able, key=lambda pool: pool.room / pool.slots)
                pool.room -= 1
                batches[work.model, pool.queue].append(work)
        offered: Counter[str] = Counter()
        for (model, queue), batch in batches.items():
            # Marked first: a message that is then lost is found by its age, like any other.
            waiting = Match.State.READY if model is Match else Version.State.QUEUED
            rows = model.objects.filter(pk__in=[work.pk for work in batch], state=waiting)
            rows.update(offered_at=timezone.now(), offered_to=queue)
            for work in batch:
                self.send(PLAY_TASK if model is Match else BUILD_TASK, work.public_id, queue, priority)
            offered[queue] += len(batch)
        return offered


def _pools() -> list[Pool]:
    pools: dict[str, Pool] = {}
    for queue, abilities, slots in Worker.objects.available().values_list("queue", "abilities", "slots"):
        pools.setdefault(queue, Pool(queue, frozenset(abilities), 0)).slots += slots
    return list(pools.values())


def _waiting_after_expiry(pools: Sequence[Pool]) -> Counter[str]:
    """Count the offers in each queue. One that is old although its queue has a free slot was lost: forget it."""
    now = timezone.now()
    slots = {pool.queue: pool.slots for pool in pools}
    running: Counter[str] | None = None
    waiting: Counter[str] = Counter()
    for rows in (Match.objects.filter(state=Match.State.READY), Version.objects.filter(state=Version.State.QUEUED)):
        lost = []
        for pk, queue, offered_at in rows.exclude(offered_at=None).values_list("pk", "offered_to", "offered_at"):
            age = now - (offered_at or now)
            if age > UNCLAIMED_WHILE_IDLE and running is None:
                running = _running()
            idle = running is not None and running[queue] < slots.get(queue, 0)
            if queue not in slots or age > (UNCLAIMED_WHILE_IDLE if idle else UNCLAIMED_WHILE_BUSY):
                lost.append(pk)
            else:
                waiting[queue] += 1
        if lost:
            rows.filter(pk__in=lost).update(offered_at=None)
    return waiting


def _running() -> Counter[str]:
    """Busy slots by queue."""
    running: Counter[str] = Counter()
    for model in (Attempt, BuildAttempt):
        attempts = model.objects.filter(state=Lease.State.RUNNING).values_list("worker__queue").annotate(Count("pk"))
        running.update(dict(attempts))
    return running


def _playable(lane: QuerySet[Match], pools: Sequence[Pool]) -> Iterator[Work]:
    """The oldest matches that some pool with room can play. Those that none can must not hold up the rest."""
    pools = [pool for pool in pools if pool.room > 0]
    room = sum(pool.room for pool in pools)
    rows = list(lane.order_by("pk").values_list("pk", "public_id", "needs")[:room])
    if not all(pool.can_do(needs) for _, _, needs in rows for pool in pools):
        kinds = set(lane.values_list("needs", flat=True).distinct())
        found: set[tuple[int, str, str]] = set()
        for pool in pools:
            doable = lane.filter(needs__in=[needs for needs in kinds if pool.can_do(needs)])
            found.update(doable.order_by("pk").values_list("pk", "public_id", "needs")[:room])
        rows = sorted(found)
    return (Work(Match, *row) for row in rows)
