"""The errors that users are meant to read."""


class CannotRunError(Exception):
    """Nothing could be done. The message is one line, and the command exits 2."""


class UnreadableError(Exception):
    """One file cannot be understood. It stays as it is, gets a finding, and the run goes on."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message, offset)
        self.message = message
        self.offset = offset

    def __str__(self) -> str:
        return self.message
