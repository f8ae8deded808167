"""The two kinds of error that all of Ringside shares: somebody's bad input, and a failure of ours."""

import errno

DISK_FULL = "The disk is full. Make room, and run this again."


class InputError(Exception):
    """Something that a person supplied is wrong. The message names the cause and is shown as it is."""


class MissingEngine(InputError):
    """A game's engine is not installed here. The message has the command that installs it."""


class HostFailure(Exception):
    """A failure of ours (sandbox, disk, referee). The match is played again and no bot is blamed."""


class Outage(HostFailure):
    """Something that we depend on is down, whatever is asked of it. Waiting is the cure."""


def is_disk_full(error: BaseException | None) -> bool:
    """Django wraps the database's error, and a failed clean-up can follow it, so the whole chain is looked at."""
    while error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        # SQLite's second error is its failure to grow the index of its write-ahead log.
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"):
            return True
        error = error.__cause__ or error.__context__
    return False
