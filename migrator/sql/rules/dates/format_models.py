"""CAST ... FORMAT between text and dates, whose format models are turned into format elements."""

import re

from migrator.sql.calls import Call
from migrator.sql.rule import Answer, manual, rule
from migrator.sql.rules.dates.clocks import PAGES, zone_of
from migrator.sql.rules.dates.coercion import TEMPORAL
from migrator.sql.rules.dates.elements import split_format, unknown_format
from migrator.sql.rules.dates.formatting import formatted
from migrator.sql.rules.dates.parsing import parsed

_MODELS = dict(
    pair.split("=")
    for pair in """YYYY=%Y RRRR=%Y YY=%y MONTH=%B MON=%b MM=%m DDD=%j DD=%d DAY=%A DY=%a HH24=%H
    HH12=%I HH=%I MI=%M SS=%S AM=%p PM=%p TZH:TZM=%Ez TZHTZM=%z""".split()
)
_MODEL = re.compile(
    rf'"([^"\\]*)"|(SS\.FF[1-9]|{"|".join(_MODELS)})(?!(?<=Y)Y|(?<=S)S)|([-./,\';: ])|(\w+|.)',
    re.IGNORECASE | re.DOTALL,
)
_NAMES = frozenset({"%A", "%a", "%B", "%b"})


def _element(model: str, printing: bool) -> str:
    """Give a model's element. Its own letter case decides that of a printed name."""
    element = _MODELS.get(model.upper(), f"%E{model[-1]}S")
    if printing and element == "%p" and model[0].islower():
        return "%P"
    if printing and element in _NAMES and not model[:2].istitle():
        return ("%^" if model[0].isupper() else "%,") + element[1]
    return element


@rule(
    "cast-date-format",
    on="CAST SAFE_CAST",
    why="A cast takes no FORMAT there; `date_format`, `to_date` and `to_timestamp` do that work.",
    advice="Write it with FORMAT_TIMESTAMP or PARSE_TIMESTAMP, and convert again.",
    source=PAGES + "datetime_patterns.md",
    examples=[
        "SELECT CAST(DATE(ts) AS STRING FORMAT 'Day, DD MON yyyy \"in\" month') AS a, "
        "CAST(ts AS STRING FORMAT 'HH12:MI:SS.FF3 AM' AT TIME ZONE 'Asia/Tokyo') AS b, "
        "CAST('29/02/2024' AS DATE FORMAT 'DD/MM/YYYY') AS c, "
        "CAST('2024.02.29 17:05' AS TIMESTAMP FORMAT 'YYYY.MM.DD HH24:MI') AS d "
        "FROM (SELECT TIMESTAMP '2024-02-29 20:05:10.25' AS ts)",
    ],
)
def cast_date_format(call: Call) -> Answer:
    if len(call.args) < 2:
        return None
    value, form, *zone = call.args
    kind, text = call.written_type.kind, form.string
    printing = kind == "STRING"
    if kind not in TEMPORAL and not (printing and _is_temporal(call)):
        return None
    if text is None:
        return unknown_format()
    pieces: list[str] = []
    for quoted, model, mark, other in _MODEL.findall(text):
        # The century of a parsed YY is the current one, not that of the pivot.
        if other or (model.upper() == "YY" and not printing):
            return manual(f"The format model {other or model} is not converted.")
        element = _element(model, printing) if model else ""
        pieces += [element] if element[1:2] == "," else split_format(element) or [*quoted, *mark]
    if printing:
        return formatted(value, pieces, zone_of(zone), value.type.kind == "TIME")
    return parsed(value, pieces, kind or "", zone_of(zone), call.function == "SAFE_CAST")


def _is_temporal(call: Call) -> bool:
    type_ = call.args[0].type
    looks_dated = re.search("YY|MON|MM|DD|DAY|DY|HH", (call.args[1].string or "").upper())
    return type_.only(*TEMPORAL) or (type_.may(*TEMPORAL) and looks_dated is not None)
