"""What the pipeline's rewriters need to add files."""

import re
from importlib.resources import files


def template(name: str) -> str:
    """Give a file that is copied into the user's repository."""
    return (files("migrator.pipeline") / "templates" / name).read_text(encoding="utf-8")


def identifier(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_")
