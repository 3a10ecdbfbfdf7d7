"""Gives each loaded column its BigQuery type, and its values a form that the Lakehouse loads."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from migrator.pipeline.loads.load import Load, NoSeedError
from migrator.pipeline.loads.rows import Rows
from migrator.sql.type_names import read_type

_DATE = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
_CLOCK = r"(\d\d?):(\d\d?)(?::(\d\d?)(\.\d{1,6})?)?"
_MOMENT = re.compile(rf"{_DATE}(?:[ T]{_CLOCK}\s*(?:Z|UTC|([-+])(\d\d?):?(\d\d)?)?)?")
_TRUTH = {
    **dict.fromkeys("true t yes y".split(), "true"),
    **dict.fromkeys("false f no n".split(), "false"),
}
# The elements that mean the same to pandas and to BigQuery.
_FORMAT = re.compile(r"(?:%[YymdHIMSbBp%]|[^%'\\{}])+")
_INT64 = range(-(2**63), 2**63)


class Column(NamedTuple):
    type: str  # The BigQuery type that its readers saw.
    values: Sequence[str]
    format: str = ""  # If it loads as text and is parsed in SQL.
    is_inferred: bool = False


def _integer(text: str) -> str:
    if not re.fullmatch(r"[-+]?\d+", text, re.ASCII) or int(text) not in _INT64:
        raise ValueError(text)
    return str(int(text))


def _number(text: str) -> str:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text, re.ASCII):
        raise ValueError(text)
    return text


def _truth(text: str) -> str:
    return _TRUTH[{"1": "t", "0": "f"}.get(text, text.lower())]


def _date(text: str) -> str:
    if not (match := re.fullmatch(_DATE, text)):
        raise ValueError(text)
    return date(*map(int, match.groups())).isoformat()


def _moment(text: str) -> str:
    """Give the time in UTC, the zone in which seeds load."""
    if not (match := _MOMENT.fullmatch(text)):
        raise ValueError(text)
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    offset = timedelta(hours=int(match[9] or 0), minutes=int(match[10] or 0))
    moment = datetime(year, month, day, hour, minute, second)
    return f"{moment + offset if match[8] == '-' else moment - offset}{match[7] or ''}"


# Each raises for a value of another type. BigQuery's detection tries the first five in turn.
_READERS: dict[str, Callable[[str], str]] = {
    "INT64": _integer,
    "FLOAT64": _number,
    "BOOL": _truth,
    "DATE": _date,
    "TIMESTAMP": _moment,
    "DATETIME": _moment,
    "NUMERIC": _number,
    "BIGNUMERIC": _number,
}
_DETECTED = list(_READERS)[:5]


def typed_columns(rows: Rows, load: Load, stated: Mapping[str, str]) -> dict[str, Column]:
    """`stated` are the types that the catalog, dbt's YAML or a Soda check give, by lower case."""
    if missing := set(load.dates) - set(rows.names):
        raise NoSeedError(f"pandas parses {min(missing)}, which is not a column of the table.")
    return {
        name: _column(name, values, load, stated.get(name.lower(), ""))
        for name, values in zip(rows.names, rows.columns, strict=True)
    }


def _column(name: str, values: Sequence[str], load: Load, stated: str) -> Column:
    own = load.schema.get(name, "")
    if form := load.dates.get(name):
        return _parsed(name, values, form, own or stated)
    distinct = set(values)
    if own == "STRING" and load.through_pandas:
        return Column(own, _as_pandas_wrote(values, load))
    for type_ in [own] if own else [*filter(None, [stated]), *_detectable(distinct, load)]:
        if (spelled := _respelled(distinct, type_)) is not None:
            same = all(old == new for old, new in spelled.items())
            new = values if same else [spelled[value] for value in values]
            return Column(type_, new, is_inferred=type_ not in (own, stated))
    if own:
        odd = next(value for value in values if _respelled([value], own) is None)
        raise NoSeedError(f"{name} holds {odd!r}, which BigQuery could not load as {own}.")
    if name in load.dates:
        raise NoSeedError(f"pandas guesses the format of {name}, whose dates are not ISO dates.")
    return Column("STRING", values, is_inferred=bool(stated))


def _as_pandas_wrote(values: Sequence[str], load: Load) -> Sequence[str]:
    """pandas takes digits for numbers whatever the table holds, so `007` came out as `7`."""
    for type_ in _detectable(set(values), load):
        if type_ in ("INT64", "FLOAT64") and _respelled(set(values), type_) is not None:
            number = int if type_ == "INT64" else float
            return [repr(number(value)) if value.strip() else "" for value in values]
    return values


def _detectable(distinct: set[str], load: Load) -> list[str]:
    if not distinct - {""}:
        return []
    # pandas holds whole numbers beside a missing one as floats, and writes them so.
    return [t for t in _DETECTED if not (t == "INT64" and load.through_pandas and "" in distinct)]


def _respelled(distinct: Collection[str], type_: str) -> dict[str, str] | None:
    read = _READERS.get(read_type(type_).kind or "")
    if read is None:
        return {}
    try:
        return {value: read(value.strip()) if value.strip() else "" for value in distinct}
    except (ValueError, KeyError, OverflowError):
        return None


def _parsed(name: str, values: Sequence[str], form: str, stated: str) -> Column:
    if not _FORMAT.fullmatch(form):
        raise NoSeedError(f"BigQuery reads the format {form} of {name} otherwise than pandas.")
    has_time = re.search("%[HIMS]", form)
    if stated in ("TIMESTAMP", "DATETIME") or (stated == "DATE" and not has_time):
        return Column(stated, values, form)
    if stated == "STRING":
        raise NoSeedError(f"pandas rewrites the dates of {name}, which the table holds as text.")
    return Column("TIMESTAMP" if has_time else "DATE", values, form, is_inferred=True)
