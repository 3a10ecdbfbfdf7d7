"""SQL values as JSON: TO_JSON_STRING, TO_JSON, JSON_OBJECT and JSON_ARRAY."""

import json

from migrator.sql.calls import Call
from migrator.sql.literals import quote
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, Change, Outcome, manual, review, rule
from migrator.sql.rules.arrays.select_lists import identifier
from migrator.sql.rules.strings.json_reading import PAGES
from migrator.sql.rules.text_forms import as_text, float_text, text_outcome
from migrator.sql.types import Type

_ALIKE = ("STRING", "BOOL", "DATE", "TIME", "JSON")
_DECIMALS = ("NUMERIC", "BIGNUMERIC")
_WIDEST = 2**53  # TO_JSON_STRING quotes a whole number beyond this.
_DIFFERS = (
    "The JSON differs if this holds a FLOAT64, NUMERIC, TIMESTAMP, DATETIME or BYTES, an integer "
    "beyond 2^53, or a field name with capitals."
)
_LONG_FLOAT = "The JSON differs for a float that needs over 15 digits, or is NaN or infinite."


class _Writer:
    """Writes values as JSON text, and remembers those that it cannot vouch for."""

    def __init__(self, call: Call) -> None:
        self.query = call.query
        self.quotes_wide = call.function == "TO_JSON_STRING"
        self.numbers: list[Node] = []
        self.doubts: list[Node] = []
        self.holds_float = False
        self.depth = 0

    def is_alike(self, type_: Type) -> bool:
        """Say whether the Lakehouse's to_json writes a type as BigQuery does."""
        if type_.kind == "ARRAY":
            return self.is_alike(type_.element)
        if type_.kind == "STRUCT" and type_.fields:
            return all(name.islower() and self.is_alike(field) for name, field in type_.fields)
        return type_.only(*_ALIKE) or (type_.only("INT64", *_ALIKE) and not self.quotes_wide)

    def node(self, node: Node) -> str:
        node, type_ = node.bare, node.type
        if node.kind == "string" or abs(node.integer or _WIDEST) < _WIDEST:
            return f"to_json({node})"
        if (struct := node.call("STRUCT")) and type_.fields and not struct.spread:
            if self.is_alike(type_) or struct.type_name or not self._is_known(type_):
                return self._whole(f"{node}", type_, node)
            names = [name for name, _ in type_.fields]
            return _object(names, [self.node(value) for value in struct.args])
        if type_.kind in ("FLOAT64", *_DECIMALS):
            self.numbers.append(node)
            text = as_text(node)
            if type_.kind != "FLOAT64" and self.quotes_wide:
                text = f"if({node} % 1 = 0 and abs({node}) <= {_WIDEST}, {text}, to_json({text}))"
            return f"if({node} is null, 'null', {text})"
        if node.call("ARRAY_LITERAL", "JSON_OBJECT", "JSON_ARRAY", "JSON_LITERAL", "TO_JSON"):
            return self._whole(f"{node}", type_, node)
        if type_.kind == "STRUCT" and self._is_known(type_) and not self.is_alike(type_):
            row = self.query.fresh("r")  # A table's name becomes a long named_struct.
            return f"transform(array({node}), {row} -> {self.value(row, type_, node)})[0]"
        return self.value(f"{node}", type_, node)

    def value(self, value: str, type_: Type, origin: Node) -> str:
        return f"if({value} is null, 'null', {self._whole(value, type_, origin)})"

    def _is_known(self, type_: Type) -> bool:
        if type_.kind == "STRUCT":
            return bool(type_.fields) and all(self._is_known(t) for _, t in type_.fields or ())
        return self._is_known(type_.element) if type_.kind == "ARRAY" else len(type_.kinds) < 2

    def _whole(self, value: str, type_: Type, origin: Node) -> str:
        """Write a value that is not NULL."""
        if self.is_alike(type_):
            return f"to_json({value})"
        if type_.kind == "INT64":
            return f"if(abs({value}) > {_WIDEST}, to_json(string({value})), string({value}))"
        if type_.kind == "FLOAT64":
            self.holds_float = True
            return float_text(value)
        if text := self.as_string(value, type_):
            return f"to_json({text})"
        if type_.kind == "ARRAY" and self._is_known(type_):
            self.depth += 1
            each = self.query.fresh(f"e{self.depth}")
            texts = f"transform({value}, {each} -> {self.value(each, type_.element, origin)})"
            return f"concat('[', array_join({texts}, ','), ']')"
        if type_.kind == "STRUCT" and self._is_known(type_):
            return self._fields(value, type_, origin)
        self.doubts.append(origin)
        return f"to_json({value})"

    def _fields(self, value: str, type_: Type, origin: Node) -> str:
        fields = type_.fields or ()
        texts = [
            self.value(f"{value}.{identifier(name or f'col{number}')}", field, origin)
            for number, (name, field) in enumerate(fields, 1)
        ]
        return _object([name for name, _ in fields], texts)

    def as_string(self, value: str, type_: Type) -> str | None:
        """Write the string that stands for a moment or for bytes in JSON."""
        if type_.kind == "BYTES":
            return f"base64({value})"
        if type_.kind not in ("TIMESTAMP", "DATETIME"):
            return None
        zone = "Z" * (type_.kind == "TIMESTAMP")
        wall = f"convert_timezone('UTC', {value})" if zone and not self.query.utc else value
        text = f"""date_format({wall}, "yyyy-MM-dd'T'HH:mm:ss.SSSSSS")"""
        return rf"regexp_replace({text}, r'(\.000)?000$', '')" + f" || '{zone}'" * bool(zone)

    def outcome(self, *changes: Change) -> Outcome:
        if self.doubts:
            untyped = next((node for node in self.doubts if not self._is_known(node.type)), None)
            return review(_DIFFERS, *changes, untyped=untyped)
        if self.holds_float:
            return review(_LONG_FLOAT, *changes, advice="Round it first if the JSON is a key.")
        return text_outcome(self.numbers, *changes) if changes else SAME


def _object(names: list[str], texts: list[str]) -> str:
    parts: list[str] = []
    for name, text in zip(names, texts, strict=True):
        parts += [quote(f"{',' if parts else '{'}{json.dumps(name, ensure_ascii=False)}:"), text]
    return f"concat({', '.join(parts)}, '}}')"


@rule(
    "to-json",
    on="TO_JSON_STRING TO_JSON",
    why="The Lakehouse's to_json gives text, has no `null` for NULL, and writes numbers, moments, "
    "bytes and field names its own way.",
    advice="Cast such values to text first, or build the object with json_object.",
    source=f"{PAGES}/to_json.md",
    examples=[
        "SELECT TO_JSON_STRING(s) AS a, TO_JSON_STRING(STRUCT(s, [s IS NULL] AS b)) AS b,"
        " TO_JSON_STRING(STRUCT(n AS Id, s, 2.0 AS f, NUMERIC '1.50' AS d, b'ab' AS y)) AS c,"
        " TO_JSON_STRING([STRUCT(n AS n)]) AS d, TO_JSON_STRING(TO_JSON(STRUCT(s, n))) AS e"
        r""" FROM UNNEST(['é"\\\n', NULL]) AS s"""
        " CROSS JOIN UNNEST([1, 9007199254740993, NULL]) AS n",
        "SELECT TO_JSON_STRING(t) AS a FROM (SELECT DATE '2024-02-29' AS d,"
        " TIMESTAMP '2024-01-31 23:00:00.5' AS ts, DATETIME '2024-01-31 23:00:00' AS dt) AS t",
    ],
)
def to_json(call: Call) -> Answer:
    if not call.args:
        return None
    if any(option.word != "FALSE" for option in call.operands[1:]):
        return manual("The Lakehouse's to_json has no option to indent or to quote wide numbers.")
    writer = _Writer(call)
    text = writer.node(call.args[0])
    return writer.outcome(text if writer.quotes_wide else f"parse_json({text})")


@rule(
    "json-constructor",
    on="JSON_OBJECT JSON_ARRAY",
    why="The Lakehouse puts a decimal into JSON as a string, and writes moments its own way.",
    advice="Cast such values to double or to text first.",
    source=f"{PAGES}/json_object.md",
    examples=[
        "SELECT TO_JSON_STRING(JSON_OBJECT('z', 1, 'a', s, 'n', 1.5, 'l', [1, 2],"
        " 't', TIMESTAMP '2024-01-31 23:00:00')) AS a,"
        " TO_JSON_STRING(JSON_OBJECT(['b', 'a'], [s, 'y'])) AS b FROM UNNEST(['x', NULL]) AS s"
    ],
)
def json_constructor(call: Call) -> Answer:
    writer, args, is_object = _Writer(call), call.args, call.function == "JSON_OBJECT"
    if is_object and len(args) == 2 and args[0].type.kind == "ARRAY":
        writer.doubts += [] if writer.is_alike(args[1].type) else [args[1]]
        return writer.outcome(f"parse_json(to_json(map_from_arrays({args[0]}, {args[1]})))")
    changes: list[Change] = []
    for value in args[1::2] if is_object else args:
        if writer.is_alike(value.type):
            continue
        if not value.type.kind and not value.type.only("FLOAT64", *_DECIMALS):
            writer.doubts.append(value)
        elif value.type.only("FLOAT64", *_DECIMALS):
            changes.append((value, f"cast({value} as double)"))
        elif text := writer.as_string(f"{value}", value.type):
            changes.append((value, text))
        else:
            changes.append((value, f"parse_json({writer.node(value)})"))
    return writer.outcome(*changes)
