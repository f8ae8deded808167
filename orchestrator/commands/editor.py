"""The editor in the browser: opening a draft, changing its files, trying it, and submitting it.

Whoever changes a file names the revision of it that they last saw, and is refused with Conflict if it has another. So
two people may edit two files at once, and neither can overwrite the other unawares. Commands that act on the whole
draft name the draft's revision.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from games.bundles import files_in
from games.matches.names import handle_for
from orchestrator import access, audit
from orchestrator.access import Viewer, bot_to_change, draft_to_change, one, signed_in
from orchestrator.bots import creation, draft_files, seating, source_jobs, tries, versions
from orchestrator.bots.limits import upload_limits
from orchestrator.bots.opponents import check_room_for_practice, opponent
from orchestrator.catalogue import game_named
from orchestrator.errors import Conflict, Invalid
from orchestrator.infra import arrival
from orchestrator.infra.locks import lock_bot, lock_rows
from orchestrator.matches import terms, unrated
from orchestrator.models import Bot, Draft, DraftFile, Match, SourceJob, User, Version
from orchestrator.reads import editor as reads
from orchestrator.reads.listings import practice_map
from workers.contract import Limits
from workers.contract.sources import FILES, MAX_TEXT_BYTES, MAX_TOTAL_TEXT_BYTES

from .bots import Receipt, checked_upload, create_bot, own_bot_named, upload_version
from .entering import upload_and_enter

STAND_IN_NAME = "My bot"
NEW = 0
"""The revision of a file that does not exist."""


def open_starter(actor: Viewer, game: str, language: str, competition: str = "") -> str:
    """Returns the draft's id. If the actor has an unsubmitted draft of this starter, it is that one."""
    user_id = signed_in(actor)
    meant_for = one(access.visible_competitions(actor), slug=competition) if competition else None
    if meant_for and meant_for.game != game:
        raise Invalid(f"{meant_for.name} is for {meant_for.game}.")
    rules = game_named(game, meant_for.game_bundle if meant_for else "")
    if language not in rules.starters:
        raise Invalid(f"{rules.title} has no {language!r} starter. It has {', '.join(rules.starters) or 'none'}.")
    rows = draft_files.stored(files_in(rules.starters[language]))
    with transaction.atomic():
        lock_rows(User.objects.filter(pk=user_id))
        draft = access.own_drafts(actor).filter(bot=None, game=rules.slug, starter=language).first()
        if draft is None:
            draft = _new_draft(user_id, rules.slug, starter=language, folder=f"{handle_for(rules.slug)}-{language}")
            draft_files.replace_all(draft, rows)
        if meant_for:
            Draft.objects.filter(pk=draft.pk).update(competition=meant_for)
    return draft.public_id


def open_version(actor: Viewer, bot_id: str, number: int | None = None, replace: int | None = None) -> str:
    """Returns the id of the bot's one draft, which its team shares. A worker fills it from the version, or the latest.

    A draft with unsubmitted changes is left as it is, unless `replace` is its revision.
    """
    user_id = signed_in(actor)
    bot = bot_to_change(actor, bot_id)
    if bot.kind != Bot.Kind.UPLOADED or bot.retired_at:
        raise Invalid(f"{bot.name} takes no new versions, so it cannot be edited.")
    with transaction.atomic():
        lock_bot(bot)
        version = bot.versions.latest("number") if number is None else one(bot.versions.all(), number=number)
        lock_rows(Draft.objects.filter(bot=bot))
        draft = Draft.objects.filter(bot=bot).first() or _new_draft(user_id, bot.game, bot=bot)
        if replace is not None:
            _check_revision(draft, replace)
        has_failed = draft.job is not None and draft.job.state == SourceJob.State.FAILED
        is_outdated = not draft.is_changed and (draft.base != version or has_failed)
        audit.record_on_bot(actor, bot, f"Opened the source of {version} in the editor.")
        if replace is not None or is_outdated:
            draft.base = version
            draft.folder = version.filename.partition(".")[0] or "bot"
            draft.job = source_jobs.request(FILES, [version], user_id)
            draft_files.replace_all(draft, [])
    return draft.public_id


def _new_draft(user_id: int, game: str, **fields: object) -> Draft:
    stand_in = creation.new_bot(game, STAND_IN_NAME, Bot.Kind.DRAFT, is_public=False)
    return Draft.objects.create(game=game, author_id=user_id, stand_in=stand_in, **fields)


def save_file(actor: Viewer, draft_id: str, path: str, text: str, revision: int) -> str:
    """With the revision NEW, it adds a file. Returns the file's name as it is kept."""
    with _locked(actor, draft_id) as draft:
        size = _size_of(path, text)
        if revision == NEW:
            path = draft_files.clean_path(path, ())
        file = _file_named(draft, path)
        if file and not file.blob and file.text == text:
            return path  # The answer to an earlier save was lost, or both made the same change.
        _check_file(file, path, revision)
        if file is None:
            _check_room_for(actor, draft, path)
            file = DraftFile(draft=draft, path=path)
        elif file.blob:
            raise Invalid(f"{path} is not text that can be edited here.")
        others = draft.files.filter(blob="").exclude(path=path).aggregate(total=Sum("size"))["total"] or 0
        if others + size > MAX_TOTAL_TEXT_BYTES:
            raise Invalid(f"A draft may hold {MAX_TOTAL_TEXT_BYTES:,} bytes of text in all. Upload a larger bot.")
        file.text = text
        file.size = size
        _stamp(actor, draft, file)
    return path


def rename_file(actor: Viewer, draft_id: str, path: str, new_path: str, revision: int) -> str:
    """Returns its new name as it is kept."""
    with _locked(actor, draft_id) as draft:
        file = _existing(draft, path, revision)
        file.path = draft_files.clean_path(new_path, draft.files.exclude(pk=file.pk).values_list("path", flat=True))
        _stamp(actor, draft, file)
    return file.path


def delete_file(actor: Viewer, draft_id: str, path: str, revision: int) -> None:
    with _locked(actor, draft_id) as draft:
        _existing(draft, path, revision).delete()
        _advance(draft)


def discard_draft(actor: Viewer, draft_id: str, revision: int) -> None:
    with transaction.atomic():
        draft = _lock(actor, draft_id)
        _check_revision(draft, revision)
        Draft.objects.filter(pk=draft.pk).update(discarded_at=timezone.now(), bot=None, job=None)
        draft.files.all().delete()


def try_draft(actor: Viewer, draft_id: str, against: str = "", game_map: str = "") -> str:
    """Build the draft as it is now, and play one practice match. Returns the match's id.

    `against` and `game_map` are named as for practice. The opponent defaults to the game's sparring partner.
    """
    draft = draft_to_change(actor, draft_id)
    _check_usable(draft)
    like = reads.rehearsed_by(actor, draft)
    limits = _limits(actor, draft)
    pinned = terms.for_casual(draft.game, like, limits.model_dump(exclude_defaults=True))
    game = terms.game_of(pinned)
    against = against or reads.usual_opponent(game)
    layout = seating.layout_against(game, [against], None)
    seed = secrets.randbelow(1_000_000)
    chosen = practice_map(actor, game, game_map, seed)
    # Whatever can be refused is asked before the file is stored, so that a refusal leaves nothing behind.
    placeholder = Version(bot=draft.stand_in)
    rival = opponent(actor, placeholder, against, like)
    with transaction.atomic():
        check_room_for_practice(actor, 1)
    packed = reads.packed(actor, draft_id)
    upload = versions.store(checked_upload(packed.filename, packed.content, limits), packed.content)
    with transaction.atomic():
        check_room_for_practice(actor, 1)
        draft = _lock(actor, draft_id)
        ours = tries.record(draft, upload, limits, signed_in(actor), like)
        seats = seating.seated(ours, [ours if rival is placeholder else rival], layout)
        fields = {"requested_by_id": actor.user_id}
        return unrated.create_match(Match.Kind.PRACTICE, ours.bot, seats, chosen, seed, pinned, **fields).public_id


@arrival.fixed()
def submit_draft(
    actor: Viewer, draft_id: str, revision: int, *, latest: int = 0, name: str = "", team: str = "", enter: bool = False
) -> Receipt:
    """An ordinary upload of the draft, which stays open.

    `latest` is the number of the bot's newest version that the actor knows of, if that is newer than the draft's base.
    A draft without a bot makes one called `name`, and with `enter`, enters it in the competition that it was begun for.
    """
    draft = draft_to_change(actor, draft_id)
    _check_usable(draft)
    packed = reads.packed(actor, draft_id)
    # After packing, so that what was packed is what the actor saw.
    _check_revision(draft_to_change(actor, draft_id), revision)
    like = reads.rehearsed_by(actor, draft)
    slug = like.slug if like else ""
    if draft.bot:
        newer = reads.newer_version(draft)
        if newer and newer > latest:
            raise Conflict(f"Version {newer} was uploaded meanwhile, and this draft lacks its changes. Look first.")
        receipt = upload_version(actor, draft.bot.public_id, packed.filename, packed.content)
    elif (own := own_bot_named(actor, draft.game, name)) and Draft.objects.filter(bot=own).exists():
        raise Invalid(f"{own.name} has a draft of its own. Choose another name.")
    elif enter and not slug:
        raise Invalid("This draft has no competition to enter. Submit it, then enter its bot.")
    elif enter:
        receipt = upload_and_enter(actor, slug, name, packed.filename, packed.content, team)
    else:
        receipt = create_bot(actor, draft.game, name, packed.filename, packed.content, slug, team)
    version = Version.objects.get(public_id=receipt.version)
    unreplaced = Draft.objects.filter(pk=draft.pk, discarded_at=None, base_revision__lte=revision)
    unreplaced.update(bot=version.bot_id, base=version, base_revision=revision, competition=None)
    return receipt


def _limits(actor: Viewer, draft: Draft) -> Limits:
    like = reads.rehearsed_by(actor, draft)
    return upload_limits(actor, draft.bot.public_id if draft.bot else "", like.slug if like else "", draft.game)


def _lock(actor: Viewer, draft_id: str) -> Draft:
    lock_rows(Draft.objects.filter(pk=draft_to_change(actor, draft_id).pk))
    return draft_to_change(actor, draft_id)


@contextmanager
def _locked(actor: Viewer, draft_id: str) -> Iterator[Draft]:
    with transaction.atomic():
        draft = _lock(actor, draft_id)
        _check_unpacked(draft)
        yield draft


def _check_unpacked(draft: Draft) -> None:
    if draft.job:
        raise Invalid(f"{draft.base} has not been unpacked yet.")


def _check_usable(draft: Draft) -> None:
    _check_unpacked(draft)
    if draft.bot and draft.bot.retired_at:
        raise Invalid(f"{draft.bot.name} is retired. Download this draft, and upload it as a new bot.")
    if not draft.files.exists():
        raise Invalid("This draft has no files. Add one.")


def _check_revision(draft: Draft, revision: int) -> None:
    if draft.revision != revision:
        raise Conflict("The draft has changed since you last saw it, so nothing was done. Look, and try again.")


def _file_named(draft: Draft, path: str) -> DraftFile | None:
    return draft.files.filter(path=path).first() if "\0" not in path else None


def _existing(draft: Draft, path: str, revision: int) -> DraftFile:
    file = _file_named(draft, path)
    _check_file(file, path, revision)
    if file is None:
        raise Invalid(f"There is no file called {path}.")
    return file


def _check_file(file: DraftFile | None, path: str, revision: int) -> None:
    if file is None and revision != NEW:
        raise Conflict(f"{path} has been renamed or deleted since you last saw it.")
    if file and revision == NEW:
        raise Conflict(f"There is already a file called {path}.")
    if file and file.revision != revision:
        who = file.changed_by.username if file.changed_by else "Somebody"
        raise Conflict(f"{who} has changed {path} since you last saw it.")


def _check_room_for(actor: Viewer, draft: Draft, path: str) -> None:
    taken = list(draft.files.values_list("path", flat=True))
    draft_files.clean_path(path, taken)
    most = _limits(actor, draft).upload_files
    if len(taken) >= most:
        raise Invalid(f"A bot may have {most:,} files. Delete one first.")


def _size_of(path: str, text: str) -> int:
    if "\0" in text:
        raise Invalid(f"{path} holds a NUL character, which text cannot. Remove it.")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise Invalid(f"{path} holds half of a character. Remove it.") from None
    if size > MAX_TEXT_BYTES:
        raise Invalid(f"{path} is {size:,} bytes, and the editor’s limit for a file is {MAX_TEXT_BYTES:,}.")
    return size


def _stamp(actor: Viewer, draft: Draft, file: DraftFile) -> None:
    file.revision = _advance(draft)
    file.changed_by_id = actor.user_id
    file.save()


def _advance(draft: Draft) -> int:
    draft.revision += 1
    draft.changed_at = timezone.now()
    draft.save(update_fields=["revision", "changed_at"])
    return draft.revision
