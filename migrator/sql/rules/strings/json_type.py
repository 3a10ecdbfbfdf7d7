"""Values of the JSON type: access by dots and subscripts, and conversion to SQL values."""

from collections.abc import Iterator
from functools import lru_cache

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rule import SAME, Answer, Outcome, manual, review, rewrite, rule
from migrator.sql.rules.arrays.shapes import gives_values
from migrator.sql.rules.strings.json_paths import key_step, path_of, read_path
from migrator.sql.rules.strings.json_places import JsonPlace, Place, joined, written_step
from migrator.sql.rules.strings.json_reading import PAGES, PATH_ADVICE
from migrator.sql.rules.strings.json_values import CONVERTERS, is_converted, is_json, keys_in
from migrator.sql.rules.text_forms import as_text
from migrator.sql.selects import Select
from migrator.sql.signatures import RESULTS

# Words that make JSON, or show that a column may be.
_SIGNS = frozenset({"JSON", *(name for name in RESULTS if "JSON" in name or "LAX_" in name)})
_NUMBERS = "'JSON_INTEGER', 'JSON_DOUBLE'"
_VALUES = (
    """FROM UNNEST(['1', '-2.5', '0', '3.0', '"4.5"', '"1e2"', '"TRUE"', '"x"', 'false', 'null',"""
    """ '9007199254740993', '[1]', '{"a": 1}', NULL]) AS t"""
)


@lru_cache(maxsize=1)
def _may_hold_json(query: Query) -> bool:
    return not _SIGNS.isdisjoint(query.tokens.vocabulary) or query.world.may_hold_json()


def _named(node: Node, text: str) -> str:
    """Keep the name that a select list gave a field."""
    parent = node.parent
    is_item = isinstance(parent, Select) and node in parent.items and not gives_values(parent)
    # The rule field-as-column names any other field.
    return f"{text} as {node.query.span(node.last)}" if is_item and node.kind == "column" else text


@rule(
    "json-access",
    on="field subscript",
    why="The Lakehouse has no dot access to JSON, so the steps become a path.",
    advice=PATH_ADVICE,
    source="JSON.md",
    examples=[
        """SELECT TO_JSON_STRING(PARSE_JSON(t).a[1]['b c']) AS a, JSON_VALUE(PARSE_JSON(t)[k][n])"""
        """ AS b FROM (SELECT '{"a": [5, {"b c": [true]}]}' AS t, 'a' AS k, 0 AS n)"""
    ],
)
def json_access(access: Node) -> Answer:
    if not (_may_hold_json(access.query) or is_converted(access)) or not is_json(access.left):
        return None
    if step := written_step(access):
        return _named(access, joined(access.left, path_of(f"${step}")).json)
    if access.kind == "field":
        return manual("The Lakehouse's paths cannot name this key.")
    index = access.right
    if index.type.only("INT64"):
        return f"json_extract({access.left}, concat('$[', {index}, ']'))"
    if index.type.only("STRING") and index.string is None:
        return f"""json_extract({access.left}, concat("$['", {index}, "']"))"""
    return None  # The Lakehouse's own subscript takes either.


@rule(
    "json-column-field",
    on="text",
    why="The Lakehouse has no dot access to a JSON column, so the fields become a path.",
    advice=PATH_ADVICE,
    source="JSON.md",
    examples=[
        """WITH t AS (SELECT JSON '{"user": {"City": "Oslo", "ids": [4]}}' AS j)"""
        " SELECT STRING(j.user.City) AS a, INT64(t.j.user.ids[0]) AS b, j.none IS NULL AS c FROM t"
    ],
)
def json_column_field(query: Query) -> Iterator[Outcome]:
    columns = query.paths() if _may_hold_json(query) else _converted_columns(query)
    for column in dict.fromkeys(columns):
        if column.placed and "." in column.words and (outcome := _column_field(column)):
            yield outcome


def _converted_columns(query: Query) -> Iterator[Node]:
    """Give the dotted names that may start a converter's argument, without a walk of the tree."""
    words = query.tokens.words
    opened = (i for i in query.tokens.partner if words[i - 1] in CONVERTERS and words[i] == "(")
    for name in dict.fromkeys(words[i + 1] for i in opened if words[i + 2] == "."):
        yield from query.columns(name)


def _column_field(column: Node) -> Outcome | None:
    keys = keys_in(column)
    if not keys:
        return None
    steps = [step for key in keys if (step := key_step(key))]
    if len(steps) < len(keys) or column.tags:
        return manual("The Lakehouse's paths cannot name this key.", at=column)
    document = column.query.span(column.first, column.last - 2 * len(keys))
    text = _named(column, f"json_extract({document}, {path_of('$' + ''.join(steps)).sql})")
    if keys_in(column, guess=False):
        return rewrite((column, text), at=column)
    message = f"{document.text} is taken to be JSON. If it is a STRUCT, its fields stay dotted."
    return review(message, (column, text), at=column, untyped=column)


def _converted(function: str, place: Place) -> str:
    kind, text = place.type_name, place.content
    if function == "LAX_BOOL":
        word = f"decode(lower({text}), 'true', true, 'false', false, null)"
        return f"if({kind} in ({_NUMBERS}), {place.typed('double')} <> 0, {word})"
    if function == "LAX_INT64":
        number = f"coalesce(cast({text} as bigint), cast(round(cast({text} as double)) as bigint))"
        return f"if({kind} = 'JSON_BOOLEAN', if({text} = 'true', 1, 0), {number})"
    return place.scalar if function == "LAX_STRING" else f"cast({text} as double)"


@rule(
    "json-converter",
    on="STRING BOOL INT64 FLOAT64 LAX_STRING LAX_BOOL LAX_INT64 LAX_FLOAT64",
    why="The Lakehouse takes SQL values out of JSON with its json_extract functions.",
    source=f"{PAGES}/json_extract.md",
    examples=[
        "SELECT LAX_INT64(j) AS a, LAX_FLOAT64(j) AS b, LAX_BOOL(j) AS c, LAX_STRING(j) AS d,"
        " SAFE.INT64(j) AS e, SAFE.FLOAT64(j, wide_number_mode => 'round') AS f, SAFE.BOOL(j) AS g,"
        f" SAFE.STRING(j) AS h FROM (SELECT PARSE_JSON(t) AS j {_VALUES})",
        """SELECT INT64(JSON '3.0') AS a, FLOAT64(JSON '2') AS b, BOOL(JSON 'true') AS c,"""
        """ STRING(JSON '{"a": "x"}'.a) AS d""",
    ],
)
def json_converter(call: Call) -> Answer:
    function = call.function
    if len(call.args) != 1:
        return None
    value = call.args[0]
    if function == "STRING" and not value.type.may("JSON"):
        return as_text(value)
    if function == "STRING" and not is_json(value):
        return review("If this is a TIMESTAMP, its text now lacks the +00.", untyped=value)
    place = JsonPlace(*joined(value, path_of("$")))
    if function.startswith("LAX_"):
        return _converted(function, place)
    type_name, kinds = {
        "STRING": ("string", "'JSON_STRING'"),
        "BOOL": ("boolean", "'JSON_BOOLEAN'"),
        "INT64": ("bigint", _NUMBERS),
        "FLOAT64": ("double", _NUMBERS),
    }[function]
    if not call.safe:
        return place.typed(type_name)
    whole = f" and {place.typed('double')} % 1 = 0" if function == "INT64" else ""
    return f"if({place.type_name} in ({kinds}){whole}, {place.typed(type_name)}, null)"


@rule(
    "json-type-name",
    on="JSON_TYPE",
    why="The Lakehouse names JSON's types JSON_STRING and so on, and has two for numbers.",
    source=f"{PAGES}/json_type.md",
    examples=[f"SELECT JSON_TYPE(PARSE_JSON(t)) AS a {_VALUES}"],
)
def json_type_name(call: Call) -> Answer:
    name = f"lower(substr(json_type({call.inside}), 6))"
    return f"regexp_replace({name}, 'integer|double', 'number')"


@rule(
    "parse-json",
    on="PARSE_JSON JSON_LITERAL",
    why="The Lakehouse always rounds a number that is too wide, and takes no mode for it.",
    source=f"{PAGES}/json_parse.md",
    examples=[
        "SELECT TO_JSON_STRING(PARSE_JSON('[1.5]', wide_number_mode => 'round')) AS a,"
        ''' SAFE.PARSE_JSON('{oops') IS NULL AS b, TO_JSON_STRING(JSON r"""["\\n"]""") AS c'''
    ],
)
def parse_json(call: Call) -> Answer:
    return f"parse_json({call.args[0]})" if call.named else SAME


@rule(
    "json-keys",
    on="JSON_KEYS",
    why="The Lakehouse lists an object's keys through a map, one level deep.",
    advice="List each level with map_keys(from_json(text, 'map<string,string>')).",
    source=f"{PAGES}/from_json.md",
    examples=[
        "SELECT JSON_KEYS(PARSE_JSON(t), 1) AS a"
        """ FROM UNNEST(['{"b": {"c": 1}, "a": null, "d.e": 2}', '[1]', NULL]) AS t""",
        """SELECT JSON_KEYS(JSON '{"a": {"b": 1}}') AS a""",
    ],
)
def json_keys(call: Call) -> Answer:
    depth = call.args[1] if call.args[1:] else call.named.get("MAX_DEPTH")
    if "MODE" in call.named:
        return manual("The Lakehouse has no mode that looks for keys inside arrays.")
    document, key = call.args[0], call.query.fresh("k")
    keys = f"map_keys(from_json(to_json({document}), 'map<string,string>'))"
    quoted = rf"""if({key} rlike r'[.\[\]"$]', to_json({key}), {key})"""
    listed = f"coalesce(sort_array(transform({keys}, {key} -> {quoted})), array())"
    result = f"if({document} is null, null, {listed})"
    if depth and depth.integer == 1:
        return result
    return review("This lists only the top level's keys. BigQuery also gave nested ones.", result)


@rule(
    "json-editing",
    on="JSON_REMOVE JSON_SET JSON_STRIP_NULLS JSON_ARRAY_APPEND JSON_ARRAY_INSERT JSON_FLATTEN",
    why="Of the functions that change a JSON value the Lakehouse has only json_remove, with one "
    "path at a time.",
    advice="Build the new value with json_object and json_array from the parts that it keeps.",
    source=f"{PAGES}/json_remove.md",
    examples=["""SELECT TO_JSON_STRING(JSON_SET(JSON '{"a": 1}', '$.b', 2)) AS a"""],
)
def json_editing(call: Call) -> Answer:
    if call.function != "JSON_REMOVE" or call.spread:
        return manual(f"The Lakehouse has nothing like this {call.function}.")
    result = f"{call.args[0]}"
    for node in call.args[1:]:
        path = read_path(node, legacy=False)
        if path is None or path.doubt:
            return manual("The Lakehouse's paths may not be able to name this key.")
        result = f"json_remove({result}, {path.sql})"
    return result
