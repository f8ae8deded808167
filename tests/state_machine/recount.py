"""A plain record of what was reported and ruled, and a recount from it. It shares no code with the product."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field


@dataclass
class Decision:
    """A ruling in force."""

    voided: set = field(default_factory=set)
    struck: dict = field(default_factory=dict)
    """Match -> how many of its results are struck."""
    disqualified: str = ""


@dataclass
class Record:
    reports: dict = field(default_factory=lambda: defaultdict(list))
    """Match -> each result that was accepted, as {bot's name: rank}."""
    decisions: dict = field(default_factory=dict)

    def result_of(self, match):
        """The result that counts, unless the match has no place in its stage."""
        struck = max((decision.struck.get(match, 0) for decision in self.decisions.values()), default=0)
        if struck == len(self.reports[match]):
            return None
        result = self.reports[match][struck]
        for decision in self.decisions.values():
            if match in decision.voided or decision.disqualified in result:
                return None
        return result


def recount(results):
    """(bot's name, "wins", "draws" or "losses") -> games. A win is first place alone, and a draw first place shared."""
    counts = Counter()
    for ranks in results:
        firsts = [name for name, rank in ranks.items() if rank == 1]
        for name in ranks:
            if name not in firsts:
                counts[name, "losses"] += 1
            elif len(firsts) == 1:
                counts[name, "wins"] += 1
            else:
                counts[name, "draws"] += 1
    return counts


def counts_in(rows):
    """The same, from the product's standings."""
    counts = Counter()
    for row in rows:
        for column in ("wins", "draws", "losses"):
            counts[row.player.name, column] += getattr(row.totals, column)
    return +counts


class Owners:
    """Whose each bot is, by the rules as the manual gives them. A bot has its first author's name."""

    def __init__(self, names):
        self.author = {name: name for name in names}
        self.team_of = dict.fromkeys(names)
        self.members = {}
        """Team -> its members, the founder first."""

    def of(self, bot):
        team = self.team_of[bot]
        return set(self.members[team]) if team else {self.author[bot]}

    def may_take(self, person, bot):
        return person in self.of(bot) and person in (self.author[bot], self.members[self.team_of[bot]][0])

    def may_remove(self, person, member, team):
        return person in self.members[team] and (member == person or member != self.members[team][0])

    def take(self, person, bot):
        self.author[bot] = person
        self.team_of[bot] = None

    def remove(self, person, member, team):
        self.members[team].remove(member)
        for bot in [bot for bot, its_team in self.team_of.items() if its_team == team]:
            if not self.members[team] or (member != person and self.author[bot] == member):
                self.take(member, bot)
        if not self.members[team]:
            del self.members[team]
