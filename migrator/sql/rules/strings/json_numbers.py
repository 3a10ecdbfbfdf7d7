"""Numbers in JSON text, which keep their spelling on BigQuery and may not on the Lakehouse."""

import json
import re
from contextlib import suppress
from typing import Any

from migrator.sql.rules.numbers.origins import origins
from migrator.sql.rules.strings.json_places import Place

# A trailing zero, an exponent, or a size at which Java would write an exponent.
RESPELT = re.compile(r"-?(\d+\.\d+0|[\d.]+[eE][-+]?\d+|\d{8,}\.\d+|0\.000\d+)$")
_STEP = re.compile(r"\.(\w+)|\['([^']*)'\]|\[(\d+)\]")


def shows_respelt_number(place: Place, nested: bool) -> bool:
    """Say whether a document in the query has such a number there, or with `nested`, inside it."""
    for origin in origins(place.document) if place.path.text else ():
        with suppress(ValueError, LookupError, TypeError):
            # A marked number becomes `...`, which no JSON value is.
            value = json.loads(origin.string or "", parse_float=_marked)
            for key, quoted, index in _STEP.findall(place.path.text or ""):
                value = value[int(index) if index else key or quoted]
            if value is ... or (nested and _holds_mark(value)):
                return True
    return False


def _marked(number: str) -> object:
    return ... if RESPELT.match(number) else None


def _holds_mark(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return any(map(_holds_mark, value)) if isinstance(value, list) else value is ...
