"""CAST and SAFE_CAST to anything but a date or a time."""

import re

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rule import SAME, Answer, Change, Outcome, manual, renamed, review, rewrite, rule
from migrator.sql.rules.numbers.origins import decimals, origins, shows
from migrator.sql.rules.text_forms import special_text, text_outcome
from migrator.sql.type_names import write_type
from migrator.sql.types import DAYS, NUMBERS, Type
from migrator.template.tags import Tag

ON = "CAST SAFE_CAST"
_SOURCE = "datatype-conversion.md"
_FRACTIONAL = ("FLOAT64", "NUMERIC", "BIGNUMERIC")
# These macros render the Lakehouse's name once the project is converted.
_DBT_TYPE = re.compile(r"(dbt(_utils)?\.)?type_(string|int|bigint|float|numeric|boolean)\s*\(")
_PACKAGE_TYPE = re.compile(r"\w+\.\w*type\w*\s*\(")
_OWNED_ELSEWHERE = DAYS | {"TIME", "INTERVAL"}
_HEX = re.compile(r"(?i)\s*0x")
_TYPE_SUFFIX = re.compile(r"(?i)\s*[-+.\de]+[df]\s*$")
# Casts inside a struct that give BigQuery's value as they are, besides one to the same type.
_PLAIN_CASTS = {
    "INT64": ("STRING", "BOOL", *_FRACTIONAL),
    "BOOL": ("STRING", "INT64"),
    "NUMERIC": ("FLOAT64", "BIGNUMERIC"),
    "DATE": ("STRING", "DATETIME"),
    "STRING": ("DATE", *NUMBERS),
}
_UNSIGNED_TEXT = ("FORMAT_DATE", "FORMAT_DATETIME", "FORMAT_TIME", "FORMAT_TIMESTAMP")


def is_cast_to(call: Call, *kinds: str) -> bool:
    return call.written_type.kind in kinds and len(call.args) == 1


def retyped(call: Call, value: str | None = None) -> Outcome:
    """Give the cast its Lakehouse function and type name, and perhaps a new operand."""
    name, query = call.type_name, call.query
    written = write_type(call.written_type, query.context.settings.string_type)
    assert name
    if written is None:
        return manual(f"The Lakehouse has no type for {name.text}.")
    changes = _safely(call)
    if value is not None:
        changes.append((call.args[0], value))
    spelled = (query.rendering(name) or "") if name.tags else name.text
    is_right = "".join(spelled.lower().split()) == "".join(written.lower().split())
    if not name.tags:
        changes += [] if is_right else [(name, written)]
    elif not (is_right or written == "varchar" or _follows_target(query, name.tags[0])):
        if name.tags[0].code not in query.assumed:
            query.wondered.append(name.tags[0])
            return manual(f"Jinja gives BigQuery's name for this type. Make it give {written}.")
        changes.append((name, written))
    return rewrite(*changes) if changes else SAME


def _follows_target(query: Query, tag: Tag) -> bool:
    return query.world.is_fixed(tag) or bool(_DBT_TYPE.match(tag.code))


def _safely(call: Call) -> list[Change]:
    return [renamed(call, "try_cast")] if call.function == "SAFE_CAST" else []


def _doubted(outcome: Outcome, message: str, untyped: Node | None = None) -> Outcome:
    return (
        outcome if outcome.level == "manual" else review(message, *outcome.changes, untyped=untyped)
    )


@rule(
    "cast-to-text",
    on=ON,
    why="STRING becomes bare varchar. Timestamps, floats and NUMERIC are written as BigQuery "
    "writes them, since keys are made from the text.",
    advice="Compare the text on both sides if it is a key.",
    source=_SOURCE,
    examples=[
        "SELECT CAST(1 AS STRING) AS a, CAST(TRUE AS STRING) AS b, CAST(NULL AS STRING) AS c, "
        "SAFE_CAST(DATE '2024-02-29' AS STRING) AS d, CAST(FROM_HEX('c3a9') AS STRING) AS e",
        "SELECT CAST(t AS STRING) AS a, CAST(CAST(t AS DATETIME) AS STRING) AS b FROM UNNEST(["
        "TIMESTAMP '2024-01-01 20:00:00', TIMESTAMP '2024-01-01 00:00:10.1', "
        "TIMESTAMP '2024-01-01 00:00:00.0001', NULL]) AS t",
        "SELECT CAST(x AS STRING) AS a FROM UNNEST([100, -2.5, 0, 0.0001, 0.000015, 12345678.9, "
        "1e14, 1e15, 1.5e100, NULL]) AS x",
        "SELECT CAST(ROUND(x / 3, 1) AS STRING) AS a FROM UNNEST([300, 1, -0.01, NULL]) AS x",
        "SELECT CAST(CAST(x AS NUMERIC) AS STRING) AS a FROM UNNEST(['100', '0', '-1.50', "
        "'0.000000001', '12345678901234567890.000000001', NULL]) AS x",
    ],
)
def cast_to_text(call: Call) -> Answer:
    if not is_cast_to(call, "STRING"):
        return None
    value = call.args[0]
    if text := special_text(value):
        # A type that Jinja writes must stay, so the cast does too.
        name = call.type_name
        return text_outcome(
            [value], *(retyped(call, text).changes if name and name.tags else [text])
        )
    if call.function == "SAFE_CAST" and value.type.kind == "BYTES":
        string = call.query.context.settings.string_type
        return f"if(is_utf8(cast({value} as {string})), cast({value} as {string}), null)"
    plain = retyped(call)
    outcome = text_outcome([value], *plain.changes)
    return outcome if outcome.level == "review" and plain.level != "manual" else plain


@rule(
    "cast-to-integer",
    on=ON,
    why="INT64 is bigint. BigQuery rounds a fraction where the Lakehouse cuts it off, and reads "
    "text that begins with + or 0x.",
    source=_SOURCE,
    examples=[
        "SELECT CAST(x AS INT64) AS a, SAFE_CAST(x * 1e30 AS INT) AS b, CAST(FLOOR(x) AS INTEGER) "
        "AS c, CAST(CAST(x AS NUMERIC) AS INT64) AS d FROM UNNEST([2.5, -2.5, 0.4, NULL]) AS x",
        "SELECT SAFE_CAST(x AS INT64) AS a FROM UNNEST(['+12', ' 7 ', '1.5', '', '-3000000000']) x",
        "SELECT SAFE_CAST(x AS INT64) AS a FROM UNNEST(['0x1F', '0Xff', '0xZ', '12', NULL]) AS x",
        "SELECT CAST(CONCAT('0x', SUBSTR(TO_HEX(MD5('a')), 1, 15)) AS INT64) AS a, "
        "CAST(TRUE AS INT64) AS b",
    ],
)
def cast_to_integer(call: Call) -> Answer:
    if not is_cast_to(call, "INT64"):
        return None
    value = call.args[0]
    type_ = value.type
    if type_.only("INT64", "BOOL"):
        return retyped(call)
    if type_.only(*NUMBERS):
        return retyped(call, None if decimals(value) == 0 else f"round({value})")
    if not type_.may(*_FRACTIONAL):
        return retyped(call, _integer_text(value) if type_.only("STRING") else None)
    if call.function == "CAST" and "HEX" not in value.name.upper():
        # BigQuery would have refused text with a fraction, so one form serves every type.
        return retyped(call, f"round(cast({value} as decimal(38,18)))")
    message = "The result differs if this is a number with a fraction, or text with + or 0x."
    return _doubted(retyped(call), message, value)


def _integer_text(value: Node) -> str | None:
    """Rewrite text so that the Lakehouse reads it as BigQuery does; None if it does already."""
    found = list(origins(value))
    if any(map(_may_be_hex, found)):
        digits = f"conv(substr({value}, 3), 16, 10)"
        return f"if({value} rlike '^0[xX][0-9a-fA-F]+$', {digits}, ltrim({value}, '+'))"
    return f"ltrim({value}, '+')" if any(map(_may_have_plus, found)) else None


def _may_be_hex(node: Node) -> bool:
    texts = (part.string or "" for part in node.walk() if part.kind == "string")
    return "HEX" in node.name.upper() or any(map(_HEX.match, texts))


def _may_have_plus(node: Node) -> bool:
    if node.kind == "string":
        return "+" in node.text or bool(node.tags)
    if call := node.call("REGEXP_EXTRACT"):
        return not re.search(
            r"^\^?(\\d|\[0-9\])[-+{},\d$]*$|\((\\d|\[0-9\])[+{},\d]*\)", _pattern(call)
        )
    return not node.call(*_UNSIGNED_TEXT)


def _pattern(call: Call) -> str:
    return (call.args[1].string or "") if call.args[1:] else ""


@rule(
    "cast-to-decimal",
    on=ON,
    why="NUMERIC is decimal(38,9), as bare numeric has no decimals there. A float goes through "
    "text, since the Lakehouse would cut its last digits off where BigQuery rounds them.",
    advice="Choose a decimal(38,s) that holds the values, or keep them as text.",
    source="DECIMAL.md",
    examples=[
        "SELECT CAST(x AS NUMERIC) AS a FROM UNNEST([0.3, 2 / 3, 1e20, 1e-9, NULL]) AS x",
        "SELECT SAFE_CAST(x AS DECIMAL) AS a FROM UNNEST(['1.0000000005', 'x', '1e3']) AS x",
        "SELECT CAST(1.5 AS NUMERIC) AS a, CAST(12345678901 AS NUMERIC) AS b",
        "SELECT CAST('1.5' AS BIGNUMERIC) AS a",
    ],
)
def cast_to_decimal(call: Call) -> Answer:
    if not is_cast_to(call, "NUMERIC", "BIGNUMERIC"):
        return None
    value, string = call.args[0], call.query.context.settings.string_type
    is_exact = not value.type.may("FLOAT64") or value.type.literal
    outcome = retyped(call, None if is_exact else f"cast({value} as {string})")
    loss = _loss(call.written_type)
    return _doubted(outcome, loss) if loss else outcome


@rule(
    "cast-to-boolean",
    on=ON,
    why="BOOL is boolean. The Lakehouse also reads 1, y, yes and t as true, where SAFE_CAST "
    "gives NULL.",
    source=_SOURCE,
    examples=[
        "SELECT SAFE_CAST(x AS BOOL) AS a FROM UNNEST(['True', 'FALSE', 't', '1', ' true']) AS x",
        "SELECT CAST(2 AS BOOL) AS a, SAFE_CAST(0 AS BOOLEAN) AS b, CAST('false' AS BOOL) AS c",
    ],
)
def cast_to_boolean(call: Call) -> Answer:
    if not is_cast_to(call, "BOOL"):
        return None
    value = call.args[0]
    if call.function == "CAST" or not value.type.may("STRING"):
        return retyped(call)
    if value.type.only("STRING"):
        return retyped(call, f"regexp_extract({value}, '(?i)^(true|false)$', 1)")
    message = "If this is text such as '1', 'y' or 'no', the result is no longer NULL."
    return _doubted(retyped(call), message, value)


@rule(
    "cast-suffixed-number",
    on="SAFE_CAST",
    why="BigQuery reads no number in text such as 30d or 1.5f. A parser that follows Java's does.",
    source=_SOURCE,
    examples=["SELECT SAFE_CAST(x AS FLOAT64) AS a FROM UNNEST(['30d', '1.5F', 'inf', '2']) AS x"],
)
def cast_suffixed_number(call: Call) -> Answer:
    if not is_cast_to(call, "FLOAT64") or not shows(call.args[0], _TYPE_SUFFIX):
        return None
    return retyped(call, rf"regexp_replace({call.args[0]}, r'.*[\d.][dDfF]\s*$', '')")


@rule(
    "cast-type-name",
    on=ON,
    why="The Lakehouse has other names for BigQuery's types, and calls SAFE_CAST try_cast.",
    advice="Write a Lakehouse type here: bigint, double, decimal(38,9), boolean, binary, varchar.",
    source="data-type.md",
    examples=[
        "SELECT SAFE_CAST(x AS FLOAT64) AS a, CAST(x AS BYTES) AS b FROM UNNEST(['1e-2', 'é']) x",
        "SELECT CAST(NULL AS ARRAY<STRING>) AS a, CAST([1] AS ARRAY<INT64>) AS b, "
        "CAST(STRUCT(1, 'x') AS STRUCT<n INT64, s STRING>) AS c",
    ],
)
def cast_type_name(call: Call) -> Answer:
    type_, name = call.written_type, call.type_name
    if not name or call.args[1:] or type_.kind in _OWNED_ELSEWHERE:
        return None
    if type_.kind is None and name.tags:
        if not _PACKAGE_TYPE.match(call.query.world.code_of(name.tags[0])):
            return manual("Jinja gives this type, so its name could not be converted.")
        message = "A package gives this type: check its name there, and that no fraction is cut."
        return review(message, *_safely(call))
    outcome, loss = retyped(call), _loss(type_)
    if type_.fields and not _casts_plainly(call.args[0].type, type_):
        loss = (
            "A field changes its type, and is not rounded or spelled as on BigQuery. Cast it first."
        )
    return _doubted(outcome, loss) if loss else outcome


def _casts_plainly(source: Type, target: Type) -> bool:
    if source.fields and target.fields:
        pairs = zip(source.fields, target.fields, strict=False)
        return all(_casts_plainly(old, new) for (_, old), (_, new) in pairs)
    if source.kind is None or source.literal:
        return source.kind != "FLOAT64" or target.kind != "INT64"
    return target.kind in (source.kind, *_PLAIN_CASTS.get(source.kind, ()))


def _loss(type_: Type) -> str:
    """Say what a type, or one inside it, loses on the Lakehouse."""
    if type_.kind == "BIGNUMERIC" and (not type_.size or type_.size[0] > 38):
        return "The Lakehouse has no BIGNUMERIC: past 20 digits this is NULL, and 18 decimals stay."
    if type_.kind == "TIME":
        return "The Lakehouse has no TIME, so this holds text."
    parts = [type_.inner] if type_.inner else [field for _, field in type_.fields or ()]
    return next(filter(None, map(_loss, parts)), "")
