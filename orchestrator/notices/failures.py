"""Why a delivery did not go."""


class NotSent(Exception):
    """Its message is stored and shown, so it holds no address or other secret."""

    def __init__(self, reason: str, *, for_good: bool = False, wait_seconds: int = 0) -> None:
        super().__init__(reason)
        self.for_good = for_good
        """Trying again would not help."""
        self.wait_seconds = wait_seconds
        """How long the other side asked to be left alone."""
