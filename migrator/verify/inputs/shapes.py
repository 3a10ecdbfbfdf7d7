"""What is known, and what is guessed, of a table's columns."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from migrator.sql.type_names import read_type
from migrator.sql.types import ANY, Kinds, Type, array_of, of, struct_of
from migrator.verify.engines.compare import FAMILIES
from migrator.verify.engines.result import Column

# The kinds to guess, likeliest first.
GUESSES = "STRING INT64 FLOAT64 TIMESTAMP DATE BOOL DATETIME NUMERIC TIME JSON BYTES".split()
_BY_NAME = {
    "TIMESTAMP": r"(_at|_ts|timestamp|tstamp|_time|datetime)$",
    "DATE": r"(^|_)(date|dt|day)$|^date_|date$",
    "BOOL": r"^(is|has)_",
    "FLOAT64": r"amount|price|cost|revenue|total|rate$|float|double|distance|fee$|tax$|_usd$",
    "INT64": r"(^|_)(id|count|quantity|qty|age|year|number|int_value)$|^(n|num|nb)_|micros$",
}


@dataclass(eq=False)
class Shape:
    """A table, a column, a field or an array's element."""

    name: str
    kinds: Kinds = ANY
    declared: bool = False  # For a table or struct: that it has no other fields.
    fields: dict[str, "Shape"] = field(default_factory=dict)  # By lower-case name.
    element: "Shape | None" = None
    votes: Counter[str] = field(default_factory=Counter)  # The kinds that its uses suggest.
    chosen: str = ""  # The kind that trials on ZetaSQL have settled on.

    def child(self, name: str) -> "Shape | None":
        """Give a field, and add it if there may be one."""
        if name.lower() not in self.fields and not self.declared:
            self.fields[name.lower()] = Shape(name)
        return self.fields.get(name.lower())

    def item(self) -> "Shape | None":
        if self.element is None and not self.declared:
            self.element = Shape(self.name)
        return self.element

    @property
    def kind(self) -> str:
        if self.element or self.fields:
            return "ARRAY" if self.element else "STRUCT"
        by_name = [kind for kind, names in _BY_NAME.items() if re.search(names, self.name.lower())]
        liked = [self.chosen] if self.chosen else []
        liked += [kind for kind, _ in self.votes.most_common()] + by_name + [*GUESSES, "BIGNUMERIC"]
        fitting = (k for k in liked if k == self.chosen or (k in self.kinds and k in FAMILIES))
        return next(fitting, "STRING")

    @property
    def known(self) -> Type:
        """Its type, with nothing guessed."""
        if self.element:
            return array_of(self.element.known)
        if self.fields and self.declared:
            return struct_of((child.name, child.known) for child in self.fields.values())
        return of("STRUCT") if self.fields else Type(self.kinds)

    def column(self, named: bool = True) -> Column:
        members = [self.element.column(named=False)] if self.element else self.columns()
        return Column(self.name if named else None, self.kind, tuple(members))

    def columns(self) -> list[Column]:
        return [child.column() for child in self.fields.values()]

    def guessed(self) -> Iterator["Shape"]:
        """Give the columns and fields in it whose type nobody declared."""
        for child in [self.element] if self.element else self.fields.values():
            if child.element or child.fields:
                yield from child.guessed()
            elif not child.declared:
                yield child


def table_shape(name: str, types: Mapping[str, str], complete: bool) -> Shape:
    """`types` may leave a type empty, and may name a field as `a.b`."""
    table = Shape(name)
    for path, text in sorted(types.items(), key=lambda pair: pair[0].count(".")):
        *parents, last = path.replace("`", "").split(".")
        owner: Shape | None = table
        for part in parents:
            owner = owner and owner.child(part)
            owner = owner and (owner.element or owner)
        if owner and not owner.declared:
            owner.fields[last.lower()] = _declared(last, read_type(text) if text else Type())
    table.declared = complete
    return table


def shape_of(name: str, columns: list[Column]) -> Shape:
    return table_shape(name, {column.name or "": column.type for column in columns}, complete=True)


def _declared(name: str, type_: Type) -> Shape:
    if type_.kind == "ARRAY":
        return Shape(name, declared=bool(type_.inner), element=_declared(name, type_.element))
    if type_.fields:
        fields = {key.lower(): _declared(key, inner) for key, inner in type_.fields}
        return Shape(name, declared=True, fields=fields)
    # GEOGRAPHY and the like are held as text: a model that only passes them on still runs.
    return Shape(name, type_.kinds, declared=type_.kind not in (None, "STRUCT"))
