"""Adds a competition's games to the mimic's book, from the site's public results feed. Run it before you upload.

    python build_book.py http://localhost:8000 demo

It remembers where it stopped, so the next run reads only what is new.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import urlopen

from book import FOLDER, page_name, read_page, replace, write_page

LINES_KEPT = 2  # For each map, loser and seat. The second stands in if the first game is ever voided.


class Book:
    def __init__(self, folder: str) -> None:
        os.makedirs(folder, exist_ok=True)
        self.folder = folder
        self.pages = {name: read_page(folder, name) for name in os.listdir(folder) if name.endswith(".json.gz")}

    def drop(self, match: str) -> None:
        for lines in self.pages.values():
            lines[:] = [line for line in lines if line["match"] != match]

    def add(self, result: dict, replay: dict) -> None:
        """Keep the quickest defeats of each loser's newest version."""
        start, *frames = replay["frames"]
        planets = [(*planet, ships) for planet, ships in zip(replay["setup"]["planets"], start["ships"])]
        winner = 1 if result["seats"][0]["rank"] == 1 else 2
        loser = result["seats"][2 - winner]

        def launches(frame: dict, player: int) -> list[list[int]]:
            return [[source, to, ships] for owner, ships, source, to, *_ in frame["launched"] if owner == player]

        def held(frame: dict) -> list[int]:
            return [planet for planet, owner in enumerate(frame["owners"]) if owner == winner]

        new = {
            "match": result["id"],
            "loser": loser["handle"],
            "version": loser["version"],
            "homes": held(start),
            "ours": [launches(frame, winner) for frame in frames],
            "theirs": [launches(frame, 3 - winner) for frame in frames],
            "held": [held(frame) for frame in frames],
        }
        lines = self.pages.setdefault(page_name(planets), [])
        rivals = [line for line in lines if (line["loser"], line["homes"]) == (new["loser"], new["homes"])]
        if all((line["ours"], line["theirs"]) != (new["ours"], new["theirs"]) for line in rivals):
            lines.append(new)
            for line in sorted([*rivals, new], key=merit)[LINES_KEPT:]:
                lines.remove(line)
            lines.sort(key=merit)

    def save(self) -> None:
        for name, lines in self.pages.items():
            write_page(self.folder, name, lines)


def merit(line: dict) -> tuple[int, int]:
    return -(line["version"] or 0), len(line["ours"])


def is_worth_copying(result: dict) -> bool:
    """A win that was played out. A forfeit shows nothing about how to beat the loser."""
    if not result["counts"] or not result["replay_url"]:
        return False
    seats = result["seats"]
    return sorted(seat["rank"] for seat in seats) == [1, 2] and not any(seat["fault"] for seat in seats)


def fetch(url: str) -> dict:
    while True:
        try:
            with urlopen(url, timeout=60) as response:
                content = response.read()
        except HTTPError as error:
            if error.code != 429:
                raise
            time.sleep(float(error.headers.get("Retry-After", 10)))
        else:
            return json.loads(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)


def results_since(feed: str, cursor: str | None) -> dict:
    """A restored site refuses a cursor from before. Starting again is safe, since a game is never kept twice."""
    if cursor is not None:
        try:
            return fetch(f"{feed}?{urlencode({'cursor': cursor})}")
        except HTTPError as error:
            if error.code != 400:
                raise
    return fetch(feed)


def update(folder: str, site: str, competition: str) -> int:
    """Returns how many replays were read."""
    api = f"{site.rstrip('/')}/api/v1"
    feed = f"{api}/competitions/{quote(competition, safe='')}/results"
    book = Book(folder)
    cursors = {}
    read = 0
    if os.path.exists(bookmarks := os.path.join(folder, "cursors.json")):
        with open(bookmarks, encoding="utf-8") as file:
            cursors = json.load(file)
    while True:
        page = results_since(feed, cursors.get(feed))
        for result in page["items"]:
            book.drop(result["id"])  # A result comes again when it is corrected.
            if is_worth_copying(result):
                replay = fetch(f"{api}/matches/{quote(result['id'], safe='')}/replay")
                if replay["game"] != "planet-wars":
                    raise ValueError(f"it is a competition of {replay['game']}, not Planet Wars")
                book.add(result, replay)
                read += 1
        book.save()
        cursors[feed] = page["cursor"]
        replace(bookmarks, json.dumps(cursors).encode())
        if not page["more"]:
            return read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", help="the site's address")
    parser.add_argument("competition", help="the competition's slug, as in /c/SLUG/")
    parser.add_argument("--book", default=FOLDER, help="the book's folder (default: book/ beside this script)")
    options = parser.parse_args()
    if not options.site.lower().startswith(("http://", "https://")):
        parser.error("the site's address must start with http:// or https://")
    try:
        read = update(options.book, options.site, options.competition)
    except (OSError, ValueError, HTTPException) as error:
        sys.exit(f"Cannot read {options.competition} from {options.site}: {error}. The book keeps what it had.")
    print(f"Read {read} new games. The book holds {sum(map(len, Book(options.book).pages.values()))} lines.")


if __name__ == "__main__":
    main()
