"""Each person's mark in one stage, and how it was made. It rests only on results that the scope's viewer may see."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from orchestrator.competitions import late_entries, references
from orchestrator.competitions.cutoffs import cutoffs_of
from orchestrator.competitions.past_owners import PastOwners
from orchestrator.competitions.scope import Scope
from orchestrator.competitions.standings import settled_standings
from orchestrator.competitions.totals import Standing, eligible_places
from orchestrator.errors import Invalid
from orchestrator.models import Stage

from .lateness import late_arrivals
from .scheme import MarkRule, Scheme, days_begun

NO_BOT = "No bot played in this stage."
YET_TO_PLAY = "A late version has yet to play."


@dataclass(frozen=True)
class RuleOutcome:
    rule: str
    """In words."""
    reached: str
    points: float
    out_of: float


@dataclass(frozen=True)
class Working:
    """How the scheme arrives at one person's mark."""

    bot: str = ""
    version: int | None = None
    outcomes: list[RuleOutcome] = field(default_factory=list)
    earned: float = 0
    """Marks, before the penalty."""
    late_at: datetime | None = None
    days_late: int = 0
    penalty: float = 0
    note: str = ""
    plays_at: datetime | None = None
    """When a late version that waits for its bot's time to be up will play."""

    @property
    def is_awaited(self) -> bool:
        return self.note == YET_TO_PLAY

    @property
    def points(self) -> float:
        return sum(outcome.points for outcome in self.outcomes)

    @property
    def mark(self) -> float:
        return round(self.earned - self.penalty, 2)


def scheme_of(stage: Stage) -> Scheme | None:
    return Scheme.model_validate(stage.marking) if stage.marking else None


def fitted(scheme: Scheme, stage: Stage) -> Scheme:
    """With its references named as the stage names them. Raises Invalid if the stage cannot be measured so."""
    known = {_plain(name): name for name in stage.against}
    known |= {_plain(one.bot.name): references.name_of(one) for one in references.entrants(stage)}
    for number, rule in enumerate(scheme.rules, start=1):
        where = f"Rule {number} of the marks for {stage.name}"
        if rule.against and _plain(rule.against) not in known:
            has = f"Its references are {', '.join(stage.against)}." if stage.against else "Only a gauntlet has any."
            raise Invalid(f"{where} names {rule.against}, which is not among the stage’s references. {has}")
        percentages = [rule.score, rule.zero_at] if rule.place is None and not stage.is_solo else []
        if any(value is not None and not 0 <= value <= 100 for value in percentages):
            raise Invalid(f"{where} has a score outside 0 to 100. In this stage a score is a percentage.")
    rules = [rule.model_copy(update={"against": known.get(_plain(rule.against), "")}) for rule in scheme.rules]
    return scheme.model_copy(update={"rules": rules})


def _plain(name: str) -> str:
    return "".join(name.split()).casefold()


def in_words(rule: MarkRule, stage: Stage) -> str:
    if rule.place:
        target = "First place" if rule.place == 1 else f"Place {rule.place} or better"
    elif stage.is_solo:
        target = f"A mean score of {_figure(rule, rule.score, stage)}"
    else:
        target = f"A score of {_figure(rule, rule.score, stage)}"
    if rule.against:
        entrant = references.entrant_named(stage.competition, rule.against)
        target += f" against {entrant.bot.name if entrant else rule.against}"
    return target if rule.zero_at is None else f"{target}, falling to none at {_figure(rule, rule.zero_at, stage)}"


def _figure(rule: MarkRule, value: float | None, stage: Stage) -> str:
    if value is None:
        return "–"
    number = f"{value:,.2f}".rstrip("0").rstrip(".")
    if rule.place:
        return f"place {number}"
    return number if stage.is_solo else f"{number}%"


def workings(scope: Scope, scheme: Scheme) -> dict[int, Working]:
    """By user. Someone with several bots has the best mark among them."""
    stage = scope.row
    cutoffs = cutoffs_of(stage)
    owners = PastOwners(scope.sight.competition)
    entrants = dict(stage.entries.values_list("pk", "entrant"))
    late = late_arrivals(stage, cutoffs) if cutoffs else {}
    found: dict[int, Working] = {}
    joined_late = {}
    for entry, working in _by_entry(scope, scheme).items():
        entrant = entrants[entry]
        if cutoffs and entry in late:
            days = days_begun(late[entry] - cutoffs.deadline_of_entrant(entrant))
            penalty = scheme.penalty(days, cutoffs.penalty, working.earned)
            working = replace(working, late_at=late[entry], days_late=days, penalty=penalty)
        # Joining the best team afterwards gains nobody its mark, and leaving one loses nobody theirs.
        fixed_at = stage.finished_at if stage.takes_new_versions else stage.started_at
        for person in owners.at(entrant, cutoffs.of_entrant(entrant) if cutoffs else fixed_at):
            if person not in found or (working.mark, not working.note) > (found[person].mark, not found[person].note):
                found[person] = working
        for person in owners.today[entrant]:
            joined_late[person] = Working(note=f"Joined the team of {working.bot} after its entry was fixed.")
    for pick in late_entries.awaited(stage):
        plays_at = cutoffs.of_entrant(pick.entrant.pk) if cutoffs and not stage.continuous else None
        for person in owners.today[pick.entrant.pk]:
            found[person] = replace(found.get(person, Working()), note=YET_TO_PLAY, plays_at=plays_at)
    return joined_late | found


def _by_entry(scope: Scope, scheme: Scheme) -> dict[int, Working]:
    stage = scope.row
    rows = list(settled_standings(scope).rows)
    places = eligible_places(rows)
    handles = {references.name_of(entrant): entrant.handle for entrant in references.entrants(stage)}
    words = [in_words(rule, stage) for rule in scheme.rules]
    found = {}
    for row in rows:
        place = places.get(row.player.entry_id)
        outcomes = []
        for rule, text in zip(scheme.rules, words, strict=True):
            reached = place if rule.place else _score(row, handles.get(rule.against, rule.against))
            outcomes.append(RuleOutcome(text, _figure(rule, reached, stage), rule.points_for(reached), rule.points))
        earned = scheme.marks_for(sum(outcome.points for outcome in outcomes))
        found[row.player.entry_id] = Working(row.player.name, row.player.version, outcomes, earned, note=_note(row))
    return found


def _score(row: Standing, reference: str) -> float | None:
    """A bot with no rank has none, or retiring after a lucky start would keep it."""
    if row.rank is None:
        return None
    if row.mean_score is not None:
        return row.mean_score
    record = row.against.get(reference) if reference else row.totals
    return None if record is None or record.score is None else 100 * record.score


def _note(row: Standing) -> str:
    if row.player.disqualified:
        return "The bot is disqualified."
    if row.player.dropped_out:
        return "The bot was retired before the stage ended."
    if row.rank is None:
        return "The bot has no result."
    return "" if row.player.eligible else "The bot cannot win, so it has no place."
