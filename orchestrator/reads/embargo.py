"""What an organiser has yet to release."""

from dataclasses import dataclass

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.competitions.embargo import BEGUN
from orchestrator.models import Round, Stage

LISTED = 12


@dataclass(frozen=True)
class NextRelease:
    stage: int
    stage_name: str
    round: int
    label: str
    complete: bool
    """All of its matches have been played."""


@dataclass(frozen=True)
class Embargo:
    stage: int
    name: str
    state: str
    released: int
    hidden: int
    """Rounds."""
    upcoming: list[NextRelease]
    """The first few of those that are hidden."""
    waits_for: str
    """The earlier stage that must be wholly released first."""


def next_release(viewer: Viewer, slug: str) -> NextRelease | None:
    """The earliest hidden round. For anyone but an organiser there never is one."""
    competition_access = access.access_to(viewer, slug)
    if not competition_access.sees_hidden:
        return None
    hidden = Round.objects.awaiting_release().filter(
        stage__competition=competition_access.competition, stage__public_state__in=BEGUN
    )
    round_ = hidden.select_related("stage").order_by("stage__number", "number").first()
    return _release_of(round_) if round_ else None


def _release_of(round_: Round) -> NextRelease:
    complete = round_.done + round_.void == round_.matches
    return NextRelease(round_.stage.number, round_.stage.name, round_.number, str(round_), complete)


def embargoes(viewer: Viewer, slug: str) -> list[Embargo]:
    """Each stage that is hidden, or waits behind one that is."""
    found = []
    before = ""
    for stage in access.competition_to_organise(viewer, slug).stages.all():
        hidden = stage.round_set.awaiting_release()
        if stage.hidden or hidden.exists():
            found.append(
                Embargo(
                    stage=stage.number,
                    name=stage.name,
                    state=stage.state,
                    released=stage.round_set.filter(released=True, superseded=False).count(),
                    hidden=hidden.count(),
                    upcoming=[_release_of(round_) for round_ in hidden.select_related("stage")[:LISTED]],
                    waits_for=before if stage.public_state not in BEGUN else "",
                )
            )
        before = before or (stage.name if stage.public_state != Stage.State.FINISHED else "")
    return found
