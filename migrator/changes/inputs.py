"""Works out a run's inputs, and whether they differ from those that the lock records."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from migrator.changes.journal import Journal
from migrator.changes.lock import Inputs, digest
from migrator.changes.survey import Survey
from migrator.errors import CannotRunError
from migrator.options import Options
from migrator.version import __version__

_GIVEN, _FOUND = "given:", "found:"
_FROM_LAKEHOUSE = re.compile(rb'"adapter_type":\s*"clickzetta"')


@dataclass
class Catalog:
    """The column types of this run. One that was used before and is absent now still counts."""

    key: str  # How the lock names it.
    data: bytes | None  # None if it is not at hand, or is not one file.
    ignored: list[str]  # Catalogs in the tree that rewriters must not see.
    remembered: bool = False


def find_catalog(survey: Survey, given: Path | None) -> Catalog:
    roots = survey.layout.dbt_roots
    paths = [p for p in survey.files.paths if p.endswith("/catalog.json")]
    paths = [p for p in paths if p.removesuffix(p.split("/")[-2] + "/catalog.json") in roots]
    ignored = [path for path in paths if _describes_lakehouse(survey, path)]
    if given:
        try:
            data = given.read_bytes()
        except OSError as error:
            raise CannotRunError(f"The catalog {given} cannot be read: {error.strerror}.") from None
        return Catalog(_GIVEN + digest(data), data, ignored)
    found = [survey.data(path) for path in paths if path not in ignored]
    earlier = survey.lock.inputs.catalog if survey.lock else ""
    if earlier.startswith(_GIVEN) or (earlier and not found):
        return Catalog(earlier, None, paths, remembered=True)
    key = _FOUND + digest(b"".join(found)) if found else ""
    return Catalog(key, found[0] if len(found) == 1 else None, ignored)


def _describes_lakehouse(survey: Survey, catalog: str) -> bool:
    """Once dbt has run on the Lakehouse, `target/` no longer tells BigQuery's types."""
    manifest = catalog.removesuffix("catalog.json") + "manifest.json"
    return bool(_FROM_LAKEHOUSE.search(survey.data(manifest), 0, 10_000))


def inputs_of(options: Options, catalog: Catalog) -> Inputs:
    settings = options.settings
    recorded: dict[str, object] = {
        "string_type": settings.string_type,
        "workspaces": dict(sorted(settings.workspaces.items())),
        "schemas": dict(sorted(settings.schemas.items())),
        "rule_packs": [digest(pack.encode()) for pack in settings.rule_packs],
        "skip_rules": sorted(settings.skip_rules),
    }
    return Inputs(
        __version__, recorded, catalog.key, options.dynamic_tables, options.dataform_folder
    )


def recall(root: Path, catalog: Catalog) -> None:
    """Fetch a remembered catalog from the journal, if it is there."""
    if catalog.remembered:
        catalog.data = Journal(root).find([catalog.key]).get(catalog.key)


@contextmanager
def with_catalog(options: Options, catalog: Catalog) -> Iterator[Options]:
    """Rewriters take a catalog as a file, so a remembered one is written out for them."""
    if not catalog.remembered or catalog.data is None:
        yield options
        return
    with TemporaryDirectory() as folder:
        file = Path(folder, "catalog")
        file.write_bytes(catalog.data)
        yield replace(options, catalog=file)
