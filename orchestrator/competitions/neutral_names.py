"""Puts a neutral name in place of a person's, or of their bot's, in what competitions have stored."""

import re
from collections.abc import Iterable, Mapping

from django.db.models import Q

from orchestrator.models import ArchivedRoster, AuditEntry, Bot, Ruling, User


def rename_person(user: User, neutral: str) -> None:
    """Call before their row changes."""
    names = {user.username: neutral}
    _reword(AuditEntry.objects.filter(about=user), names)
    _reword(Ruling.objects.filter(details__person=user.pk), names)
    for roster in ArchivedRoster.objects.select_for_update().order_by("pk"):
        own = [credit for credit in roster.credits.values() if credit["username"] == user.username]
        for credit in own:
            credit.update(username=neutral, organisation="", country="")
            if credit["owners"] == [user.pk]:
                credit["team"] = ""
        if person := roster.people.get(str(user.pk)):
            person.update(username=neutral, organisation="", teams=[])
        if own or person:
            roster.save()


def rename_bot(bot: Bot, neutral: str) -> None:
    """Call before its row changes. Its handle goes too, which is safe since it will never play again."""
    _reword(AuditEntry.objects.filter(about=bot.owner), {bot.name: neutral})
    for entrant in bot.entrants.select_related("competition"):
        competition = entrant.competition
        names = {entrant.handle: neutral, bot.name: neutral}
        _reword(competition.rulings.all(), names)
        # An entry about somebody else stays, in case the bot has their username.
        _reword(AuditEntry.objects.filter(Q(about=None) | Q(about=bot.owner), competition=competition), names)
        for stage in competition.stages.all():
            if entrant.handle in stage.against:
                stage.against = [neutral if name == entrant.handle else name for name in stage.against]
                for rule in stage.marking["rules"] if stage.marking else ():
                    if rule.get("against") == entrant.handle:
                        rule["against"] = neutral
                stage.save(update_fields=["against", "marking"])
    bot.entrants.update(handle=neutral)


def _reword(rows: Iterable[Ruling | AuditEntry], names: Mapping[str, str]) -> None:
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    whole_name = re.compile(rf"(?<![\w@.+-])({either})(?![\w@+-]|\.\w)")
    for row in rows:
        row.summary, found = whole_name.subn(lambda name: names[name[0]], row.summary)
        if found:
            row.save(update_fields=["summary"])
