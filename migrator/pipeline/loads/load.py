"""What a DAG says of one CSV file's way into a table."""

from dataclasses import dataclass, field

from migrator.changes.findings import Rule

BY_HAND = Rule(
    "file-load-by-hand",
    why="This load cannot become a seed, so it and the steps that feed it are left as they are.",
    advice="Load the table with PUT and COPY INTO, or from a volume over your bucket.",
    source="copy-into-table.md",
)


class NoSeedError(Exception):
    """The message is a sentence that says why. A second argument replaces the rule's advice."""


@dataclass
class Load:
    dag: str
    offset: int
    dataset: str
    table: str
    file: str = ""  # As the DAG names it.
    encoding: str = "utf-8"
    second_encoding: str = "utf-8"  # In which BigQuery read what pandas wrote as UTF-8.
    delimiter: str = ","
    quote: str = '"'
    skipped_rows: int | None = None  # None leaves it to BigQuery to see whether there is a header.
    schema: dict[str, str] = field(default_factory=dict)  # The DAG's own columns and types.
    appends: bool = False
    has_other_loads: bool = False
    has_other_readers: bool = False  # Tasks whose SQL names the table.
    through_pandas: bool = False
    dates: dict[str, str] = field(default_factory=dict)  # What pandas parsed: column, and format.
