"""BigQuery types, as the set of kinds that a value may have."""

from collections.abc import Iterable
from typing import NamedTuple

Kinds = frozenset[str]


def kinds(names: str) -> Kinds:
    return frozenset(names.split())


NUMBERS = kinds("INT64 NUMERIC BIGNUMERIC FLOAT64")
DAYS = kinds("DATE DATETIME TIMESTAMP")
TEXTS = kinds("STRING BYTES")
ANY = NUMBERS | DAYS | TEXTS | kinds("BOOL TIME INTERVAL JSON GEOGRAPHY RANGE ARRAY STRUCT")
# What a kind turns into beside a wider one.
_WIDENING = (("INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64"), ("DATE", "DATETIME"))
_WIDER = {kind: chain[index:] for chain in _WIDENING for index, kind in enumerate(chain)}


class Type(NamedTuple):
    """What is known of a value's type. A bare NULL has no kinds, and so fits every test."""

    kinds: Kinds = ANY
    inner: "Type | None" = None  # An array's element.
    fields: "tuple[tuple[str, Type], ...] | None" = None  # A struct's, "" where one has no name.
    size: tuple[int, ...] = ()  # Declared precision and scale, or length.
    untyped: str = ""  # The column whose missing type leaves this one open.
    literal: bool = False  # Text or a number as written, which BigQuery fits to its use.

    def only(self, *names: str) -> bool:
        """Say whether it is surely one of these kinds."""
        return self.kinds.issubset(names)

    def may(self, *names: str) -> bool:
        """Say whether it could be one of these kinds."""
        return not self.kinds.isdisjoint(names)

    @property
    def kind(self) -> str | None:
        return next(iter(self.kinds)) if len(self.kinds) == 1 else None

    @property
    def element(self) -> "Type":
        return self.inner or Type(untyped=self.untyped)

    def field(self, name: str) -> "Type":
        if self.kind == "JSON":
            return JSON
        found = (type_ for key, type_ in self.fields or () if key.lower() == name.lower())
        return next(found, Type(untyped=self.untyped))

    def within(self, allowed: Kinds) -> "Type":
        """Rule out the kinds that BigQuery would have refused."""
        left = self.kinds & allowed
        return self._replace(kinds=left) if left and left != self.kinds else self


def of(kind: str) -> Type:
    return Type(frozenset({kind}))


def array_of(element: Type) -> Type:
    return Type(frozenset({"ARRAY"}), element._replace(literal=False))


def struct_of(fields: Iterable[tuple[str, Type]]) -> Type:
    return Type(frozenset({"STRUCT"}), fields=tuple(fields))


UNKNOWN = Type()
NULL = Type(frozenset())
BOOL, INT64, FLOAT64, STRING, BYTES = map(of, ("BOOL", "INT64", "FLOAT64", "STRING", "BYTES"))
DATE, DATETIME, TIMESTAMP, JSON = map(of, ("DATE", "DATETIME", "TIMESTAMP", "JSON"))
# A string literal that could be read as a date or a time.
DATE_TEXT = STRING._replace(literal=True)
FLOAT_LITERAL = FLOAT64._replace(literal=True)


def common(types: Iterable[Type]) -> Type:
    """Give the type of a CASE, COALESCE or UNION of these."""
    result = NULL
    for type_ in types:
        result = _common(result, type_)
    return result


def _common(left: Type, right: Type) -> Type:
    if not left.kinds or not right.kinds or left == right:
        return left if left.kinds else right
    found = {_wider(a, b) for a in _fitted(left, right) for b in _fitted(right, left)} - {""}
    inner = left.inner or right.inner
    if left.inner and right.inner:
        inner = _common(left.inner, right.inner)
    fields = left.fields or right.fields
    if left.fields and right.fields and len(left.fields) == len(right.fields):
        pairs = zip(left.fields, right.fields, strict=True)
        fields = tuple((name, _common(a, b)) for (name, a), (_, b) in pairs)
    untyped = left.untyped or right.untyped
    literal = left.literal and right.literal
    return Type(frozenset(found) or ANY, inner, fields, (), untyped, literal)


def _fitted(type_: Type, other: Type) -> Kinds:
    """Give the kinds that a literal can take beside another value."""
    if type_.literal and not other.literal:
        if type_.kind == "STRING":
            return type_.kinds | (other.kinds & (DAYS | {"TIME"}))
        if type_.kind == "FLOAT64" and other.only("NUMERIC", "BIGNUMERIC"):
            return other.kinds
        if type_.kind == "FLOAT64":
            return type_.kinds | (other.kinds & {"NUMERIC", "BIGNUMERIC"})
    return type_.kinds


def _wider(a: str, b: str) -> str:
    if b in _WIDER.get(a, (a,)):
        return b
    return a if a in _WIDER.get(b, ()) else ""


def either(types: Iterable[Type]) -> Type:
    """Give the type of a value that has one of these types, as between two Jinja branches."""
    distinct = list(dict.fromkeys(types))
    if len(distinct) == 1:
        return distinct[0]
    untyped = next((type_.untyped for type_ in distinct if type_.untyped), "")
    return Type(frozenset().union(*(type_.kinds for type_ in distinct)), untyped=untyped)
