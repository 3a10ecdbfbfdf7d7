"""Type names: reading BigQuery's, writing the Lakehouse's."""

from functools import lru_cache

from migrator.sql.tokens import Tokens, is_name
from migrator.sql.types import ANY, UNKNOWN, Type, array_of, of, struct_of

_ALIASES = {
    **dict.fromkeys("INT INTEGER BIGINT SMALLINT TINYINT BYTEINT".split(), "INT64"),
    "FLOAT": "FLOAT64",
    "DOUBLE": "FLOAT64",
    "BOOLEAN": "BOOL",
    "RECORD": "STRUCT",
    "DECIMAL": "NUMERIC",
    "BIGDECIMAL": "BIGNUMERIC",
    "TEXT": "STRING",
    "VARCHAR": "STRING",
}
_WRITTEN = {
    "INT64": "bigint",
    "FLOAT64": "double",
    "BOOL": "boolean",
    "BYTES": "binary",
    "DATE": "date",
    "DATETIME": "timestamp_ntz",
    "TIMESTAMP": "timestamp",
    "JSON": "json",
    "STRING": "string",
    "TIME": "string",
}
MOST_DIGITS = 38
NUMERIC_SCALE = 9
BIGNUMERIC_SCALE = 18


@lru_cache(maxsize=4096)
def read_type(text: str) -> Type:
    """Read a type such as `ARRAY<STRUCT<a INT64>>`. What is not one reads as unknown."""
    tokens = Tokens(text)
    try:
        return type_at(tokens, 0)[0]
    except RecursionError:
        return UNKNOWN


def type_at(tokens: Tokens, index: int) -> tuple[Type, int]:
    """Read the type that begins at a token, and say where it stops."""
    words = tokens.words
    kind = _ALIASES.get(words[index], words[index])
    type_ = of(kind) if kind in ANY else UNKNOWN
    index += 1
    if words[index] == "(":
        stop = words.index(")", index) if ")" in words[index:] else index
        type_ = type_._replace(size=tuple(int(w) for w in words[index:stop] if w.isdecimal()))
        index = stop + 1
    elif words[index] == "<":
        fields = []
        while words[index] in ("<", ","):
            named = kind == "STRUCT" and is_name(words[index + 2])
            name = tokens.spelling(index + 1).strip("`") if named else ""
            field, index = type_at(tokens, index + 1 + named)
            fields.append((name, field))
            while words[index] not in (",", ">", ""):
                index += 1
        index += 1
        type_ = {"ARRAY": array_of(fields[0][1]), "STRUCT": struct_of(fields)}.get(kind, type_)
    return type_, min(index, tokens.count)


def write_type(type_: Type, string_type: str = "string") -> str | None:
    """Give the Lakehouse's name for a type, or None if it has none.

    TIME is held as text, and BIGNUMERIC is cut to 38 digits: whoever asks must say so.
    """
    kind = type_.kind
    if kind == "STRING":
        return string_type
    if kind in ("NUMERIC", "BIGNUMERIC"):
        scale = NUMERIC_SCALE if kind == "NUMERIC" else BIGNUMERIC_SCALE
        digits, scale = (*type_.size, 0)[:2] if type_.size else (MOST_DIGITS, scale)
        if digits > MOST_DIGITS:
            digits, scale = MOST_DIGITS, min(scale, BIGNUMERIC_SCALE)
        return f"decimal({digits},{scale})"
    if kind == "ARRAY":
        element = type_.inner and write_type(type_.inner)
        return f"array<{element}>" if element else None
    if kind == "STRUCT" and type_.fields:
        fields = [(name or f"col{n}", write_type(t)) for n, (name, t) in enumerate(type_.fields, 1)]
        if all(written for _, written in fields):
            return f"struct<{', '.join(f'{name}:{written}' for name, written in fields)}>"
    return _WRITTEN.get(kind or "")
