"""A draft's files. Text is kept in the database, and any other file as a blob that is carried along."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from django.utils import timezone

from orchestrator.errors import Invalid
from orchestrator.infra import storage
from orchestrator.infra.locks import lock_rows
from orchestrator.matches.leases import storable
from orchestrator.models import Draft, DraftFile, SourceJob
from workers.contract.parcels import Content, ParcelFile
from workers.contract.sources import MAX_TEXT_BYTES, MAX_TOTAL_TEXT_BYTES, SourceFiles, is_plain_path, text_of

MAX_PATH_LENGTH = 160
"""With the folder that wraps it, it must fit the 240 characters that a worker unpacks."""


def stored(contents: Mapping[str, Content]) -> list[DraftFile]:
    """Rows that are yet to be saved. Call outside any transaction: it writes the blobs."""
    rows = []
    room = MAX_TOTAL_TEXT_BYTES
    # The smallest first, so that it is data and not code that finds no room.
    for path, content in sorted(contents.items(), key=lambda item: len(item[1])):
        text = text_of(_whole(content)) if len(content) <= min(room, MAX_TEXT_BYTES) else None
        if text is None:
            rows.append(DraftFile(path=path, blob=storage.save_blob(content), size=len(content)))
        else:
            rows.append(DraftFile(path=path, text=text, size=len(content)))
            room -= len(content)
    return rows


def _whole(content: Content) -> bytes:
    return b"".join(content.chunks()) if isinstance(content, ParcelFile) else content


def replace_all(draft: Draft, rows: list[DraftFile]) -> None:
    """Call with the draft locked. It then counts as unchanged."""
    draft.revision += 1
    draft.base_revision = draft.revision
    draft.changed_at = timezone.now()
    draft.blobs = sorted({*draft.blobs, *(row.blob for row in rows if row.blob)})
    draft.save()
    draft.files.all().delete()
    for row in rows:
        row.draft = draft
        row.revision = draft.revision
    DraftFile.objects.bulk_create(rows, batch_size=200)


def receive(job: SourceJob, answer: Mapping[str, Any], contents: Mapping[str, Content]) -> Callable[[], None]:
    """Of the job that unpacks a draft's base. Raises ValueError if the answer is malformed."""
    unpacked = SourceFiles.model_validate(answer)
    paths = [file.path for file in unpacked.files]
    if not all(map(is_plain_path, [*paths, unpacked.folder or "bot"])):
        raise ValueError("The report names a file outside its folder.")
    if any(file.digest not in contents for file in unpacked.files):
        raise ValueError("The report does not hold every file that it names.")
    return partial(_fill, job, unpacked, stored({file.path: contents[file.digest] for file in unpacked.files}))


def _fill(job: SourceJob, unpacked: SourceFiles, rows: list[DraftFile]) -> None:
    waiting = Draft.objects.filter(job=job)
    if unpacked.error:
        SourceJob.objects.filter(pk=job.pk).update(state=SourceJob.State.FAILED, error=storable(unpacked.error))
    elif lock_rows(waiting):
        draft = waiting.get()
        draft.job = None
        draft.folder = unpacked.folder or draft.folder
        replace_all(draft, rows)


def clean_path(typed: str, taken: Iterable[str]) -> str:
    """The name for a new or renamed file. Raises Invalid."""
    path = unicodedata.normalize("NFC", typed).strip().replace("\\", "/").removeprefix("./")
    if not path:
        raise Invalid("Give the file a name.")
    if len(path) > MAX_PATH_LENGTH:
        raise Invalid(f"That name has {len(path)} characters, and the limit is {MAX_PATH_LENGTH}.")
    if not (path.isprintable() and is_plain_path(path)) or ":" in path:
        raise Invalid(f"{path!r} is not a file’s name. Give one such as search.py, or lib/search.py for a folder.")
    for other in taken:
        if other == path:
            raise Invalid(f"There is already a file called {path}.")
        if other.startswith(f"{path}/") or path.startswith(f"{other}/"):
            raise Invalid(f"{min(path, other, key=len)} cannot be both a file and a folder.")
    return path
