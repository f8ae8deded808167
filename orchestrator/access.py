"""Who may see and do what. Every read and every command starts from one of these querysets or look-ups.

What is hidden raises the same NotFound as what is missing.
"""

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from .errors import Forbidden, NotFound
from .models import (
    BlockTally,
    Bot,
    Competition,
    Draft,
    Entrant,
    Entry,
    EntryTally,
    Match,
    Membership,
    PairTally,
    PlaceTally,
    RatingPoint,
    Removal,
    Round,
    RoundTally,
    Snapshot,
    Stage,
    StrengthTest,
    Team,
)

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class Viewer:
    """The person behind a read or a command."""

    user_id: int | None = None
    is_admin: bool = False
    """Runs the site, and counts as an organiser of every competition."""
    may_organise: bool = False
    """May create competitions."""
    guest_of: int | None = None
    """A private competition that this nameless viewer may watch: live pages are rendered once for all members."""


VISITOR = Viewer()
SYSTEM = Viewer(is_admin=True, may_organise=True)
"""The coordinator, and whoever runs a command beside the data folder."""


def viewer_of(user: Any) -> Viewer:
    if not (user.is_authenticated and user.is_active):
        return VISITOR
    return Viewer(user.pk, user.is_superuser, user.is_superuser or user.is_organiser)


def one(rows: QuerySet[Row], **lookup: Any) -> Row:
    # PostgreSQL refuses to compare with a NUL, which no stored text holds.
    if any(isinstance(value, str) and "\0" in value for value in lookup.values()):
        raise NotFound
    for row in rows.filter(**lookup)[:1]:
        return row
    raise NotFound


def _built_once(query: Callable[[Viewer], QuerySet[Row]]) -> Callable[[Viewer], QuerySet[Row]]:
    """Keeps the query, and never its rows. A page asks for the same one many times, and it is slow to put together.

    Each thread has its own, since Django changes a subquery while it writes its SQL.
    """
    kept = lru_cache(64)(lambda viewer, _thread: query(viewer))

    @wraps(query)
    def fresh(viewer: Viewer) -> QuerySet[Row]:
        return kept(viewer, threading.get_ident()).all()

    return fresh


def signed_in(actor: Viewer) -> int:
    if actor.user_id is None:
        raise Forbidden("Sign in first.")
    return actor.user_id


# Competitions


def organised_competitions(viewer: Viewer) -> QuerySet[Competition]:
    if viewer.is_admin:
        return Competition.objects.all()
    return Competition.objects.filter(organisers=viewer.user_id) if viewer.user_id else Competition.objects.none()


@_built_once
def visible_competitions(viewer: Viewer) -> QuerySet[Competition]:
    if viewer.is_admin:
        return Competition.objects.all()
    if viewer.user_id is None:
        return Competition.objects.filter(Q(is_public=True) | Q(pk=viewer.guest_of))
    removed_from = Removal.objects.filter(user=viewer.user_id).values("competition")
    entered = Entrant.objects.filter(bot__in=own_bots(viewer), withdrawn_at=None).exclude(competition__in=removed_from)
    return Competition.objects.filter(
        Q(is_public=True)
        | Q(pk__in=organised_competitions(viewer))
        | Q(pk__in=Membership.objects.filter(user=viewer.user_id).values("competition"))
        | Q(pk__in=entered.values("competition"))
    )


def organises(viewer: Viewer, competition_id: int | None) -> bool:
    """What belongs to no competition is an administrator's alone."""
    if competition_id is None:
        return viewer.is_admin
    return viewer.is_admin or organised_competitions(viewer).filter(pk=competition_id).exists()


def competition_to_organise(actor: Viewer, slug: str) -> Competition:
    competition = one(visible_competitions(actor), slug=slug)
    if not organises(actor, competition.pk):
        raise Forbidden(f"Only an organiser of {competition.name} can do that.")
    return competition


@dataclass(frozen=True)
class CompetitionAccess:
    """What one viewer may see of one competition: everything for its organisers, released rounds for the rest."""

    viewer: Viewer
    competition: Competition
    sees_hidden: bool

    def state(self, stage: Stage) -> str:
        return stage.state if self.sees_hidden else stage.public_state

    def entries(self, stage: Stage) -> QuerySet[Entry]:
        """Who plays in a stage tells who did well in the one before."""
        shown = self.state(stage) in (Stage.State.RUNNING, Stage.State.FINISHED)
        return Entry.objects.filter(stage=stage) if shown else Entry.objects.none()

    def rounds(self, stage: Stage) -> QuerySet[Round]:
        return self._released(Round.objects.filter(stage=stage, superseded=False), "released")

    def matches(self, stage: Stage | None = None) -> QuerySet[Match]:
        matches = Match.objects.filter(stage=stage) if stage else Match.objects.filter(competition=self.competition)
        return self._released(matches, "round__released")

    def pair_tallies(self, stage: Stage, of: Collection[int] | None = None) -> QuerySet[PairTally]:
        return self._released(PairTally.objects.filter(_within(stage, of)), "released")

    def entry_tallies(self, stage: Stage, of: Collection[int] | None = None) -> QuerySet[EntryTally]:
        return self._released(EntryTally.objects.filter(_within(stage, of)), "released")

    def place_tallies(self, stage: Stage, of: Collection[int] | None = None) -> QuerySet[PlaceTally]:
        return self._released(PlaceTally.objects.filter(_within(stage, of)), "released")

    def round_tallies(self, stage: Stage, of: Collection[int] | None = None) -> QuerySet[RoundTally]:
        return self._released(RoundTally.objects.filter(_within(stage, of)), "round__released")

    def block_tallies(self, stage: Stage, of: Collection[int] | None = None) -> QuerySet[BlockTally]:
        return self._released(BlockTally.objects.filter(_within(stage, of)), "released")

    def rating_points(self, stage: Stage, of: Collection[int] | None = None) -> QuerySet[RatingPoint]:
        points = RatingPoint.objects.filter(Q(round__stage=stage) if of is None else Q(entry__in=of))
        return self._released(points, "round__released")

    def snapshots(self, entry: Entry) -> QuerySet[Snapshot]:
        """For the bot's keepers only. A snapshot tells of the round before it, so that round must be released."""
        if not self.entries(entry.stage).filter(pk=entry.pk, entrant__bot__in=readable_bots(self.viewer)).exists():
            return Snapshot.objects.none()
        if self.sees_hidden:
            return entry.snapshots.all()
        if entry.stage.secret_maps.exists():
            return Snapshot.objects.none()  # A bot can copy a map into its files.
        last = self.rounds(entry.stage).last()
        return entry.snapshots.filter(round_number__lte=last.number + 1 if last else 1)

    def _released(self, rows: QuerySet[Row], switch: str) -> QuerySet[Row]:
        return rows if self.sees_hidden else rows.filter(**{switch: True})


def _within(stage: Stage, entries: Collection[int] | None) -> Q:
    """`entries` are the stage's own. Given both conditions, SQLite would read all of the stage's rows."""
    return Q(stage=stage) if entries is None else Q(entry__in=entries)


def access_to(viewer: Viewer, slug: str) -> CompetitionAccess:
    competition = one(visible_competitions(viewer), slug=slug)
    return CompetitionAccess(viewer, competition, organises(viewer, competition.pk))


# Bots


def all_bots() -> QuerySet[Bot]:
    """Without those that an unfinished import has made, and those that stand for a person or a draft."""
    published = Entrant.objects.filter(competition__drafted_at=None).values("bot")
    bots = Bot.objects.filter(~Q(kind=Bot.Kind.IMPORTED) | Q(pk__in=published))
    return bots.exclude(kind__in=[Bot.Kind.PERSON, Bot.Kind.DRAFT])


@_built_once
def own_bots(viewer: Viewer) -> QuerySet[Bot]:
    """The bots that the viewer may change: their own and their teams'."""
    if viewer.user_id is None:
        return Bot.objects.none()
    own = Q(owner=viewer.user_id, team=None) | Q(team__in=Team.objects.filter(members=viewer.user_id))
    return Bot.objects.filter(own).exclude(kind=Bot.Kind.DRAFT)


@_built_once
def readable_bots(viewer: Viewer) -> QuerySet[Bot]:
    """The bots whose source, logs and learning files the viewer may read: as an owner, or as an organiser."""
    if viewer.is_admin:
        return all_bots().filter(erased_at=None)
    entered = Entrant.objects.filter(competition__in=organised_competitions(viewer))
    return Bot.objects.filter(Q(pk__in=own_bots(viewer)) | Q(pk__in=entered.values("bot")), erased_at=None)


@_built_once
def visible_bots(viewer: Viewer) -> QuerySet[Bot]:
    if viewer.is_admin:
        return all_bots()
    entered = Entrant.objects.filter(competition__in=visible_competitions(viewer))
    return Bot.objects.filter(
        Q(is_public=True, kind__in=[Bot.Kind.UPLOADED, Bot.Kind.HOUSE])
        | Q(pk__in=own_bots(viewer))
        | Q(pk__in=entered.values("bot"))
    )


def bot_to_change(actor: Viewer, bot_id: str) -> Bot:
    bot = one(visible_bots(actor), public_id=bot_id)
    if not (actor.is_admin or own_bots(actor).filter(pk=bot.pk).exists()):
        raise Forbidden(f"Only an owner of {bot.name} can do that.")
    return bot


# Drafts


def own_drafts(viewer: Viewer) -> QuerySet[Draft]:
    """Those of the viewer's bots, and those that they began from a starter. No organiser sees what is not submitted."""
    if viewer.user_id is None:
        return Draft.objects.none()
    return Draft.objects.filter(Q(bot__in=own_bots(viewer)) | Q(bot=None, author=viewer.user_id), discarded_at=None)


def own_stand_ins(viewer: Viewer) -> QuerySet[Bot]:
    """The bots whose versions are the tries of the viewer's drafts."""
    return Bot.objects.filter(pk__in=own_drafts(viewer).values("stand_in"))


def draft_to_change(actor: Viewer, draft_id: str) -> Draft:
    signed_in(actor)
    drafts = Draft.objects.filter(discarded_at=None) if actor.is_admin else own_drafts(actor)
    return one(drafts.select_related("bot", "stand_in", "base__bot", "job").defer("base__log"), public_id=draft_id)


# Matches


@_built_once
def visible_matches(viewer: Viewer) -> QuerySet[Match]:
    """For finding a match by its id. Trial, practice and test matches are private to the bot that asked."""
    if viewer.is_admin:
        return Match.objects.exclude(competition__in=Competition.with_drafts.exclude(drafted_at=None))
    return Match.objects.filter(
        Q(round__released=True, competition__in=visible_competitions(viewer))
        | Q(competition__in=organised_competitions(viewer))
        | Q(bot__in=readable_bots(viewer))
        | Q(bot__in=own_stand_ins(viewer))
        | Q(kind=Match.Kind.PERSON, requested_by=viewer.user_id or 0)
    )


def sees_play(viewer: Viewer, match: Match) -> bool:
    """For a match that the viewer can find: whether they may know what happened in it, beyond its result.

    That is its map, seed, frames, replay, record and logs, and any words of its referee or its bots. On a secret map
    those are for the competition's organisers alone, for ever: no release and no archiving changes it.
    """
    return match.map.secret_of_id is None or organises(viewer, match.competition_id)


def visible_tests(viewer: Viewer) -> QuerySet[StrengthTest]:
    return StrengthTest.objects.filter(new__bot__in=readable_bots(viewer))
