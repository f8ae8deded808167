"""The two kinds of error that all of Ringside shares: somebody's bad input, and a failure of ours."""


class InputError(Exception):
    """Something that a person supplied is wrong. The message names the cause and is shown as it is."""


class MissingEngine(InputError):
    """A game's engine is not installed here. The message has the command that installs it."""


class HostFailure(Exception):
    """A failure of ours (sandbox, disk, referee). The match is played again and no bot is blamed."""
