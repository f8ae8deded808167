"""Replays, records and learning data from a site, saved so that an interrupted download leaves no half file."""

import io
import json
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from games.errors import InputError
from games.matches.names import handle_for
from ringside.remote.client import Missing, Site

BOOKMARK = ".ringside-feed.json"
BOOKMARKS = {"replay": BOOKMARK, "record": ".ringside-records.json"}
BATCH = 100


@dataclass(frozen=True)
class Wanted:
    bot: str
    """Its id; empty for all."""
    losses: bool
    stage: int | None = None

    def takes(self, result: dict[str, Any]) -> bool:
        ranks = [seat["rank"] for seat in result["seats"] if seat["bot_id"] == self.bot]
        return not self.bot or any(rank > 1 or not self.losses for rank in ranks)


def entrant_named(site: Site, competition: dict[str, Any], name: str) -> str:
    """Returns the bot's id."""
    for stage in competition["stages"]:
        for row in site.get("competitions", competition["slug"], "standings", stage=stage["number"])["rows"]:
            if name.casefold() in (row["bot"][key].casefold() for key in ("name", "handle", "bot_id")):
                return row["bot"]["bot_id"]
    raise InputError(f"{competition['slug']} has no bot called {name} in a stage that has begun.")


def save_replay(site: Site, match_id: str, folder: Path) -> Path:
    path = _replay_path(folder, match_id)
    _write(path, site.call("GET", "matches", match_id, "replay").content)
    return path


def save_record(site: Site, match_id: str, folder: Path) -> Path:
    """The site says which suffix it has."""
    response = site.call("GET", "matches", match_id, "record")
    headers = EmailMessage()
    headers["Content-Disposition"] = response.headers.get("Content-Disposition", "attachment")
    extension = headers.get_filename("").partition(".")[2] or "txt"
    path = folder / f"{handle_for(match_id)}.{handle_for(extension)}"
    _write(path, response.content)
    return path


def save_joined_records(site: Site, slug: str, stage: int | None, path: Path) -> int:
    """Returns the file's size."""
    _write_pieces(path, site.pieces("competitions", slug, "records", stage=stage))
    return path.stat().st_size


def mirror_replays(site: Site, slug: str, folder: Path, wanted: Wanted) -> tuple[int, int]:
    """Returns how many were saved, and how many removed."""
    return _mirror(site, slug, folder, wanted, "replay", save_replay)


def mirror_records(site: Site, slug: str, folder: Path, wanted: Wanted) -> tuple[int, int]:
    """Likewise."""
    return _mirror(site, slug, folder, wanted, "record", save_record)


def _mirror(
    site: Site, slug: str, folder: Path, wanted: Wanted, kind: str, save: Callable[[Site, str, Path], Path]
) -> tuple[int, int]:
    """Follow the results feed from where the last run stopped."""
    subject = {"site": site.address, "competition": slug, "bot": wanted.bot, "losses": wanted.losses}
    if wanted.stage:
        subject["stage"] = wanted.stage
    bookmark = _bookmark(folder / BOOKMARKS[kind])
    cursor = bookmark.get("cursor", "") if bookmark.get("subject") == subject else ""
    # Until the feed has been read to its end, a file that is not wanted was saved by another choice of matches.
    had_caught_up = bool(cursor and bookmark.get("caught_up", True))
    # That of a record is learnt from the first one that is saved.
    extension = handle_for(str(bookmark.get("extension", "json.gz" if kind == "replay" else "txt")))
    saved = 0
    removed = 0
    while True:
        page = site.get("competitions", slug, "results", cursor=cursor, limit=BATCH)
        for result in page["items"]:
            if wanted.stage not in (None, result["stage"]):
                continue
            if result["counts"] and wanted.takes(result):
                with suppress(Missing):  # Imported, or pruned to save space.
                    if result.get(f"{kind}_url"):
                        extension = save(site, result["id"], folder).name.partition(".")[2]
                        saved += 1
            elif had_caught_up or not result["counts"]:
                with suppress(FileNotFoundError):
                    (folder / f"{handle_for(result['id'])}.{extension}").unlink()
                    removed += 1
        cursor = page["cursor"]
        caught_up = had_caught_up or not page["more"]
        bookmark = {"subject": subject, "cursor": cursor, "extension": extension, "caught_up": caught_up}
        _write(folder / BOOKMARKS[kind], json.dumps(bookmark).encode())
        if not page["more"]:
            return saved, removed
        print(f"{saved:,} saved so far.", file=sys.stderr)


def learning_place(
    site: Site, bot: dict[str, Any], competition: str | None, stage: int | None, number: int | None
) -> dict[str, Any]:
    """The newest snapshot that fits; empty for the starting data of a bot that has none."""
    for history in site.get("bots", bot["id"], "learning"):
        if (competition or history["competition"]).lower() == history["competition"] and stage in (
            None,
            history["stage"],
        ):
            first = history["rounds"][0]
            latest = history["rounds"][-1]
            if number and not first <= number <= latest:
                raise InputError(f"Its learning data there goes from round {first} to round {latest}.")
            return {"competition": history["competition"], "stage": history["stage"], "round": number or latest}
    if competition or stage or number:
        raise InputError("It has not played in such a learning stage, or no round of it has been released.")
    return {}


def save_learning(site: Site, bot_id: str, place: dict[str, Any], folder: Path, replace: bool) -> int:
    """Returns the number of files."""
    with _saving(folder):
        if not replace and folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Give --force to replace what it holds, or another --to.")
        content = site.call("GET", "bots", bot_id, "learning", "archive", params=place).content
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch, zipfile.ZipFile(io.BytesIO(content)) as archive:
            archive.extractall(scratch)  # It makes no links, and keeps every name inside the folder.
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir()
            for path in list(Path(scratch).glob("*/*")):
                path.rename(folder / path.name)
            return len(archive.namelist())


def _replay_path(folder: Path, match_id: str) -> Path:
    return folder / f"{handle_for(match_id)}.json.gz"


def _bookmark(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _write(path: Path, content: bytes) -> None:
    _write_pieces(path, [content])


def _write_pieces(path: Path, pieces: Iterable[bytes]) -> None:
    with _saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(pieces)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _saving(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be saved: {error.strerror}.") from None
