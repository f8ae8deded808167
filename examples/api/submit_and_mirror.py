"""Submit a bot, and keep a copy of a competition's results. It uses only the public API and the standard library.

    RINGSIDE_TOKEN=… python submit_and_mirror.py https://bots.example.org spring-cup --submit my-bot.zip
    python submit_and_mirror.py https://bots.example.org spring-cup --database results.sqlite

Each run fetches only what is new or has been corrected since the last. Keep a database for each competition.
"""

from __future__ import annotations

import argparse
import json
import os
import secrets
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

SCHEMA = """
CREATE TABLE IF NOT EXISTS bookmark (feed TEXT PRIMARY KEY, cursor TEXT);
CREATE TABLE IF NOT EXISTS results (
    match TEXT, seat INTEGER, stage INTEGER, round INTEGER, map TEXT, bot TEXT, rank INTEGER, score REAL, fault TEXT,
    PRIMARY KEY (match, seat)
);
"""


class BadRequest(SystemExit):
    """Ends the program with the site's message, unless it is caught."""


def call(url: str, method: str = "GET", body: bytes | None = None, content_type: str = "") -> Any:
    request = Request(url, body, {"Content-Type": content_type} if body else {}, method=method)
    if token := os.environ.get("RINGSIDE_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    while True:
        try:
            with urlopen(request, timeout=120) as response:
                return json.loads(response.read() or "null")
        except HTTPError as error:
            if error.code == 429:
                time.sleep(int(error.headers["Retry-After"]))
            elif error.headers.get_content_type() == "application/json":
                ending = BadRequest if error.code == 400 else SystemExit
                raise ending(f"{method} {url}: {json.load(error)['error']['message']}") from None
            else:
                sys.exit(f"{method} {url}: {error}")
        except URLError as error:
            sys.exit(f"{url} cannot be reached: {error.reason}")


def pages(url: str, cursor: str = "") -> Iterator[dict[str, Any]]:
    while True:
        page = call(f"{url}?{urlencode({'cursor': cursor, 'limit': 500})}")
        yield page
        if not page["more"]:
            return
        cursor = page["cursor"]


def upload(url: str, file: Path, **fields: str) -> Any:
    boundary = secrets.token_hex(16)
    parts = [(f'name="{name}"', value.encode()) for name, value in fields.items()]
    parts.append((f'name="file"; filename="{quote(file.name)}"', file.read_bytes()))
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {label}\r\n\r\n".encode() + content + b"\r\n"
        for label, content in parts
    )
    return call(url, "POST", body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}")


def submit(api: str, slug: str, file: Path, name: str) -> None:
    game = call(f"{api}/competitions/{slug}")["game"]
    own = {(bot["game"], bot["name"]): bot["id"] for page in pages(f"{api}/bots") for bot in page["items"]}
    if (game, name) in own:
        receipt = upload(f"{api}/bots/{own[game, name]}/versions", file, competition=slug, enter="true")
    else:
        receipt = upload(f"{api}/bots", file, name=name, game=game, competition=slug, enter="true")
    if not receipt["entered"]:
        sys.exit(f"{name} was uploaded, but not entered: {receipt['entry_refusal']}")
    while True:
        version = call(f"{api}/bots/{receipt['bot_id']}/versions/{receipt['number']}")
        if version["state"] == "failed":
            sys.exit(f"{version['log']}\n{version['error']}".strip())
        if version["trial_fault"] and not version["is_current"]:
            sys.exit(f"{version['trial_fault']} The last good version plays on.")
        if version["state"] == "ready":
            print(f"{name} version {version['number']} is entered and ready.")
            return
        time.sleep(1)


def cursor_for(feed: str, database: sqlite3.Connection) -> str:
    """A site that has been restored from a backup refuses a later cursor. The copy then starts again."""
    cursor = dict(database.execute("SELECT feed, cursor FROM bookmark")).get(feed, "")
    try:
        call(f"{feed}?{urlencode({'cursor': cursor, 'limit': 1})}")
    except BadRequest:
        print("The site has been restored, so the copy is emptied and fetched again.", file=sys.stderr)
        database.executescript("BEGIN; DELETE FROM bookmark; DELETE FROM results; COMMIT;")
        return ""
    return cursor


def mirror(api: str, slug: str, path: Path) -> None:
    feed = f"{api}/competitions/{slug}/results"
    fetched = 0
    with closing(sqlite3.connect(path)) as database:
        database.executescript(SCHEMA)
        for page in pages(feed, cursor_for(feed, database)):
            # A page and its cursor are saved together, so an interrupted run loses and repeats nothing.
            with database:
                for result in page["items"]:
                    database.execute("DELETE FROM results WHERE match = ?", [result["id"]])
                    for number, seat in enumerate(result["seats"] if result["counts"] else []):
                        row = [result["id"], number, result["stage"], result["round"], result["map"]]
                        row += [seat["name"], seat["rank"], seat["score"], seat["fault"]]
                        database.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
                database.execute("REPLACE INTO bookmark VALUES (?, ?)", [feed, page["cursor"]])
            fetched += len(page["items"])
        (held,) = database.execute("SELECT count(DISTINCT match) FROM results").fetchone()
    print(f"Fetched {fetched} new or changed results. {path} holds {held} matches.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site")
    parser.add_argument("competition", help="its slug")
    parser.add_argument("--submit", type=Path, metavar="FILE", help="an archive or a source file to upload and enter")
    parser.add_argument("--name", help="the bot's name (default: the file's)")
    parser.add_argument("--database", type=Path, default=Path("results.sqlite"))
    asked = parser.parse_args()
    if asked.submit and not asked.submit.is_file():
        parser.error(f"{asked.submit} is not a file")
    api = f"{asked.site.rstrip('/')}/api/v1"
    slug = quote(asked.competition)
    if asked.submit:
        submit(api, slug, asked.submit, asked.name or asked.submit.name.partition(".")[0])
    mirror(api, slug, asked.database)


if __name__ == "__main__":
    main()
