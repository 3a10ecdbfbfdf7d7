"""Hashes and encodings. A hash is bytes on BigQuery, and hexadecimal text on the Lakehouse."""

from migrator.sql.calls import Call
from migrator.sql.rule import Answer, Change, review, rewrite, rule
from migrator.sql.rules.numbers.origins import CASTS

_DECODERS = {
    "FROM_HEX": ("unhex", "^[0-9a-fA-F]*$"),
    "FROM_BASE64": (
        "unbase64",
        r"^(?:@{4})*(?:@{2}(?:==)?|@{3}=?)?$".replace("@", "[A-Za-z0-9+/]"),
    ),
}
_HASHES = ("MD5", "SHA1", "SHA256", "SHA512")


@rule(
    "hash-as-bytes",
    on=" ".join(["TO_HEX", *_HASHES]),
    why="A hash is lower-case hexadecimal text there, and bytes on BigQuery. hex gives upper case.",
    advice="Compare one hash on both sides.",
    source="sql_functions/scalar_functions/string_functions/md5.md",
    examples=[
        "SELECT TO_HEX(MD5(s)) AS a, TO_HEX(SHA1(s)) AS b, SHA256(s) AS c, TO_BASE64(MD5(s)) AS d,"
        " TO_HEX(SHA512(CAST(s AS BYTES))) AS e, TO_HEX(CAST(s AS BYTES)) AS f "
        "FROM UNNEST(['é', '', NULL]) AS s",
        "SELECT TO_HEX(MD5(FROM_HEX('ff00'))) AS a",
    ],
)
def hash_as_bytes(call: Call) -> Answer:
    if not call.args:
        return None
    hashed = call.args[0].call(*_HASHES) if call.function == "TO_HEX" else call
    if hashed is None:
        return f"lower(hex({call.inside}))"
    value = hashed.args[0]
    cast = value.call(*CASTS)
    if cast and cast.written_type.kind == "BYTES" and len(cast.args) == 1 and not cast.tags:
        value = cast.args[0]
    text = f"{hashed.function.lower()}({value})"
    change: Change = f"unhex({text})" if hashed is call else text
    is_text = value.kind == "bytes" and value.text.isascii() and "\\" not in value.text
    if value.type.kind == "BYTES" and not is_text:
        return review("The Lakehouse documents this hash only for text, and this is bytes.", change)
    return rewrite(change)


@rule(
    "safe-decode",
    on=" ".join(_DECODERS),
    why="The Lakehouse does not say what it makes of invalid hex or base64, so the text is tested.",
    examples=[
        "SELECT SAFE.FROM_HEX(s) AS a, SAFE.FROM_BASE64(s) AS b "
        "FROM UNNEST(['00ff', 'YQ==', 'YQ', 'Y', '3.50', '', NULL]) AS s"
    ],
)
def safe_decode(call: Call) -> Answer:
    if not call.safe:
        return None
    (name, valid), text = _DECODERS[call.function], call.args[0]
    return f"{name}(if({text} rlike '{valid}', {text}, null))"
