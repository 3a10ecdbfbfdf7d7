"""Tables as sets of columns whose types are worked out on demand."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from migrator.sql.types import Type


class Column(NamedTuple):
    type: Callable[[], Type]
    sure: bool = True  # False if the table merely may have it.
    stored: "tuple[Stored, str] | None" = None  # The untyped column that it passes on unchanged.


class Relation:
    """A table of which nothing is known."""

    def column(self, name: str) -> Column | None:
        """Look up a lower-case name. None means that there surely is no such column."""
        return Column(Type, sure=False)

    def names(self) -> list[str] | None:
        """List every column in order, if that is known."""
        return None


class Stored(Relation):
    """A table that no query in sight defines, such as a source."""

    def __init__(
        self,
        label: str,
        narrow: "Callable[[Stored, str], Type]",
        types: Mapping[str, Callable[[], Type] | None] | None = None,
        complete: bool = False,
    ) -> None:
        self.label = label
        self._narrow = narrow
        self._names = list(types or ()) if complete else None
        self._types = {name.lower(): type_ for name, type_ in (types or {}).items()}
        self._narrowed: dict[str, Type] = {}

    def column(self, name: str) -> Column | None:
        if declared := self._types.get(name):
            return Column(declared)
        if self._names is not None and name not in self._types:
            return None
        return Column(lambda: self._from_use(name), name in self._types, (self, name))

    def names(self) -> list[str] | None:
        return self._names

    def _from_use(self, name: str) -> Type:
        if name not in self._narrowed:
            found = self._narrow(self, name)
            self._narrowed[name] = found._replace(untyped=f"{self.label}.{name}")
        return self._narrowed[name]
