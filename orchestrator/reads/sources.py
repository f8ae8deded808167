"""The source of all of a stage's bots, for its organisers: as they were uploaded, and compared with each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from games.matches.names import handle_for
from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, one
from orchestrator.bots import source_jobs
from orchestrator.competitions.roster import roster_of
from orchestrator.infra import storage
from orchestrator.models import Entrant, SourceJob, Stage, Version
from orchestrator.reads.stages import pins
from workers.contract.similarity import SIMILARITY, Passage, Similarities

CAUTION = (
    "This is a lead, not proof. Code can be alike because of a shared tutorial, library or assistant, or because there "
    "is one natural way to write it. Read it, and ask its authors."
)


@dataclass(frozen=True)
class Source:
    version_id: str
    bot_id: str
    name: str
    hue: int
    handle: str
    author: str
    """Its team, or else its owner. Empty for a house bot."""
    version: int
    received_at: datetime
    filename: str
    sha256: str

    @property
    def path(self) -> str:
        """In the download."""
        return f"{self.handle}/{self.filename if self.filename.strip('.') else 'upload'}"


@dataclass(frozen=True)
class Bundle:
    folder: str
    sources: list[Source]
    contents: Iterator[tuple[Source, bytes | None]]
    """Read one at a time. None for an upload that the store has lost."""


@dataclass(frozen=True)
class SimilarPair:
    id: str
    left: Source
    right: Source
    left_share: float
    right_share: float
    shared: int
    same_owner: bool
    passages: list[Passage]


@dataclass(frozen=True)
class Note:
    bot: Source
    text: str


@dataclass(frozen=True)
class Report:
    state: str
    """That of its job."""
    made_at: datetime
    bots: int
    problem: str
    """Why it has failed, or must wait."""
    is_outdated: bool
    """The stage has other versions now."""
    compared: int
    common_above: int | None
    pairs: list[SimilarPair]
    notes: list[Note]
    caution: str = CAUTION

    @property
    def is_pending(self) -> bool:
        return self.state in (SourceJob.State.QUEUED, SourceJob.State.RUNNING)


def bundle(viewer: Viewer, slug: str, number: int) -> Bundle:
    """Each upload byte for byte, since the site opens none."""
    stage = _stage(viewer, slug, number)
    versions = versions_in(viewer, stage)
    entrants = _entrants(stage)
    credits = roster_of(stage.competition).credits
    sources = [_source(each, entrants[each.bot_id], credits[entrants[each.bot_id].pk].author) for each in versions]
    audit.record(viewer, stage.competition, f"Downloaded the source of every bot in {stage.name}.")
    contents = ((source, storage.load_intact_blob(source.sha256)) for source in sources)
    return Bundle(f"{slug}-{number}-{handle_for(stage.name)}", sources, contents)


def report(viewer: Viewer, slug: str, number: int) -> Report | None:
    """The stage's similarity report, without its passages of source."""
    return _report(viewer, _stage(viewer, slug, number), with_passages=False)


def similar_pair(viewer: Viewer, slug: str, number: int, pair_id: str) -> SimilarPair | None:
    """With its passages. None if it is not in the stage's present report."""
    stage = _stage(viewer, slug, number)
    whole = _report(viewer, stage, with_passages=True)
    for pair in whole.pairs if whole else ():
        if pair.id == pair_id:
            audit.record(viewer, stage.competition, f"Read the code that two bots of {stage.name} have in common.")
            return pair
    return None


def versions_in(viewer: Viewer, stage: Stage) -> list[Version]:
    """For commands. Those that it plays, or would if it began now, but for any whose author has deleted it."""
    pinned = {pin.bot_id: pin.version for pin in pins(viewer, stage.competition.slug, stage.number) if pin.version}
    candidates = Version.objects.filter(bot__public_id__in=pinned, bot__erased_at=None, number__in=pinned.values())
    rows = candidates.select_related("bot").defer("log").order_by("bot__name", "pk")
    return [version for version in rows if pinned[version.bot.public_id] == version.number]


def _stage(viewer: Viewer, slug: str, number: int) -> Stage:
    return one(competition_to_organise(viewer, slug).stages.all(), number=number)


def _entrants(stage: Stage) -> dict[int, Entrant]:
    return {entrant.bot_id: entrant for entrant in stage.competition.entrants.all()}


def _source(version: Version, entrant: Entrant, author: str) -> Source:
    return Source(
        version_id=version.public_id,
        bot_id=version.bot.public_id,
        name=version.bot.name,
        hue=version.bot.hue,
        handle=entrant.handle,
        author=author,
        version=version.number,
        received_at=version.received_at,
        filename=version.filename,
        sha256=version.source,
    )


def _report(viewer: Viewer, stage: Stage, with_passages: bool) -> Report | None:
    job = stage.source_jobs.filter(purpose=SIMILARITY).defer("settings").order_by("pk").last()
    if job is None:
        return None
    keys = {source["key"] for source in job.sources}
    entrants = _entrants(stage)
    credits = roster_of(stage.competition).credits
    sources = {}
    owners = {}
    for version in Version.objects.filter(public_id__in=keys, bot__in=entrants).select_related("bot").defer("log"):
        entrant = entrants[version.bot_id]
        sources[version.public_id] = _source(version, entrant, credits[entrant.pk].author)
        owners[version.public_id] = set(credits[entrant.pk].owners)
    answer = Similarities.model_validate(job.answer) if job.state == SourceJob.State.DONE else None
    pairs = [
        SimilarPair(
            id=f"{pair.left}-{pair.right}",
            left=sources[pair.left],
            right=sources[pair.right],
            left_share=pair.left_share,
            right_share=pair.right_share,
            shared=pair.shared,
            same_owner=bool(owners[pair.left] & owners[pair.right]),
            passages=pair.passages if with_passages else [],
        )
        for pair in (answer.pairs if answer else ())
        if pair.left in sources and pair.right in sources
    ]
    notes = answer.notes if answer else {}
    return Report(
        state=job.state,
        made_at=job.created_at,
        bots=len(keys),
        problem=source_jobs.obstacle(job),
        is_outdated=keys != {version.public_id for version in versions_in(viewer, stage)},
        compared=answer.compared if answer else 0,
        common_above=answer.common_above if answer else None,
        pairs=pairs,
        notes=[Note(sources[key], text) for key, text in notes.items() if key in sources],
    )
