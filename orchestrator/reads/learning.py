"""A bot's learning files, for its keepers: what it starts with, and what it read in each round."""

import codecs
from dataclasses import dataclass

from django.db.models import QuerySet

from orchestrator import access, audit
from orchestrator.access import CompetitionAccess, Viewer, one
from orchestrator.errors import NotFound
from orchestrator.matches.learning import Files
from orchestrator.models import Bot, Snapshot, Stage
from orchestrator.reads.downloads import Download, stored_file, zipped

PREVIEW_BYTES = 64 * 1024
PROBLEMS_SHOWN = 50


@dataclass(frozen=True)
class Place:
    """One bot's snapshot: the one that it read in a round of a stage. Without a competition, its starting data."""

    bot: str
    competition: str = ""
    stage: int = 1
    round: int | None = None
    """None for the latest."""


@dataclass(frozen=True)
class LearningFile:
    path: str
    size: int
    change: str
    """`new`, `changed` or empty, beside the snapshot before."""


@dataclass(frozen=True)
class Problem:
    round: int
    """The round whose writes it concerns."""
    kind: str
    message: str
    matches: list[str]


@dataclass(frozen=True)
class History:
    competition: str
    competition_name: str
    stage: int
    stage_name: str
    rounds: list[int]
    """Those that have a snapshot of their own."""
    problems: list[Problem]
    """The latest PROBLEMS_SHOWN."""
    problem_count: int


@dataclass(frozen=True)
class Folder:
    round: int | None
    files: list[LearningFile]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


@dataclass(frozen=True)
class Preview:
    path: str
    text: str
    is_binary: bool
    """`text` is then a hex dump."""
    is_cut: bool


def histories(viewer: Viewer, bot_id: str) -> list[History]:
    """One for each learning stage that the bot has played in, newest first."""
    bot = one(access.readable_bots(viewer), public_id=bot_id)
    stages = Stage.objects.filter(
        learning=True, competition__in=access.visible_competitions(viewer).filter(entrants__bot=bot)
    )
    found = (
        _history(access.access_to(viewer, stage.competition.slug), stage, bot)
        for stage in stages.select_related("competition").order_by("-competition__created_at", "-number")
    )
    return [history for history in found if history.rounds]


def folder(viewer: Viewer, place: Place) -> Folder:
    number, files, before = _files(viewer, place)

    def change(path: str) -> str:
        if path not in before:
            return "new"
        return "changed" if before[path][0] != files[path][0] else ""

    return Folder(number, [LearningFile(path, files[path][1], change(path)) for path in sorted(files)])


def file(viewer: Viewer, place: Place, path: str) -> Download:
    _, files, _ = _files(viewer, place)
    if path not in files:
        raise NotFound
    _record_reading(viewer, place)
    return Download(path.rpartition("/")[2], stored_file(files[path][0], f"The file {path}"))


def preview(viewer: Viewer, place: Place, path: str) -> Preview:
    content = file(viewer, place, path).content
    try:
        # Incremental, so that a character cut in two by the limit is not mistaken for binary data.
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(
            content[:PREVIEW_BYTES], len(content) <= PREVIEW_BYTES
        )
    except UnicodeDecodeError:
        text = "\0"
    if "\0" not in text:
        return Preview(path, text, is_binary=False, is_cut=len(content) > PREVIEW_BYTES)
    lines = [f"{at:04x}  {content[at : at + 16].hex(' ')}" for at in range(0, min(len(content), 1024), 16)]
    return Preview(path, "\n".join(lines), is_binary=True, is_cut=len(content) > 1024)


def archive(viewer: Viewer, place: Place, by_round_played: bool = False) -> Download:
    """Named for the round that reads it, as the API counts; or for the round that it follows, as the pages do."""
    number, files, _ = _files(viewer, place)
    _record_reading(viewer, place)
    if number is None:
        name = "starting-data"
    elif not by_round_played:
        name = f"{place.competition}-round-{number}"
    elif number == 1:
        name = f"{place.competition}-at-the-start"
    else:
        name = f"{place.competition}-after-round-{number - 1}"
    return zipped(name, {path: stored_file(digest, f"The file {path}") for path, (digest, _) in files.items()})


def _record_reading(viewer: Viewer, place: Place) -> None:
    """They can hold code, as source does."""
    bot = Bot.objects.get(public_id=place.bot)
    audit.record_on_bot(viewer, bot, f"Read the learning files of {bot.name}.")


def _files(viewer: Viewer, place: Place) -> tuple[int | None, Files, Files]:
    """The snapshot's round, its files, and those of the snapshot before."""
    bot = one(access.readable_bots(viewer), public_id=place.bot)
    if not place.competition:
        return None, bot.starting_data, bot.starting_data
    competition_access = access.access_to(viewer, place.competition)
    snapshots = _snapshots(
        competition_access, one(competition_access.competition.stages.all(), number=place.stage), bot
    )
    if place.round is not None:
        snapshots = snapshots.filter(round_number__lte=place.round)
    latest = list(snapshots.order_by("-round_number", "-pk")[:2])
    if not latest:
        raise NotFound
    return latest[0].round_number, latest[0].files, latest[-1].files


def _snapshots(competition_access: CompetitionAccess, stage: Stage, bot: Bot) -> QuerySet[Snapshot]:
    """Of all its entries, since on a ladder each new version is one."""
    snapshots = Snapshot.objects.none()
    entries = competition_access.entries(stage).filter(entrant__bot=bot)
    # Where all have the same matches, each version learns afresh from the first round.
    for entry in entries.filter(active=True) if stage.has_set_matches else entries:
        snapshots |= competition_access.snapshots(entry)
    return snapshots


def _history(competition_access: CompetitionAccess, stage: Stage, bot: Bot) -> History:
    rows = list(
        _snapshots(competition_access, stage, bot).order_by("-round_number").values_list("round_number", "problems")
    )
    problems = [
        Problem(number - 1, problem["kind"], problem["message"], problem["matches"])
        for number, found in rows
        for problem in found
    ]
    return History(
        competition=competition_access.competition.slug,
        competition_name=competition_access.competition.name,
        stage=stage.number,
        stage_name=stage.name,
        rounds=sorted({number for number, _ in rows}),
        problems=problems[:PROBLEMS_SHOWN],
        problem_count=len(problems),
    )
