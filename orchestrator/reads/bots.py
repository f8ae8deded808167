"""A bot's own pages. Who it is and where it plays are public; its versions are for its keepers."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Max, OuterRef, Q, QuerySet, Subquery

from games.matches.parameters import Parameters
from orchestrator import access, audit
from orchestrator.access import Viewer, one
from orchestrator.bots import builds, languages
from orchestrator.bots.limits import upload_limits as upload_limits
from orchestrator.catalogue import advice_for, match_needs
from orchestrator.matches.runtimes import missing_runtime, needs_to_build
from orchestrator.models import Bot, Stage, Version, Worker
from orchestrator.reads.downloads import Download, stored_file
from orchestrator.reads.extensions import Deadline, late_windows
from orchestrator.reads.games import game_title, known_game
from orchestrator.reads.pinned import Pinned, pinned_versions
from workers.contract import FEATURES, LANGUAGES_ARE


@dataclass(frozen=True)
class BotSummary:
    id: str
    name: str
    hue: int
    game: str
    game_title: str
    kind: str
    description: str
    author: str
    team_id: str
    is_public: bool
    retired_at: datetime | None
    shipped_name: str = ""
    """For a house bot, what its game calls it."""
    has_working_version: bool = True

    @property
    def as_opponent(self) -> str:
        """How a person names it in order to play it by hand. Empty if nobody can."""
        game = known_game(self.game)
        if self.retired_at or not (game and game.playable):
            return ""
        if self.kind == Bot.Kind.HOUSE:
            return f"house:{self.shipped_name or self.name}"
        return self.id if self.kind == Bot.Kind.UPLOADED and self.has_working_version else ""


@dataclass(frozen=True)
class OwnBot:
    bot: BotSummary
    current: int | None
    """The number of the version that plays."""
    language: str
    latest_state: str
    latest_at: datetime
    latest_set_aside: bool = False
    """The last upload had a fault in its trial game, and another version is current."""


@dataclass(frozen=True)
class CompetitionName:
    slug: str
    name: str


@dataclass(frozen=True)
class Appearance(CompetitionName):
    handle: str
    stage: int | None
    """The latest in which the public has seen it play."""


@dataclass(frozen=True)
class VersionSummary:
    id: str
    number: int
    state: str
    language: str
    filename: str
    size: int
    sha256: str
    received_at: datetime
    uploaded_by: str
    is_current: bool
    trial_fault: str = ""
    """It is ready, but had this fault in its trial game."""

    @property
    def pending(self) -> bool:
        return self.state in Version.PENDING


@dataclass(frozen=True)
class BotDetail:
    bot: BotSummary
    may_change: bool
    keeps: bool
    """May read its source, logs and learning files."""
    competitions: list[Appearance]
    versions: list[VersionSummary]
    """Newest first; empty unless the viewer keeps it, or it is a house bot."""
    last_chosen: int | None = None
    """The number of the version that was last uploaded or rolled back to."""
    pinned: list[Pinned] = field(default_factory=list)
    """Empty unless the viewer keeps it."""
    late_windows: list[Deadline] = field(default_factory=list)

    @property
    def pinned_to_play(self) -> list[Pinned]:
        """In stages that are not over."""
        return [] if self.bot.retired_at else [pinned for pinned in self.pinned if not pinned.finished]

    @property
    def pinned_otherwise(self) -> list[Pinned]:
        """Where something other than its current version is to play."""
        current = self.current.number if self.current else None
        return [pinned for pinned in self.pinned_to_play if pinned.version != current]

    @property
    def current(self) -> VersionSummary | None:
        return next((version for version in self.versions if version.is_current), None)

    @property
    def takes_uploads(self) -> bool:
        return self.may_change and self.bot.kind == Bot.Kind.UPLOADED and not self.bot.retired_at


@dataclass(frozen=True)
class Build:
    version: VersionSummary
    built: bool
    log: str
    repairs: list[str]
    error: str
    runtime: str
    command: str
    trial: str
    """The id of its trial match, once there is one."""
    turn_seconds: float | None
    """The limit in its trial game."""
    obstacle: str
    """Why it cannot go on just now, in words."""
    parameters: Parameters | None = None
    """Those of its bot.toml, with a competition file's over them. None if it has none, or the viewer may not know."""
    packages: dict[str, str] = field(default_factory=dict)
    """Name -> version, of what its requirements.txt installed."""


def _author(bot: Bot) -> str:
    if bot.team:
        return bot.team.name
    return bot.owner.username if bot.owner else ""


def summarise(bot: Bot) -> BotSummary:
    """For other reads. The bot should come with its owner and team."""
    return BotSummary(
        id=bot.public_id,
        name=bot.name,
        hue=bot.hue,
        game=bot.game,
        game_title=game_title(bot.game),
        kind=bot.kind,
        description=bot.description,
        author=_author(bot),
        team_id=bot.team.public_id if bot.team else "",
        is_public=bot.is_public,
        retired_at=bot.retired_at,
        shipped_name=bot.shipped_name,
        has_working_version=bot.current_id is not None,
    )


def with_status(bots: QuerySet[Bot]) -> list[OwnBot]:
    """For other reads: each bot with how its uploads stand. Working bots come first, then by name."""
    latest = Version.objects.filter(bot=OuterRef("pk")).order_by("-number")
    rows = (
        bots.select_related("owner", "team", "current")
        .defer("current__log")
        .annotate(state=Subquery(latest.values("state")[:1]), at=Subquery(latest.values("received_at")[:1]))
        .annotate(fault=Subquery(latest.values("trial_fault")[:1]), newest=Subquery(latest.values("pk")[:1]))
    )
    return [
        OwnBot(
            summarise(bot),
            current=bot.current.number if bot.current else None,
            language=bot.current.language if bot.current else "",
            latest_state=bot.state or "",
            latest_at=bot.at or bot.created_at,
            latest_set_aside=bool(bot.fault) and bot.newest != bot.current_id,
        )
        for bot in sorted(rows, key=lambda bot: (bot.retired_at is not None, bot.name.casefold()))
    ]


def own_bots(viewer: Viewer) -> list[OwnBot]:
    access.signed_in(viewer)
    return with_status(access.own_bots(viewer))


def bot_detail(viewer: Viewer, bot_id: str) -> BotDetail:
    bot = one(access.visible_bots(viewer).select_related("owner", "team"), public_id=bot_id)
    begun = Q(entries__stage__public_state__in=[Stage.State.RUNNING, Stage.State.FINISHED])
    entered = (
        bot.entrants.filter(competition__in=access.visible_competitions(viewer), withdrawn_at=None)
        .annotate(stage=Max("entries__stage__number", filter=begun))
        .order_by("-competition__created_at")
        .values_list("competition__slug", "competition__name", "handle", "stage")
    )
    versions = _open_versions(viewer).filter(bot=bot).select_related("uploaded_by").defer("log").order_by("-number")
    keeps = access.readable_bots(viewer).filter(pk=bot.pk).exists()
    choices = bot.selections.order_by("at", "pk").values_list("version__number", flat=True)
    return BotDetail(
        summarise(bot),
        may_change=viewer.is_admin or access.own_bots(viewer).filter(pk=bot.pk).exists(),
        keeps=keeps,
        competitions=[Appearance(*row) for row in entered],
        versions=[_version(version, bot) for version in versions],
        last_chosen=choices.last() if keeps else None,
        late_windows=late_windows(viewer, bot) if keeps and not bot.retired_at else [],
        pinned=pinned_versions(viewer, bot) if keeps and bot.kind != Bot.Kind.HOUSE else [],
    )


def build(viewer: Viewer, bot_id: str, number: int) -> Build:
    return build_of(viewer, _open_version(viewer, bot_id, number))


def build_of(viewer: Viewer, version: Version) -> Build:
    """For other reads, which have checked that the viewer may read this version."""
    program = version.program or {}
    return Build(
        _version(version, version.bot),
        built=bool(program),
        log=version.log,
        repairs=version.repairs,
        error=builds.whole_error(version) if viewer.is_admin else version.error,
        runtime=program.get("runtime", ""),
        command=program.get("command", ""),
        trial=version.trial.public_id if version.trial else "",
        turn_seconds=_turn_seconds(version),
        obstacle=build_obstacle(version),
        parameters=_parameters(viewer, version),
        packages=dict(sorted(version.packages.get("versions", {}).items())),
    )


def _turn_seconds(version: Version) -> float | None:
    """The limit in its trial game. None if that was played on a clock."""
    game = known_game(version.bot.game)
    played = version.trial.accepted if version.trial else None
    if game and game.has_clock and played and played.terms and game.has_clock(played.terms.options):
        return None
    return version.limits.get("turn_seconds") or (game.turn_seconds if game else None)


def _parameters(viewer: Viewer, version: Version) -> Parameters | None:
    own = Parameters.model_validate((version.program or {}).get("parameters", {}))
    both = Parameters.model_validate(version.parameters).over(own)
    is_any = both.args or both.environment or both.options
    return both if is_any and access.readable_bots(viewer).filter(pk=version.bot_id).exists() else None


def source(viewer: Viewer, bot_id: str, number: int) -> Download:
    """The upload, byte for byte."""
    version = _open_version(viewer, bot_id, number)
    content = stored_file(version.source, "This upload")
    audit.record_on_bot(viewer, version.bot, f"Downloaded the source of {version}.")
    return Download(version.filename, content)


def _open_versions(viewer: Viewer) -> QuerySet[Version]:
    return Version.objects.filter(bot__in=access.readable_bots(viewer) | Bot.objects.filter(kind=Bot.Kind.HOUSE))


def _open_version(viewer: Viewer, bot_id: str, number: int) -> Version:
    versions = _open_versions(viewer).select_related("bot", "trial", "uploaded_by")
    return one(versions, bot__public_id=bot_id, number=number)


def _version(version: Version, bot: Bot) -> VersionSummary:
    return VersionSummary(
        id=version.public_id,
        number=version.number,
        state=version.state,
        language=version.language,
        filename=version.filename,
        size=version.size,
        sha256=version.source,
        received_at=version.received_at,
        uploaded_by=version.uploaded_by.username if version.uploaded_by else "",
        is_current=version.pk == bot.current_id,
        trial_fault=version.trial_fault,
    )


def _lack_of_tools(language: str, needs: str, workers: list[Worker]) -> str:
    names = " with ".join(sorted(_tool_name(need, workers) for need in needs.split(",") if need not in FEATURES))
    advice = advice_for(needs)
    if not advice and language not in languages.slugs_on(workers) and (note := languages.note_on(language, workers)):
        advice = languages.with_site_languages(f"{note.how_to_add} {LANGUAGES_ARE}")
    return f"No worker has the tools for {names}. {advice}".strip()


def _tool_name(need: str, workers: list[Worker]) -> str:
    kind, _, slug = need.partition(":")
    if kind == "game":
        return game_title(slug)
    note = languages.note_on(slug, workers)
    return note.title if note else slug


def build_obstacle(version: Version) -> str:
    """Why no worker can build it or try it, if none can."""
    if version.state == Version.State.QUEUED:
        needs = needs_to_build(version)
    elif version.state == Version.State.TRYING:
        needs = match_needs(version.bot.game, [version.language], version.runtimes)
    else:
        return ""
    workers = list(Worker.objects.alive())
    wanted = set(filter(None, needs.split(",")))
    able = [worker for worker in workers if wanted <= set(worker.abilities)]
    if not workers:
        return "No worker is connected to this site."
    if not able and any(wanted - FEATURES <= set(worker.abilities) for worker in workers):
        return "The workers that could run this are too old for it. Ringside must be upgraded on one of them."
    if not able:
        return missing_runtime(wanted, workers) or _lack_of_tools(version.language, needs, workers)
    return "Every worker that could run this is out of service." if all(worker.problem for worker in able) else ""
