"""Writes the statements that load a file through a volume, where a seed will not do."""

import posixpath
from collections.abc import Mapping

from migrator.changes.findings import Rule
from migrator.dbt.project import Project
from migrator.dbt.seeds.short_years import needs_quotes, parsing_query
from migrator.pipeline.loads.columns import Column
from migrator.pipeline.loads.load import Load
from migrator.pipeline.loads.seeds import stored_types
from migrator.sql.literals import legible

COPY = Rule(
    "file-load-by-copy",
    why="A file goes through the user's volume and COPY INTO if it is too large for a seed, is "
    "added to other rows, or fills a table that a DAG's own SQL needs where it was.",
    advice="Save the file as UTF-8, with one header line and LF or CRLF line ends, and mend what "
    "the message names.",
    source="copy-into-table.md",
)


def copy_script(project: Project, load: Load, columns: Mapping[str, Column], line_end: str) -> str:
    """`line_end` is the file's line end, if COPY would not find it by itself."""
    table = ".".join(project.names.table_name([load.dataset, load.table]))
    file = legible(f"bq2lh/{table}/{posixpath.basename(load.file)}")
    stored = stored_types(columns, "string")
    has_header = bool(load.skipped_rows) or not load.schema
    options = {"header": str(has_header).lower(), "sep": load.delimiter, "multiLine": "true"}
    options |= {"quote": load.quote, "escape": load.quote, "lineSep": line_end}
    written = ", ".join(f"'{key}' = {legible(value)}" for key, value in options.items() if value)
    source = f"user volume ({_listed(stored, ' ')})\nusing csv\noptions({written})\nfiles({file})"
    types = {name: column.type for name, column in columns.items()}
    if formats := {name: column.format for name, column in columns.items() if column.format}:
        query = parsing_query("staged_file", types, formats, project.context())
        source = "(\n" + query.replace("from staged_file", f"from {source}") + ")"
    parsed = {name: column._replace(format="") for name, column in columns.items()}
    final = stored_types(parsed, project.settings.string_type)
    statements = [
        f"put {legible(load.file)} to user volume file {file}",
        f"create schema if not exists {table.partition('.')[0]}",
        f"create table if not exists {table} (\n    {_listed(final, chr(10) + '    ')}\n)",
        f"copy {'into' if load.appends else 'overwrite'} {table}\nfrom {source}\npurge = true",
    ]
    return "".join(f"{statement};\n\n" for statement in statements)[:-1]


def _listed(types: Mapping[str, str], gap: str) -> str:
    return f",{gap}".join(f"{f'`{n}`' if needs_quotes(n) else n} {t}" for n, t in types.items())
