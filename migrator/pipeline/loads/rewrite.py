"""Decides what becomes of each load, and says what was assumed on the way."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from migrator.changes.draft import Draft
from migrator.changes.files import MEGABYTE
from migrator.changes.findings import MANUAL, REVIEW, Rule
from migrator.dbt.layout import is_own, join
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.seed_data import is_null
from migrator.dbt.seeds.rewrite import NULL_TEXT
from migrator.dbt.seeds.seed_configs import free_path
from migrator.errors import UnreadableError
from migrator.pipeline.entries import Entries
from migrator.pipeline.loads.columns import Column, typed_columns
from migrator.pipeline.loads.copy import COPY, copy_script
from migrator.pipeline.loads.load import Load, NoSeedError
from migrator.pipeline.loads.readers import handed_over, remove_sources, rewire
from migrator.pipeline.loads.rows import Rows, is_utf8, looks_like_utf8, read_rows
from migrator.pipeline.loads.seeds import FILE_LOAD, Seed, write_seed
from migrator.pipeline.paths import locate
from migrator.pipeline.tables import Table, builds_only_in, find_tables, nearest
from migrator.pipeline.writing import identifier

LARGEST_SEED = 50 * MEGABYTE
SAMPLE = 5 * MEGABYTE  # Of a larger file, this much is read for its columns.

OTHER_FILE = Rule(
    "file-load-from-elsewhere",
    why="The file is not where the DAG looks for it, but the repository has one of the same name.",
    advice="If that is only a sample or another file, undo the conversion, put the real file where "
    "the DAG looks, and convert again.",
)
ASSUMED = Rule(
    "file-load-assumption",
    why="The DAG leaves part of the load to BigQuery or pandas, so the result may differ.",
    advice="Compare with the table on BigQuery. --catalog gives the types that it has there.",
)
MOVED = Rule(
    "seed-in-another-schema",
    why="dbt builds a seed in the target's schema, which need not be the dataset that was loaded.",
    advice="Point readers outside dbt at the seed's table.",
)


@dataclass
class Loads:
    draft: Draft
    projects: Sequence[Project]
    entries: Entries
    checked_types: Callable[[str], Mapping[str, str]]  # What Soda demands of a table's columns.
    seeds: list[Seed] = field(default_factory=list)

    def convert(self, load: Load) -> Seed | str:
        """Give the seed, or the path of the script that loads the file. Raises NoSeedError."""
        project, sources = self._home(load)
        path, is_elsewhere = self._file(load)
        try:
            data = self.draft.files.data(path)
        except UnreadableError as error:
            raise NoSeedError(f"{path} cannot be read for its columns. {error}") from None
        is_large = len(data) > LARGEST_SEED
        end = max(data.rfind(b"\n", 0, SAMPLE), data.rfind(b"\r", 0, SAMPLE)) if is_large else None
        rows = read_rows(data[:end], load)
        columns = typed_columns(rows, load, self._stated(project, load, sources))
        made: Seed | str
        # A seed lands in the target's schema, with its dates as text. Only dbt's readers follow.
        moves = any(c.format for c in columns.values()) or not builds_only_in(project, load.dataset)
        if is_large or load.appends or load.has_other_loads or (load.has_other_readers and moves):
            made = self._copy(project, load, data, rows, columns)
        else:
            made = write_seed(self.draft, project, load, columns, sources)
            self.seeds.append(made)
            self._note_seed(made, path, rows, columns)
        if is_elsewhere:
            taken = f"rows ({len(rows.columns[0]):,})" if isinstance(made, Seed) else "columns"
            message = f"{load.file} is not in the repository. The {taken} of {path} were taken."
            self._review(load, OTHER_FILE, message)
        self._note_encodings(load, data[:end])
        if inferred := ", ".join(f"{n} {c.type}" for n, c in columns.items() if c.is_inferred):
            self._review(load, ASSUMED, f"These types were read from the values: {inferred}.")
        return made

    def _note_encodings(self, load: Load, data: bytes) -> None:
        if looks_like_utf8(data, load.encoding):
            message = f"The file seems to be UTF-8, but is read as {load.encoding}, as in the DAG."
            self._review(load, ASSUMED, message, "Look for garbled accents in the table.")
        elif not data.isascii() and load.second_encoding.lower() not in ("utf-8", "utf8"):
            message = (
                f"BigQuery read pandas' file as {load.second_encoding}, which garbles accents if "
                "pandas wrote UTF-8. They are now loaded as the original file has them."
            )
            self._review(load, ASSUMED, message, "Expect keys made from such text to change.")

    def _review(self, load: Load, rule: Rule, message: str, advice: str = "") -> None:
        self.draft.patch(load.dag).note(rule, load.offset, REVIEW, message, advice)

    def finish(self) -> dict[Resource, Seed]:
        """Give the seeds, by their own resources and by the sources that they replace."""
        for seed in self.seeds:
            rewire(self.draft, seed)
        for seed in self.seeds:
            self.entries.describe(Table(seed.project, seed.resource), FILE_LOAD)["config"] = (
                seed.config
            )
            if properties := handed_over(self.draft, seed):
                self.entries.describe(Table(seed.project, seed.read_as), FILE_LOAD).update(
                    properties
                )
        remove_sources(self.draft, [source for seed in self.seeds for source in seed.sources])
        if self.seeds:
            names = ", ".join(seed.resource.path for seed in self.seeds)
            self.draft.next_steps.append(
                f"The files that DAGs loaded are no longer read. Keep their data in the seeds, "
                f"which `dbt seed` and `dbt build` load: {names}."
            )
        return {key: seed for seed in self.seeds for key in (seed.resource, *seed.sources)}

    def _home(self, load: Load) -> tuple[Project, list[Resource]]:
        found = find_tables(self.projects, load.table, load.dataset, load.dag)
        sources = [table for table in found if table.resource.kind == "source"]
        homes = {table.project for table in sources} or set(nearest(self.projects, load.dag))
        if len(homes) != 1:
            raise NoSeedError(f"It is not clear which dbt project {load.table} belongs to.")
        return homes.pop(), [table.resource for table in sources]

    def _file(self, load: Load) -> tuple[str, bool]:
        files = self.draft.files
        if path := locate(files.paths, load.file, load.dag):
            return path, False
        name = posixpath.basename(load.file)
        generated = [folder for project in self.projects for folder in project.generated]
        others = [p for p in files.paths if posixpath.basename(p) == name and is_own(p, generated)]
        advice = "Undo the conversion, put the file there, and convert again: it becomes a seed."
        try:
            contents = set(map(files.data, others))
        except UnreadableError:
            contents = set()
        if len(contents) != 1:
            differing = f" The files of that name differ: {', '.join(others)}." if contents else ""
            raise NoSeedError(f"{load.file} is not in the repository.{differing}", advice)
        return min(others, key=lambda other: other.count("/")), True

    def _stated(self, project: Project, load: Load, sources: list[Resource]) -> dict[str, str]:
        declared = (
            project.columns(sources[0])
            if sources
            else project.table_columns([load.dataset, load.table])
        )
        types = [*self.checked_types(load.table).items(), *declared.types.items()]
        return {name.lower(): type_.upper() for name, type_ in types if type_}

    def _note_seed(self, seed: Seed, path: str, rows: Rows, columns: Mapping[str, Column]) -> None:
        load = seed.load
        if rows.short:
            more = f", as do {len(rows.short) - 1:,} more" if len(rows.short) > 1 else ""
            message = f"Line {rows.short[0]:,} of {path} ends early{more}. The rest is NULL."
            self._review(load, ASSUMED, message, "If the row was cut off, mend it in the seed.")
        texts = (name for name, column in columns.items() if column.type == "STRING")
        if names := [n for n in texts if any(v and is_null(v) for v in set(columns[n].values))]:
            message = f"{', '.join(names)}: `null` and blank fields were text, and are NULL."
            self._review(load, NULL_TEXT, message)
        if seed.resource.name != load.table or not builds_only_in(seed.project, load.dataset):
            message = f"{load.dataset}.{load.table} is now the seed {seed.resource.name}."
            self._review(load, MOVED, f"{message} {MOVED.why}")

    def _copy(
        self, project: Project, load: Load, data: bytes, rows: Rows, columns: Mapping[str, Column]
    ) -> str:
        line_end = "\r" if b"\n" not in data[:SAMPLE] else ""
        stem = join(posixpath.dirname(load.dag), "loads", identifier(load.table))
        path = free_path(self.draft, stem, ".sql")
        patch = self.draft.create(path, copy_script(project, load, columns, line_end), COPY)
        typed = zip(rows.columns, columns.items(), strict=True)
        faults = {
            f"The file is in {load.encoding}, and COPY has no option for that.": not is_utf8(
                data, load.encoding
            ),
            "COPY skips one line, not several.": (load.skipped_rows or 0) > 1,
            "The DAG reads quotes as text, and COPY does not.": not load.quote and b'"' in data,
            "The file has rows that end early.": bool(rows.short),
            **{
                f"{n} holds values that COPY may not read as {c.type}.": old is not c.values
                for old, (n, c) in typed
            },
        }
        for message in (message for message, holds in faults.items() if holds):
            patch.note(COPY, 0, MANUAL, message)
        if load.through_pandas:
            patch.note(
                ASSUMED,
                0,
                REVIEW,
                "pandas read texts such as NA and null as missing. COPY loads them.",
                "Look for such texts in the file.",
            )
        return path
