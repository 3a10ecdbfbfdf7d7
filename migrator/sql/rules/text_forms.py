"""A value as the text that BigQuery makes of it, which keys and labels depend on."""

from collections.abc import Iterable

from migrator.sql.nodes import Node
from migrator.sql.rule import Change, Outcome, review, rewrite
from migrator.sql.rules.dates.clocks import UTC, in_zone
from migrator.sql.rules.numbers.origins import decimals, literal_value, origins
from migrator.sql.types import DAYS, NUMBERS

_SAME_TEXT = ("STRING", "INT64", "BOOL", "DATE", "BYTES", "TIME")
_EXACT = ("INT64", "NUMERIC", "BIGNUMERIC")
# A float with no more decimals than this is taken to fit in 15 digits.
_FEW_DECIMALS = 6
_ZEROS = r"\.0*$|(\.\d*[1-9])0+$"
_FLOAT_ZEROS = r"(?:\.0*|(\.\d*[1-9])0*)(e|$)|inity"


def as_text(node: Node) -> str:
    """Write CAST(node AS STRING). Pass the result to `text_outcome`, which knows the doubts."""
    if node.type.only("STRING"):
        return f"{node}"
    return special_text(node) or _cast(f"{node}", node.query.context.settings.string_type)


def special_text(node: Node) -> str | None:
    """Write a value as text where a plain cast would not give BigQuery's, and a form is known."""
    type_, string = node.type, node.query.context.settings.string_type
    if type_.only(*_SAME_TEXT):
        return None
    if type_.only(*DAYS):
        return _moment(node, string)
    if type_.only(*_EXACT):
        return _decimal(f"{node}", 18 if type_.may("BIGNUMERIC") else 9, string)
    if not type_.only(*NUMBERS):
        return None
    if _is_short(node) and not type_.may("INT64"):
        if decimals(node) == 0 and not any(o.kind == "number" for o in origins(node)):
            return _cast(f"cast({node} as decimal(38,0))", string)
        return f"nullif({_digits(f'{node}', repr('%.15g'))}, 'null')"
    return float_text(f"{node}") if type_.only("FLOAT64") else None


def text_outcome(nodes: Iterable[Node], *changes: Change) -> Outcome:
    """Answer with changes that turn these nodes into text: `review` if one may read otherwise."""
    for node in nodes:
        type_ = node.type
        if type_.only("INTERVAL") and type_.kinds:
            message = "The Lakehouse writes an interval in another form than `Y-M D H:M:S`."
            return review(message, *changes, advice="Build the text from the interval's parts.")
        if type_.only(*_SAME_TEXT) or type_.only(*DAYS) or type_.only(*_EXACT):
            continue
        if type_.only("FLOAT64") and not _is_short(node):
            message = "As text, a float that needs over 15 digits may end in another digit."
            return review(message, *changes, advice="Round it first if the text is a key.")
        if special_text(node) is None:
            message = "The text differs if this is a TIMESTAMP, DATETIME, FLOAT64 or NUMERIC."
            return review(message, *changes, untyped=node)
    return rewrite(*changes)


def any_as_text(operand: str) -> str:
    """Write CAST(operand AS STRING) for any scalar type, in any session zone.

    Each branch starts from the Lakehouse's own text, so that it is valid whatever the type.
    """
    text = _cast(operand, "string")
    clock = _clock(f"cast({text} as timestamp_ntz)")
    instant = _clock(f"convert_timezone('UTC', cast({text} as timestamp))")
    number = f"double({text})"
    decimal = f"if({text} like '%E%', format_string('%.18f', {number}), {text})"
    return (
        f"case when typeof({operand}) = 'timestamp_ntz' then {clock}"
        f" when typeof({operand}) like 'timestamp%' then {instant} || '+00'"
        f" when typeof({operand}) in ('double', 'float') then {float_text(number)}"
        f" when typeof({operand}) like 'decimal%' then regexp_replace({decimal}, r'{_ZEROS}', '$1')"
        f" else {text} end"
    )


def _cast(value: str, string: str) -> str:
    return f"cast({value} as {string})"


def _is_short(node: Node) -> bool:
    """Say whether the query shows that a float needs no more than 15 digits."""
    return all(map(_has_few_digits, origins(node)))


def _has_few_digits(node: Node) -> bool:
    if node.kind == "number" and (value := literal_value(node)) is not None:
        return len(value.normalize().as_tuple().digits) <= 15
    places = decimals(node)
    return places is not None and places <= _FEW_DECIMALS


def _clock(value: str) -> str:
    """BigQuery shows no, three or six digits of a second's fraction."""
    return (
        rf"regexp_replace(date_format({value}, 'yyyy-MM-dd HH:mm:ss.SSSSSS'), r'(\.000)?000$', '')"
    )


def _moment(node: Node, string: str) -> str:
    type_, wall = node.type, _clock(f"{node}")
    instant = _clock(in_zone(f"{node}", UTC, node.query))
    is_wall = f"typeof({node}) = 'timestamp_ntz'"
    if not type_.may("TIMESTAMP"):
        text = wall
    elif not type_.may("DATETIME"):
        text = f"{instant} || '+00'"
    elif node.query.utc:
        text = f"{wall} || if({is_wall}, '', '+00')"
    else:
        text = f"if({is_wall}, {wall}, {instant} || '+00')"
    if type_.may("DATE"):
        return f"if(typeof({node}) = 'date', {_cast(f'{node}', string)}, {text})"
    return text


def _decimal(value: str, scale: int, string: str) -> str:
    """Drop the scale's padding. A plain cast may use an exponent for zero and the tiniest."""
    tiny = f"format_string('%.{scale}f', double({value}))"
    text = f"if(abs({value}) < 0.000001, {tiny}, {_cast(value, string)})"
    return f"regexp_replace({text}, r'{_ZEROS}', '$1')"


def _digits(value: str, pattern: str) -> str:
    """Adding zero makes any number a double, and turns -0 into 0."""
    return f"regexp_replace(format_string({pattern}, {value} + 0D), r'{_FLOAT_ZEROS}', '$1$2')"


def float_text(value: str) -> str:
    """BigQuery writes 15 digits if they read back as the same number, and otherwise 17."""
    pattern = f"if(double(format_string('%.15g', {value})) = {value}, '%.15g', '%.17g')"
    return f"nullif(lower({_digits(value, pattern)}), 'null')"
