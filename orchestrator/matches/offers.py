"""Keeps a bounded window of ready work in Celery. A message only names the work, so Redis may lose it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone

from orchestrator.infra.guard import UNGUARDED, Guard
from orchestrator.models import (
    Attempt,
    BuildAttempt,
    Lease,
    Match,
    Rebuild,
    SourceAttempt,
    SourceJob,
    Stage,
    Version,
    Worker,
)
from workers.contract import BATCHES_FEATURE, BUILD_TASK, PLAY_TASK, SOURCE_TASK

from . import claims, terms
from .batches import BATCHES_A_SLOT, Line, batch_size
from .leases import Leased
from .waiting import URGENT_KINDS as URGENT_KINDS
from .waiting import Work, due, in_turns, only_stages_wait, people_waiting, urgent_work, waiting_state

# Celery priorities on Redis: lower goes first.
URGENT = 0
NORMAL = 6
UNCLAIMED_WHILE_IDLE = timedelta(seconds=5)
UNCLAIMED_WHILE_BUSY = timedelta(minutes=2)
PER_SLOT = 32
"""The most offers that may wait for each slot, however short the matches. A batch is one offer."""
PASSES_AHEAD = 5
"""The window holds what workers take in this many passes."""
BATCHED_PASSES_AHEAD = 2
"""Passes are far apart while batches wait, and a large window would leave too few matches ready to fill them."""
RECENT_ATTEMPTS = 50
TASKS: dict[type[Leased], str] = {Match: PLAY_TASK, Version: BUILD_TASK, Rebuild: BUILD_TASK, SourceJob: SOURCE_TASK}

Send = Callable[[str, str, str, int], None]
"""Publishes a task name and a public id, or a batch's with commas between, to a queue with a priority."""


@dataclass
class Pool:
    """The workers that share a queue."""

    queue: str
    abilities: frozenset[str]
    slots: int
    room: int = 0
    workers: set[int] = field(default_factory=set)

    def can_do(self, needs: str) -> bool:
        return not needs or self.abilities.issuperset(needs.split(","))


@dataclass(frozen=True)
class Lane:
    """Matches that take their turn together: a stage's, or those of all strength tests."""

    stage: int | None
    matches: QuerySet[Match]
    pools: list[Pool]
    """Those that have what its terms need."""
    features: set[str]

    def is_busy(self) -> bool:
        in_hand = self.matches.filter(state__in=[Match.State.READY, Match.State.RUNNING])
        kinds = in_hand.order_by().values_list("needs", flat=True).distinct()
        return any(pool.can_do(needs) for needs in kinds for pool in self.pools)


@dataclass
class Offers:
    send: Send
    well_stocked: bool = False
    """Matches are shorter than a pass, and every queue has been filled for the next PASSES_AHEAD."""
    _left_waiting: Counter[str] = field(default_factory=Counter)
    """Offers in each queue after the last pass: only to size the window, so losing it does no harm."""
    _behind: set[int] = field(default_factory=set)
    """Offered matches that are not the first of their batch. Likewise only to size the window."""
    _served: list[int | None] | None = None
    """Stages by when they were last offered a match, the latest last. None among them stands for strength tests."""

    @property
    def _holds_batches(self) -> bool:
        """The offers that were left waiting have at least two matches each, on average."""
        return len(self._behind) >= self._left_waiting.total() > 0

    def top_up(self, stages: Sequence[Stage], guard: Guard = UNGUARDED) -> None:
        pools = _pools()
        self.well_stocked = False
        if not pools:
            return
        only_stages = only_stages_wait()
        had_batches = self._holds_batches
        waiting, self._behind = _waiting_after_expiry([Match] if only_stages else list(TASKS), pools, self._behind)
        taken = self._left_waiting - waiting
        ahead = BATCHED_PASSES_AHEAD if had_batches else PASSES_AHEAD
        for pool in pools:
            # Short matches empty the window between passes, so it grows with what was taken since the last.
            window = min(2 * pool.slots + ahead * taken[pool.queue], PER_SLOT * pool.slots)
            pool.room = window - waiting[pool.queue]

        lanes = _lanes(stages, pools, guard)
        offered: Counter[str] = Counter()
        if not only_stages:
            offered += self._offer_to_people(pools) + self._offer_urgent(pools, lanes, guard)
        if any(pool.room > 0 for pool in pools):
            lines = {lane.stage: _line(lane) for lane in self._longest_unserved_first(lanes)}
            offered += self._offer(_in_turns(list(lines.values()), pools), pools, NORMAL, lines)
        self._left_waiting = waiting + offered
        are_short = self._holds_batches or all(taken[pool.queue] >= pool.slots for pool in pools)
        self.well_stocked = are_short and all(pool.room <= 0 for pool in pools)

    def _longest_unserved_first(self, lanes: list[Lane]) -> list[Lane]:
        """A pass seldom has room for a whole number of turns, so it starts where the last one stopped."""
        if self._served is None:
            recent = Attempt.objects.order_by("-pk").values_list("match__stage", flat=True)[:RECENT_ATTEMPTS]
            latest_first: list[int | None] = list(dict.fromkeys(recent))
            self._served = latest_first[::-1]
        places = {stage: place for place, stage in enumerate(self._served)}
        lanes = sorted(lanes, key=lambda lane: places.get(lane.stage, -1))
        self._served = [lane.stage for lane in lanes]
        return lanes

    def _offer_to_people(self, pools: list[Pool]) -> Counter[str]:
        """Such a game needs a slot only for an instant, to start beside it."""
        games, room = people_waiting()
        doable = [work for work in games if any(pool.can_do(work.needs) for pool in pools)]
        return self._offer(doable[:room], pools, URGENT)

    def _offer_urgent(self, pools: list[Pool], lanes: list[Lane], guard: Guard) -> Counter[str]:
        """Someone is watching these, so they jump the queue; but they leave a busy tournament half of the slots."""
        urgent = urgent_work(guard)
        doable = [work for work in urgent.waiting if any(pool.can_do(work.needs) for pool in pools)]
        if not doable:
            return Counter()
        slots = sum(pool.slots for pool in pools)
        stages = [lane for lane in lanes if lane.stage]
        # An idle stage may have matches again at any moment, so nothing is left queueing ahead of it.
        allowed = slots if stages else 2 * slots
        if any(lane.is_busy() for lane in stages):
            allowed = max(slots // 2, 1)
        quota = max(allowed - urgent.under_way.total(), 0)
        if len(doable) > quota > 0:
            doable = in_turns(doable, urgent.under_way)
        return self._offer(doable[:quota], pools, URGENT)

    def _offer(
        self, works: Iterable[Work], pools: list[Pool], priority: int, lines: Mapping[int | None, Line] | None = None
    ) -> Counter[str]:
        """A work that comes from one of the `lines` may take those behind it along."""
        messages: dict[tuple[type[Leased], str], list[list[Work]]] = defaultdict(list)
        for work in works:
            able = [pool for pool in pools if pool.can_do(work.needs)]
            untried = [pool for pool in able if pool.workers - work.avoid]
            if open_pools := [pool for pool in untried or able if pool.room > 0 or priority == URGENT]:
                pool = max(open_pools, key=lambda pool: pool.room / pool.slots)
                pool.room -= 1
                behind = []
                if lines and BATCHES_FEATURE in pool.abilities:
                    behind = lines[work.stage].take_behind(work, pool.can_do)
                self._behind.update(other.pk for other in behind)
                messages[work.model, pool.queue].append([work, *behind])
                if priority == NORMAL and self._served:
                    self._served.remove(work.stage)
                    self._served.append(work.stage)
        offered: Counter[str] = Counter()
        for (model, queue), batches in messages.items():
            # Marked first: a message that is then lost is found by its age, like any other.
            keys = [work.pk for batch in batches for work in batch]
            rows = model.objects.filter(pk__in=keys, state=waiting_state(model))
            rows.update(offered_at=timezone.now(), offered_to=queue)
            for batch in batches:
                self.send(TASKS[model], ",".join(work.public_id for work in batch), queue, priority)
            offered[queue] += len(batches)
        return offered


def _pools() -> list[Pool]:
    pools: dict[str, Pool] = {}
    for key, queue, abilities, slots in Worker.objects.available().values_list("pk", "queue", "abilities", "slots"):
        pool = pools.setdefault(queue, Pool(queue, frozenset(abilities), 0))
        pool.slots += slots
        pool.workers.add(key)
    return list(pools.values())


def _lanes(stages: Sequence[Stage], pools: list[Pool], guard: Guard) -> list[Lane]:
    lanes = []
    for stage in stages:
        pinned = guard.run("Offering the matches of", partial(terms.of_stage, stage), stage)
        if pinned and not stage.competition.paused:
            features = terms.needs_of(pinned)
            able = [pool for pool in pools if pool.abilities >= features]
            lanes.append(Lane(stage.pk, Match.objects.filter(stage=stage.pk), able, features))
    return [*lanes, Lane(None, Match.objects.filter(stage=None, kind=Match.Kind.TEST), pools, set())]


def _waiting_after_expiry(
    models: Sequence[type[Leased]], pools: Sequence[Pool], behind: set[int]
) -> tuple[Counter[str], set[int]]:
    """Count the offers in each queue, and say which of the matches `behind` others in a batch still wait.

    An offer that is old although its queue has a free slot was lost: forget it.
    """
    now = timezone.now()
    slots = {pool.queue: pool.slots for pool in pools}
    running: Counter[str] | None = None
    waiting: Counter[str] = Counter()
    still_behind = set()
    for model in models:
        rows = model.objects.filter(state=waiting_state(model))
        lost = []
        for pk, queue, offered_at in rows.exclude(offered_at=None).values_list("pk", "offered_to", "offered_at"):
            age = abs(now - (offered_at or now))  # The clock may have been set back.
            if age > UNCLAIMED_WHILE_IDLE and running is None:
                running = _running()
            idle = running is not None and running[queue] < slots.get(queue, 0)
            if queue not in slots or age > (UNCLAIMED_WHILE_IDLE if idle else UNCLAIMED_WHILE_BUSY):
                lost.append(pk)
            elif model is Match and pk in behind:
                still_behind.add(pk)
            else:
                waiting[queue] += 1
        if lost:
            rows.filter(pk__in=lost).update(offered_at=None)
    return waiting, still_behind


def _running() -> Counter[str]:
    """Busy slots by queue."""
    running: Counter[str] = Counter()
    for rows in (Attempt.objects.filter(is_queued=False), BuildAttempt.objects.all(), SourceAttempt.objects.all()):
        attempts = rows.filter(state=Lease.State.RUNNING).values_list("worker__queue").annotate(Count("pk"))
        running.update(dict(attempts))
    beside = Attempt.objects.filter(state=Lease.State.RUNNING, match__kind=Match.Kind.PERSON)
    return running - Counter(beside.values_list("worker__queue", flat=True))


def _in_turns(lines: list[Line], pools: list[Pool]) -> Iterator[Work]:
    """From the front of each line in turn, for as long as any pool has room."""
    while lines := [line for line in lines if line.works]:
        for line in lines:
            if all(pool.room <= 0 for pool in pools):
                return
            yield line.works.popleft()


def _line(lane: Lane) -> Line:
    pools = [pool for pool in lane.pools if pool.room > 0]
    room = sum(pool.room for pool in pools)
    ready = lane.matches.filter(due(), state=Match.State.READY, offered_at=None)
    takes_batches = any(BATCHES_FEATURE in pool.abilities for pool in pools)
    size = batch_size(lane.stage) if lane.stage and takes_batches else 1
    works = _playable(lane, ready, pools, room * size)
    if size == 1:
        return Line(works)
    slots = sum(pool.slots for pool in lane.pools)
    return Line(works, size, ready[: (room + BATCHES_A_SLOT * slots) * size].count(), slots)


def _playable(lane: Lane, ready: QuerySet[Match], pools: list[Pool], most: int) -> Iterator[Work]:
    """The oldest matches that one of these pools can play. Those that none can must not hold up the rest."""
    oldest = ready.order_by("pk").values_list("pk", "public_id", "needs", "failed_on", "retry_at")
    rows = list(oldest[:most])
    if not all(pool.can_do(needs) for _, _, needs, _, _ in rows for pool in pools):
        kinds = set(ready.values_list("needs", flat=True).distinct())
        found: dict[int, tuple[int, str, str, Any, Any]] = {}
        for pool in pools:
            doable = oldest.filter(needs__in=[needs for needs in kinds if pool.can_do(needs)])
            found |= {row[0]: row for row in doable[:most]}
        rows = [found[key] for key in sorted(found)]
    for key, public_id, needs, failed_on, retry_at in rows:
        needs = claims.with_features(needs, lane.features)
        avoid = claims.avoided(failed_on)
        yield Work(Match, key, public_id, needs, avoid, stage=lane.stage, was_tried=retry_at is not None)
