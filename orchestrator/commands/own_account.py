"""Deleting one's own account. Results stay, under a neutral name."""

from functools import partial

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from orchestrator import audit
from orchestrator.access import Viewer, one, own_bots, signed_in
from orchestrator.bots import strength
from orchestrator.competitions import neutral_names
from orchestrator.courses import erasure
from orchestrator.errors import Invalid, TooMany
from orchestrator.infra import notify, storage
from orchestrator.infra.locks import lock_competition, lock_rows
from orchestrator.models import (
    Attempt,
    Bot,
    Competition,
    Draft,
    DraftFile,
    Export,
    Invitation,
    Match,
    Seat,
    Snapshot,
    SourceJob,
    StrengthTest,
    User,
)
from orchestrator.models.identifiers import new_public_id
from orchestrator.reads.own_account import deletion_obstacle

from .bot_settings import retire_bot
from .teams import remove_from_team

MAX_GUESSES = 5
GUESS_SECONDS = 300


def delete_account(actor: Viewer, confirmation: str) -> None:
    """For good, and in archived competitions too. `confirmation` is the password, or the username if there is none."""
    user = one(User.objects.filter(deleted_at=None), pk=signed_in(actor))
    _check_confirmation(user, confirmation)
    with transaction.atomic():
        competitions = list(_competitions_of(actor))
        for competition in competitions:
            lock_competition(competition.pk)
        # Of two administrators who leave at once, the second must find that they are the last.
        lock_rows(User.objects.filter(Q(pk=user.pk) | Q(is_superuser=True)).order_by("pk"))
        if obstacle := deletion_obstacle(actor):
            raise Invalid(obstacle)
        _leave_competitions(actor, user)
        erasure.forget(user)
        _rename(user)
        for team in user.teams.all():
            remove_from_team(actor, team.public_id, user.username)
        _discard_drafts(Draft.objects.filter(Q(bot=None, author=user) | Q(bot__in=own_bots(actor))))
        for bot in own_bots(actor):
            _erase(actor, bot)
        _delete_games_by_hand(user)
        _close(user)
        Export.objects.filter(competition__in=competitions).delete()
        for competition in competitions:
            notify.competition_changed(competition.slug)


def _check_confirmation(user: User, confirmation: str) -> None:
    if not user.has_usable_password():
        if confirmation.strip().casefold() != user.username.casefold():
            raise Invalid("That is not your username, so nothing was deleted.")
        return
    key = f"deletion-guesses:{user.pk}"
    guesses = 1 if cache.add(key, 1, GUESS_SECONDS) else cache.incr(key)
    if guesses > MAX_GUESSES:
        raise TooMany("Too many attempts. Try again in five minutes.", GUESS_SECONDS)
    if not user.check_password(confirmation):
        raise Invalid("That is not your password, so nothing was deleted.")


def _competitions_of(actor: Viewer) -> QuerySet[Competition]:
    bots = Bot.objects.filter(Q(pk__in=own_bots(actor)) | Q(owner=actor.user_id))
    joined = Competition.objects.filter(memberships__user=actor.user_id)
    entered = Competition.objects.filter(entrants__bot__in=bots)
    return Competition.objects.filter(Q(pk__in=joined) | Q(pk__in=entered)).order_by("pk")


def _leave_competitions(actor: Viewer, user: User) -> None:
    """They stay a member wherever they have a row in the marks."""
    for competition in user.organised.filter(archived_at=None):
        competition.organisers.remove(user)
        audit.record(actor, competition, "Deleted their account, and so left the organisers.")
    idle = user.memberships.filter(competition__archived_at=None)
    idle = idle.exclude(competition__entrants__bot__in=own_bots(actor)).exclude(competition__students__user=user)
    idle.delete()


def _rename(user: User) -> None:
    neutral = _neutral_name()
    neutral_names.rename_person(user, neutral)
    user.username = neutral
    user.save(update_fields=["username"])


def _neutral_name() -> str:
    return f"deleted-{new_public_id()[:8]}"


def _discard_drafts(drafts: QuerySet[Draft]) -> None:
    """Pruning then deletes them, with their tries."""
    DraftFile.objects.filter(draft__in=drafts).delete()
    Bot.objects.filter(draft__in=drafts).update(name="deleted", starting_data={})
    drafts.filter(discarded_at=None).update(discarded_at=timezone.now(), bot=None, job=None)


def _erase(actor: Viewer, bot: Bot) -> None:
    """Nobody can read its files from now on, and pruning deletes them."""
    for test in StrengthTest.objects.filter(Q(new__bot=bot) | Q(old__bot=bot), finished_at=None):
        strength.finish(test)
    if not bot.retired_at:
        retire_bot(actor, bot.public_id)
    neutral = _neutral_name()
    neutral_names.rename_bot(bot, neutral)
    Bot.objects.filter(pk=bot.pk).update(name=neutral, description="", is_public=False, erased_at=timezone.now())
    bot.versions.update(filename="deleted", log="", repairs=[], error="", trial_fault="")
    Snapshot.objects.filter(entry__entrant__bot=bot).update(problems=[])
    Seat.objects.filter(entry__entrant__bot=bot).exclude(write_problem="").update(write_problem="")
    # A similarity report quotes source.
    SourceJob.objects.filter(stage__competition__entrants__bot=bot).delete()


def _delete_games_by_hand(user: User) -> None:
    """Their replays hold the username."""
    games = Match.objects.filter(kind=Match.Kind.PERSON, requested_by=user)
    for attempt in Attempt.objects.filter(match__in=games).values_list("public_id", flat=True):
        for name_of in (storage.replay_name, storage.record_name, storage.logs_name):
            transaction.on_commit(partial(default_storage.delete, name_of(attempt)), robust=True)
    games.update(accepted=None)
    games.delete()


def _close(user: User) -> None:
    """Without a password, and inactive, its sessions end too."""
    for model in (EmailAddress, SocialAccount, Invitation):
        model.objects.filter(user=user).delete()
    user.api_tokens.all().delete()
    user.notices.all().delete()
    closed = User(pk=user.pk, username=user.username, is_active=False, deleted_at=timezone.now())
    closed.set_unusable_password()
    closed.save()
