"""The [launcher] table of a game.toml: a program of the game's that starts an upload which is not a program itself."""

import posixpath
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from games.errors import InputError
from games.folder.manifest import LauncherTable
from games.interface import Launch, Submission

MAX_NAMES_SHOWN = 8


def launch_for(table: LauncherTable, own: Mapping[str, bytes], submission: Submission) -> Launch | None:
    """`own` holds the files of the game's launcher/ folder. Raises InputError."""
    chosen = _chosen(table.takes, submission)
    if chosen is None and table.others:
        return None
    if chosen is None:
        found = ", ".join(sorted(submission.files)[:MAX_NAMES_SHOWN])
        raise InputError(f"This game takes {' or '.join(table.takes)}, and {submission.filename} holds {found}.")
    if chosen in own:
        raise InputError(f"This game's launcher has a file called {chosen} too. Give yours another name.")
    replaced = sorted(own.keys() & submission.files.keys())
    return Launch(
        files={**submission.files, **own},
        language=table.language,
        entry=table.entry,
        args=[f"./{chosen}"],
        paths=table.paths,
        notes=[f"The game's own {path} was used in place of the upload's." for path in replaced],
    )


def _chosen(patterns: Sequence[str], submission: Submission) -> str | None:
    candidates = [path for path in submission.files if path.lower() != "bot.toml"]
    if submission.entry:
        candidates = [path for path in candidates if path.lower() == posixpath.normpath(submission.entry).lower()]
    for pattern in patterns:
        fitting = [path for path in candidates if fnmatchcase(posixpath.basename(path).lower(), pattern.lower())]
        depth = min((path.count("/") for path in fitting), default=0)
        fitting = sorted(path for path in fitting if path.count("/") == depth)
        if len(fitting) > 1:
            raise InputError(
                f"More than one file in {submission.filename} fits {pattern}: {', '.join(fitting[:MAX_NAMES_SHOWN])}. "
                f'Name one in bot.toml: entry = "{fitting[0]}"'
            )
        if fitting:
            return fitting[0]
    return None
