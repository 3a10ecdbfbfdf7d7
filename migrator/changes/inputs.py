"""Works out a run's inputs, and whether they differ from those that the lock records."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from migrator.changes.journal import Journal
from migrator.changes.layout import name_of
from migrator.changes.lock import Inputs, digest
from migrator.changes.survey import Survey
from migrator.errors import CannotRunError
from migrator.options import Options
from migrator.version import __version__

_GIVEN, _FOUND = "given:", "found:"


@dataclass
class Catalog:
    """The column types of this run. One that was used before and is absent now still counts."""

    key: str  # How the lock names it.
    data: bytes | None  # None if it is not at hand, or is not one file.
    ignored: Sequence[str] = ()  # Catalogs in the tree that rewriters must not see.
    remembered: bool = False


def find_catalog(
    survey: Survey, given: Path | None, is_bigquerys: Callable[[bytes], bool]
) -> Catalog:
    """Once dbt has run on the Lakehouse, the catalog in `target/` no longer counts as new."""
    if given:
        try:
            data = given.read_bytes()
        except OSError as error:
            raise CannotRunError(f"The catalog {given} cannot be read: {error.strerror}.") from None
        return Catalog(_GIVEN + digest(data), data)
    paths = [path for path in survey.files.paths if _is_dbt_catalog(survey, path)]
    found = [survey.data(path) for path in paths]
    key = _FOUND + digest(b"".join(found)) if found else ""
    earlier = survey.lock.inputs.catalog if survey.lock else key
    if key != earlier and (earlier.startswith(_GIVEN) or not any(map(is_bigquerys, found))):
        return Catalog(earlier, None, paths, remembered=bool(earlier))
    return Catalog(key, found[0] if len(found) == 1 else None)


def _is_dbt_catalog(survey: Survey, path: str) -> bool:
    folder = path.removesuffix("/catalog.json")
    return folder != path and folder.removesuffix(name_of(folder)) in survey.layout.dbt_roots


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
