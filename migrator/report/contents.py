"""What a planned file holds, as text."""

from migrator.changes.files import decode
from migrator.changes.patch import apply
from migrator.changes.plan import FilePlan
from migrator.errors import UnreadableError


def final_text(file: FilePlan) -> str:
    try:
        return decode(file.after or b"")
    except UnreadableError:
        return ""


def is_edited(file: FilePlan) -> bool:
    """Tell whether a file differs from its conversion by more than a checkout's line ends."""
    if file.changes:
        return False
    converted = apply(file.original, file.edits)
    return converted.replace("\r\n", "\n") != final_text(file).replace("\r\n", "\n")
