"""Checks SQL against what the Lakehouse documents.

The text may be any fragment. Its Jinja must be masked in place: an expression is spelled with
`MASK`, and block tags and the branches not taken are spaces.
"""

import re

from migrator.lakehouse.calls import NAMESPACES, call_problems
from migrator.lakehouse.forms import BIGQUERY_FORMS
from migrator.lakehouse.literals import literal_problems
from migrator.lakehouse.outline import MASK, Outline
from migrator.lakehouse.phrases import phrase_problems, sign_problems
from migrator.lakehouse.problem import Problem
from migrator.lakehouse.type_names import generic_problems, generic_spans

__all__ = ["MASK", "Problem", "bigquery_only", "problems"]

# Functions of BigQuery's that nobody would write for the Lakehouse.
_BIGQUERY_FUNCTION = (
    rf"({'|'.join(sorted(NAMESPACES))})\..*|(safe|st|lax|generate|format|parse|range)_(?!number).*"
    r"|(datetime|timestamp|time)_(add|sub|diff|trunc|bucket)|datetime|time|current_datetime"
    r"|countif|logical_(and|or)|array_(length|concat|concat_agg|to_string|reverse|first|last)"
    r"|regexp_contains|contains_substr|(starts|ends)_with|(to|from)_(hex|base32|base64)"
    r"|json_(value|query|extract)_(scalar|array|string_array)|json_(value|query)|to_json_string"
    r"|approx_(quantiles|top_count|top_sum)|farm_fingerprint|ieee_divide|is_(inf|nan)|byte_length"
    r"|date_diff|string_agg"
)
# Functions that take other arguments in BigQuery.
_BIGQUERY_ARITY = ("current_date", "date", "last_day", "split", "timestamp", "trunc")
# What BigQuery would refuse and the Lakehouse takes.
_LAKEHOUSE_ONLY = (
    r"->|::|\blateral\s+view\b|\bas\s+(varchar|double|timestamp_ntz)\s*\)|\bdate_trunc\s*\(\s*'+\s*,"
    r"|(?<![\w.])(named_struct|date_format|try_cast|to_date|to_timestamp(_ntz)?|dateadd|datediff"
    r"|timestampadd|timestampdiff|group_concat|array_contains|get_json_object|explode)\s*\("
)


def problems(sql: str) -> list[Problem]:
    """List, in order, all that is malformed or that the Lakehouse does not document."""
    return _problems(Outline(sql))


def bigquery_only(sql: str) -> bool:
    """Tell whether a text is sure to be BigQuery's SQL, and so is safe to convert.

    One that also holds Lakehouse syntax is not: converting it again could change its results.
    """
    outline = Outline(sql)
    found = any(map(_shows_bigquery, _problems(outline)))
    return found and not re.search(_LAKEHOUSE_ONLY, outline.text)


def _problems(outline: Outline) -> list[Problem]:
    generics = generic_spans(outline)
    found = {
        *outline.faults,
        *literal_problems(outline),
        *call_problems(outline),
        *generic_problems(outline, generics),
        *phrase_problems(outline),
        *sign_problems(outline, generics),
    }
    return sorted(found)


def _shows_bigquery(problem: Problem) -> bool:
    if problem.kind == "function":
        return re.fullmatch(_BIGQUERY_FUNCTION, problem.name) is not None
    return problem.name in (_BIGQUERY_ARITY if problem.kind == "arity" else BIGQUERY_FORMS)
