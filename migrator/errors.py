"""The errors that users are meant to read."""

DEBUG = "BQ2LH_DEBUG"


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


def reason(error: Exception) -> str:
    """Say in one line why a run stopped."""
    if isinstance(error, CannotRunError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    # The error's own text could quote a secret from the input.
    return f"stopped by an unexpected {type(error).__name__}. {DEBUG}=1 shows where."


def some(names: list[str]) -> str:
    """List the first few of many names."""
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(names[:5]) + more
