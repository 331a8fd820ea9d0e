class GuildhallError(Exception):
    """A failure whose message says what went wrong and what to do next."""


class HallError(GuildhallError):
    """The hall refused a request, or did not answer it: then `status` is 0."""

    def __init__(self, status: int, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def is_temporary(self) -> bool:
        return self.status in (0, 429) or self.status >= 500


class OpenPanelError(GuildhallError):
    """Anyone could judge the task, and `allow_open` was not given."""


class ProofError(GuildhallError):
    """A receipt does not prove what it states."""


class Stopped(GuildhallError):
    """The client's `stop` event was set."""
