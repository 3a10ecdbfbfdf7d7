"""JSON_VALUE, JSON_QUERY and their array forms, on text and on the JSON type."""

from collections.abc import Callable

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, manual, review, rule
from migrator.sql.rules.strings.json_numbers import RESPELT, shows_respelt_number
from migrator.sql.rules.strings.json_places import CONTAINERS, QUERIES, Place, place_of
from migrator.sql.types import DAYS, NUMBERS

PAGES = "sql_functions/scalar_functions/json_functions"
PATH_ADVICE = "Read the value with subscripts, as in parse_json(text)['key'][0]."
_SCALARS = ("JSON_VALUE", "JSON_EXTRACT_SCALAR")
_SCALAR_ARRAYS = ("JSON_VALUE_ARRAY", "JSON_EXTRACT_STRING_ARRAY")
_ARRAYS = ("JSON_QUERY_ARRAY", "JSON_EXTRACT_ARRAY")
_READERS = (*_SCALARS, *QUERIES, *_SCALAR_ARRAYS, *_ARRAYS)
_DOCUMENTS = (
    """FROM UNNEST(['{"a": "x\\\\"é", "b": [1, "2", null], "c d": {"z": 1.5, "e": true}}',"""
    """ '{"a": "[draft]", "b": [{"z": 1, "e": "f"}, [2]], "c d": null}', '{"a": 7, "b": []}',"""
    """ '{"a": {}, "b": 5}', '["p", 2]', '"q"', 'null', NULL]) AS j"""
)


def _answer(call: Call, write: Callable[[Place], str], keeps_type: bool = False) -> Answer:
    """Write a reading. `keeps_type` says that BigQuery gives JSON for JSON and text for text."""
    if len(call.args) not in (1, 2) or call.spread:
        return None
    place = place_of(call)
    if place is None:
        return manual("The Lakehouse's paths cannot name this key.")
    if place.path.doubt:
        return review(place.path.doubt, write(place), advice="Check the path against the data.")
    if _spelling_matters(call, place):
        message = "A number such as 1.50 or 1e2 may come back in another spelling."
        return review(message, write(place), advice="Cast it to a number before it is used.")
    if keeps_type and place.is_open and not _type_is_unseen(call):
        message = "If the document is of the JSON type, this now gives text where it gave JSON."
        return review(message, write(place), untyped=place.document)
    return write(place)


def _user(node: Node) -> Node | None:
    parent = node.parent
    while parent and parent.kind == "parentheses":
        parent = parent.parent
    return None if parent and parent.kind == "alias" else parent


def _spelling_matters(call: Call, place: Place) -> bool:
    """Say whether the query shows a number whose text is read, and may be spelled otherwise."""
    user = _user(call)
    if isinstance(user, Call) and user.type_name and user.written_type.only(*NUMBERS):
        return False
    if user and user.kind in ("=", "!=", "<>") and RESPELT.match(user.right.string or ""):
        return True
    if call.function in _ARRAYS and _only_looked_into(call):
        return False
    return shows_respelt_number(place, nested=call.function not in _SCALARS)


def _type_is_unseen(call: Call) -> bool:
    """Say whether a result must be text, or goes only where text and JSON are read alike."""
    user = _user(call)
    if call.function in QUERIES:
        return call.type.only("STRING") or bool(user and user.call(*_READERS))
    return _only_looked_into(call) or bool(user and user.call("ARRAY_TO_STRING"))


def _only_looked_into(array: Call) -> bool:
    """Say whether an array is only counted, or its elements only read by a path into them."""
    user = _user(array)
    if user is None or user.kind == "subscript":
        return user is not None and _is_looked_into(user)
    if not user.call("UNNEST"):
        return user.call("ARRAY_LENGTH") is not None
    select = user.select
    sources = select.sources if select else []
    name = next((s.name for s in sources if s.span.holds(user)), "")
    if not (select and name and select.listed) or any(i.call("STAR") for i in select.items):
        return False
    # A tag could use the element too, out of sight.
    if any(name in tag.code.lower() for tag in select.tags if tag.name not in ("ref", "source")):
        return False
    uses = (node for node in array.query.columns(name.upper()) if select.holds(node))
    return all(_is_looked_into(node) for node in uses if node.parts[0].lower() == name)


def _is_looked_into(element: Node) -> bool:
    user = _user(element)
    call = user.call(*_READERS) if user else None
    return bool(call and call.args[1:] and call.args[1].string != "$")


def _ignores_containers(call: Call) -> bool:
    """Say whether an object's or array's text would come to the same as NULL where it is used."""
    user = _user(call)
    if isinstance(user, Call) and user.function in ("CAST", "SAFE_CAST"):
        return user.written_type.only(*NUMBERS, *DAYS, "BOOL")
    if user is None or user.kind not in ("=", "IN") or "NOT" in user.operator.words:
        return False
    others = user.right.operands if user.kind == "IN" else [user.right]
    if not others or any(other.string is None or other.string[:1] in "[{" for other in others):
        return False
    while (outer := user.parent) and outer.kind in ("AND", "OR", "parentheses"):
        user = outer
    words = call.query.tokens.words
    return words[user.first - 1] in ("WHERE", "ON") or (
        words[user.first - 1] == "WHEN" and bool(outer and outer.words[1] == "WHEN")
    )


@rule(
    "json-value",
    on=" ".join(_SCALARS),
    why="The Lakehouse gives an object or array as its text where BigQuery gives NULL, and quotes "
    "keys in paths as ['a b']. Its pages do not say whether a number such as 1.50 keeps its "
    "spelling.",
    advice=PATH_ADVICE,
    source=f"{PAGES}/get_json_object.md",
    examples=[
        """SELECT JSON_VALUE(j, '$.a') AS a, JSON_VALUE(j, '$.b[2]') AS b, JSON_VALUE(j) AS c,"""
        """ JSON_VALUE(j, '$."c d".z') AS d, JSON_EXTRACT_SCALAR(j, "$['c d'].e") AS e,"""
        f""" JSON_VALUE(JSON_QUERY(j, '$.b'), '$[0].e') AS f {_DOCUMENTS}""",
        """SELECT JSON_VALUE(PARSE_JSON(j), '$.a') AS a, JSON_VALUE(PARSE_JSON(j).b[1]) AS b,"""
        f""" SAFE_CAST(JSON_VALUE(j, '$.a') AS INT64) AS c {_DOCUMENTS}""",
        f"SELECT j {_DOCUMENTS} WHERE JSON_VALUE(j, '$.a') = '7'",
    ],
)
def json_value(call: Call) -> Answer:
    def write(place: Place) -> str:
        short = not place.shows_null and _ignores_containers(call)
        return place.content if short else place.scalar

    return _answer(call, write)


@rule(
    "json-query",
    on=" ".join(QUERIES),
    why="BigQuery keeps a string's quotes and the order of keys. The Lakehouse's get_json_object "
    "drops the quotes, and its json_extract takes no text.",
    advice=PATH_ADVICE,
    source=f"{PAGES}/json_extract.md",
    examples=[
        """SELECT JSON_QUERY(j, '$.a') AS a, JSON_QUERY(j, '$."c d"') AS b,"""
        """ JSON_EXTRACT(j, '$.b[2]') AS c, JSON_EXTRACT(j, '$') AS d,"""
        f""" TO_JSON_STRING(JSON_QUERY(PARSE_JSON(j), '$.b')) AS e {_DOCUMENTS}"""
    ],
)
def json_query(call: Call) -> Answer:
    def write(place: Place) -> str:
        if place.is_json:
            return place.json
        content = f"nullif({place.content}, 'null')" if place.shows_null else place.content
        return f"if({place.type_name} = 'JSON_STRING', to_json({place.content}), {content})"

    return _answer(call, write, keeps_type=True)


@rule(
    "json-array-elements",
    on=" ".join(_ARRAYS + _SCALAR_ARRAYS),
    why="The Lakehouse reads an array with from_json, which unquotes strings and lets objects "
    "through as text.",
    advice=PATH_ADVICE,
    source=f"{PAGES}/from_json.md",
    examples=[
        "SELECT JSON_QUERY_ARRAY(j, '$.b') AS a, JSON_EXTRACT_ARRAY(j) AS b,"
        " ARRAY_TO_STRING(JSON_VALUE_ARRAY(j, '$.b'), '|', '-') AS c,"
        " JSON_EXTRACT_STRING_ARRAY(PARSE_JSON(j)) AS d,"
        f" ARRAY_LENGTH(JSON_QUERY_ARRAY(j, '$.b')) AS e {_DOCUMENTS}",
        "SELECT JSON_VALUE_ARRAY(j, '$.a') AS a, ARRAY_LENGTH(JSON_QUERY_ARRAY(j, '$.a')) AS b"
        """ FROM UNNEST(['{"a": "[1]"}', '{"a": [1]}']) AS j""",
        f"SELECT JSON_VALUE(e, '$.e') AS a {_DOCUMENTS}, UNNEST(JSON_QUERY_ARRAY(j, '$.b')) AS e",
        f"SELECT TO_JSON_STRING(e) AS a, JSON_TYPE(e) AS b {_DOCUMENTS},"
        " UNNEST(JSON_QUERY_ARRAY(PARSE_JSON(j).b)) AS e",
    ],
)
def json_array_elements(call: Call) -> Answer:
    text, json = call.query.fresh("e"), call.query.fresh("j")

    def write(place: Place) -> str:
        contents = f"from_json({place.array_text}, 'array<string>')"
        if call.function in _SCALAR_ARRAYS:
            nested = f"exists({place.elements}, {json} -> json_type({json}) in ({CONTAINERS}))"
            return f"if(not {nested}, {contents}, null)"
        if place.is_json:
            return place.elements
        if _only_looked_into(call):
            # get_json_object unquotes a string, whose text may itself read as an array.
            guarded = f"if({place.type_name} = 'JSON_ARRAY', {contents}, null)"
            return contents if place.path.is_root else guarded
        each = f"if(json_type({json}) = 'JSON_STRING', to_json({text}), coalesce({text}, 'null'))"
        return f"zip_with({contents}, {place.elements}, ({text}, {json}) -> {each})"

    return _answer(call, write, keeps_type=call.function in _ARRAYS)
