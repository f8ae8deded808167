"""Why a command or a read was refused. Each message is written to be shown as it is."""

from games.errors import InputError


class Invalid(InputError):
    """The request cannot be carried out as asked."""


class SlugTaken(Invalid):
    def __init__(self, slug: str) -> None:
        super().__init__(f"There is already a competition at {slug}. Choose another name or address.")


class NotFound(InputError):
    """Missing, or hidden from this viewer: the two must look alike."""

    def __init__(self, message: str = "There is nothing at this address.") -> None:
        super().__init__(message)


class Forbidden(InputError):
    """The viewer may know that the thing exists, but may not do this to it."""


class TooMany(InputError):
    """A quota or a rate limit."""

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Conflict(Invalid):
    """Somebody else has changed it since the actor last saw it."""
