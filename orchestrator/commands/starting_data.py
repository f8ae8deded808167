"""What a bot finds in read/ in the first round of a learning stage."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from django.db.models import Q

from orchestrator import audit
from orchestrator.access import Viewer, bot_to_change
from orchestrator.bots.limits import upload_limits
from orchestrator.errors import Invalid
from orchestrator.infra import arrival, storage
from orchestrator.models import Bot
from orchestrator.reads.entering import awaited_stage
from workers.contract import MB, Limits

CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db"}


@arrival.fixed()
def set_starting_data(actor: Viewer, bot_id: str, uploads: Sequence[tuple[str, bytes]]) -> str:
    """Replace it with these files; none clears it. A ladder that is running hands it over before its next round.

    One zip is unpacked without the folder that holds all of it, so a downloaded snapshot goes back as it is. Returns
    the name of that folder, if there was one.
    """
    bot = bot_to_change(actor, bot_id)
    limits = upload_limits(actor, bot_id)
    # A bot can load code from read/, so new data would be a late upload by the back door.
    if stage := awaited_stage(bot):
        raise Invalid(
            f"{bot.name} is pinned for {stage.competition.name}, so its data stays until {stage.name} begins."
        )
    wrapper = ""
    if len(uploads) == 1 and uploads[0][0].lower().endswith(".zip"):
        files = dict(_unzipped(*uploads[0], limits))
        if wrapper := _wrapper(files):
            files = {path.partition("/")[2]: content for path, content in files.items()}
    else:
        _check_quota(len(uploads), sum(len(content) for _, content in uploads), limits)
        files = {_checked_path(name): content for name, content in uploads}
    if uploads and not files:
        raise Invalid(f"{uploads[0][0]} holds no files.")
    for path in files:
        if folder := next((str(parent) for parent in PurePosixPath(path).parents if str(parent) in files), None):
            raise Invalid(f"{folder} is both a file and a folder.")
    stored = {path: [storage.save_blob(content), len(content)] for path, content in files.items()}
    at = arrival.time()
    overtaken = Q(starting_data_at__gt=at)
    Bot.objects.filter(~overtaken, pk=bot.pk).update(starting_data=stored, starting_data_at=at)
    audit.record_on_bot(actor, bot, f"Replaced the starting data of {bot.name}.")
    return wrapper


def _unzipped(filename: str, content: bytes, limits: Limits) -> Iterator[tuple[str, bytes]]:
    try:
        # Opening reads the whole directory, so a zip of countless empty files is turned away first.
        if content.count(b"PK\x01\x02") > 4 * limits.learning_files + 100:
            raise Invalid(f"{filename} holds more than the limit of {limits.learning_files:,} files.")
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {
                path: member
                for member in archive.infolist()
                if not member.filename.endswith(("/", "\\"))
                and not CLUTTER & set((path := _checked_path(member.filename)).split("/"))
            }
            _check_quota(len(members), sum(member.file_size for member in members.values()), limits)
            for path, member in members.items():
                # Only these two inflate no further than is asked for, whatever the zip claims about its sizes.
                if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise Invalid(f"{filename} is encrypted or unusually compressed. Make a plain zip.")
                with archive.open(member) as stream:
                    yield path, stream.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError):
        raise Invalid(f"{filename} is damaged, or is not a zip.") from None


def _wrapper(files: dict[str, bytes]) -> str:
    tops = {path.partition("/")[0] for path in files}
    return tops.pop() if len(tops) == 1 and not tops & set(files) else ""


def _checked_path(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise Invalid(f"The path {name!r} leaves the folder.")
    if not name.isprintable() or len(str(path).encode()) > 255:
        raise Invalid(f"The path {name[:80]!r} is longer than 255 bytes, or holds a control character.")
    return str(path)


def _check_quota(files: int, size: int, limits: Limits) -> None:
    if files > limits.learning_files:
        raise Invalid(f"That is {files:,} files, and the limit for learning data is {limits.learning_files:,}.")
    if size > limits.learning_mb * MB:
        raise Invalid(f"That is {size:,} bytes, and the limit for learning data is {limits.learning_mb} MB.")
