"""What the check says about a place in a text."""

from typing import Literal, NamedTuple

Kind = Literal["function", "arity", "syntax", "malformed"]


class Problem(NamedTuple):
    offset: int
    end: int
    kind: Kind
    name: str  # The function in lower case, or the name of the form.
    message: str


class Form(NamedTuple):
    """Syntax that the Lakehouse lacks or does not document."""

    name: str
    message: str
    bigquery: bool = False  # Whether it shows that the text was written for BigQuery.

    def at(self, offset: int, end: int) -> Problem:
        return Problem(offset, end, "syntax", self.name, self.message)
