"""What the editor in the browser shows: a draft, its files, and its latest try. All of it is for the draft's owners."""

import posixpath
from dataclasses import dataclass
from datetime import datetime

from games.interface import Game
from orchestrator import access
from orchestrator.access import Viewer, draft_to_change
from orchestrator.bots import source_jobs
from orchestrator.bots.opponents import HOUSE, SELF, rehearsed
from orchestrator.catalogue import game_in, game_named
from orchestrator.models import Competition, Draft, Match, SourceJob, Version
from orchestrator.reads import bots, practice
from orchestrator.reads.downloads import Download, stored_file, zipped
from orchestrator.reads.entering import is_admitted, takes_entries
from orchestrator.reads.games import game_title


@dataclass(frozen=True)
class DraftLine:
    id: str
    game: str
    game_title: str
    bot_id: str
    """Empty until it has been submitted, if it began as a starter."""
    bot_name: str
    starter: str
    base: int | None
    """The number of the version that it was opened from, or last submitted as."""
    is_changed: bool
    changed_at: datetime


@dataclass(frozen=True)
class DraftDetail:
    line: DraftLine
    is_retired: bool
    opponents: dict[str, list[tuple[str, str]]]
    """By kind, each as (what a command takes, what a person reads)."""
    usual_opponent: str
    maps: list[str]
    generates_maps: bool
    to_enter: bots.CompetitionName | None
    """Where submitting it can enter its new bot."""


@dataclass(frozen=True)
class FileState:
    path: str
    revision: int
    size: int
    is_text: bool
    changed_by: str
    text: str | None
    """None if the asker has this revision already, or if it is not text."""


@dataclass(frozen=True)
class DraftState:
    revision: int
    files: list[FileState]
    is_changed: bool
    base: int | None
    newer: int | None
    """The number of the bot's newest version, if the draft did not come from that."""
    unpacking: bool
    problem: str
    """Why it has not been unpacked."""
    last_try: int
    """Counts its tries."""


@dataclass(frozen=True)
class Try:
    number: int
    build: bots.Build
    match_id: str
    bot_id: str
    """The draft's bot, if it has one."""


def own_drafts(viewer: Viewer) -> list[DraftLine]:
    """Those that hold work which has not been submitted. The latest first."""
    drafts = access.own_drafts(viewer).select_related("bot", "base").defer("base__log").order_by("-changed_at")
    return [_line(draft) for draft in drafts if draft.is_changed]


def draft_detail(viewer: Viewer, draft_id: str) -> DraftDetail:
    draft = draft_to_change(viewer, draft_id)
    like = rehearsed_by(viewer, draft)
    game = game_in(like) if like else game_named(draft.game)
    opponents = {"House bots": [(f"{HOUSE}{name}", name) for name in game.house_bots], "Your own": [(SELF, "itself")]}
    if draft.bot:
        choices = practice.choices(viewer, draft.bot.public_id)
        opponents["Your own"] += [(f"{draft.bot.public_id}@{each}", f"version {each}") for each in choices.versions]
        opponents["Other bots"] = choices.bots
    return DraftDetail(
        _line(draft),
        is_retired=bool(draft.bot and draft.bot.retired_at),
        opponents={kind: named for kind, named in opponents.items() if named and game.max_seats > 1},
        usual_opponent=usual_opponent(game),
        maps=[each.name for each in game.maps()[: practice.MAX_CHOICES]],
        generates_maps=game.generate_map is not None,
        to_enter=_to_enter(viewer, like) if like and not draft.bot else None,
    )


def draft_state(viewer: Viewer, draft_id: str, since: int = 0) -> DraftState:
    """With the text of each file that has changed after the revision `since`."""
    draft = draft_to_change(viewer, draft_id)
    texts = {
        (path, revision): text
        for path, revision, text in draft.files.filter(revision__gt=since, blob="").values_list(
            "path", "revision", "text"
        )
    }
    rows = draft.files.order_by("path").values_list("path", "revision", "size", "blob", "changed_by__username")
    files = [
        FileState(path, revision, size, not blob, who or "", texts.get((path, revision)))
        for path, revision, size, blob, who in rows
    ]
    if any(file.revision > draft.revision for file in files):
        return draft_state(viewer, draft_id, since)  # A file was saved between the queries.
    return DraftState(
        revision=draft.revision,
        files=files,
        is_changed=draft.is_changed,
        base=draft.base.number if draft.base else None,
        newer=newer_version(draft),
        unpacking=draft.job is not None and draft.job.state != SourceJob.State.FAILED,
        problem=source_jobs.obstacle(draft.job, with_host_details=viewer.is_admin) if draft.job else "",
        last_try=draft.stand_in.versions.order_by("number").values_list("number", flat=True).last() or 0,
    )


def latest_try(viewer: Viewer, draft_id: str) -> Try | None:
    draft = draft_to_change(viewer, draft_id)
    version = draft.stand_in.versions.select_related("bot").order_by("number").last()
    if version is None:
        return None
    matches = Match.objects.filter(bot=draft.stand_in, seats__version=version)
    match_id = matches.values_list("public_id", flat=True)[0]
    return Try(version.number, bots.build_of(viewer, version), match_id, draft.bot.public_id if draft.bot else "")


def draft_played_by(viewer: Viewer, bot_id: str) -> str | None:
    """The id of the viewer's draft whose stand-in this is."""
    drafts = access.own_drafts(viewer).filter(stand_in__public_id=bot_id)
    return drafts.values_list("public_id", flat=True).first()


def packed(viewer: Viewer, draft_id: str) -> Download:
    """What a try or a submission uploads. The same files always give the same bytes."""
    draft = draft_to_change(viewer, draft_id)
    files = {
        file.path: stored_file(file.blob, f"The file {file.path}") if file.blob else file.text.encode()
        for file in draft.files.all()
    }
    return Download(f"{posixpath.basename(draft.folder)}.zip", zipped(draft.folder, files).content)


def rehearsed_by(viewer: Viewer, draft: Draft) -> Competition | None:
    """For commands. The competition whose copy of the game, options and limits a try has."""
    if draft.bot:
        like = rehearsed(viewer, draft.bot)
        key = like.pk if like else None
    else:
        key = draft.competition_id
    return access.visible_competitions(viewer).filter(pk=key, archived_at=None).first() if key else None


def usual_opponent(game: Game) -> str:
    name = game.trial_opponent or next(iter(game.house_bots), "")
    return f"{HOUSE}{name}" if name and game.max_seats > 1 else SELF


def newer_version(draft: Draft) -> int | None:
    """For commands."""
    if not (draft.bot and draft.base):
        return None
    later = Version.objects.filter(bot=draft.bot, number__gt=draft.base.number)
    return later.order_by("number").values_list("number", flat=True).last()


def _line(draft: Draft) -> DraftLine:
    return DraftLine(
        id=draft.public_id,
        game=draft.game,
        game_title=game_title(draft.game),
        bot_id=draft.bot.public_id if draft.bot else "",
        bot_name=draft.bot.name if draft.bot else "",
        starter=draft.starter,
        base=draft.base.number if draft.base else None,
        is_changed=draft.is_changed,
        changed_at=draft.changed_at,
    )


def _to_enter(viewer: Viewer, competition: Competition) -> bots.CompetitionName | None:
    competition_access = access.access_to(viewer, competition.slug)
    is_open = is_admitted(competition_access) and takes_entries(competition_access)
    return bots.CompetitionName(competition.slug, competition.name) if is_open else None
