"""JSON paths: reading BigQuery's two dialects, writing the Lakehouse's."""

import re
from typing import NamedTuple

from migrator.sql.literals import quote
from migrator.sql.nodes import Node
from migrator.sql.rules.strings.spelling import is_raw, written
from migrator.sql.spans import Span
from migrator.template.variants import HOLE

_STANDARD = re.compile(r"""\."(?P<quoted>(?:\\.|[^"\\])*)"|\.(?P<key>[^."[\]]+)|\[(?P<n>[^]]+)\]""")
_LEGACY = re.compile(
    r"""\.?\['(?P<quoted>(?:\\.|[^'\\])*)'\]|\.(?P<key>[^.[]+)|\.?\[(?P<n>[^]]+)\]"""
)
_INDEX = re.compile(rf"[\d{HOLE}]+")
_NUMBER_AS_KEY = re.compile(r"\.\d+(?![^.[])")


class Path(NamedTuple):
    sql: str  # The Lakehouse's path, as an expression.
    text: str | None  # Its value, if nothing in it is left open.
    doubt: str = ""  # When it may find something else than BigQuery did.
    ends_in_key: bool = False
    is_root: bool = False


def path_of(text: str) -> Path:
    mark = '"' if "'" in text else "'"
    return Path(quote(text, mark), text, "", not re.search(r"(\$|\d\])\Z", text), text == "$")


def key_step(key: str) -> str | None:
    """Write the step to a key. None if the Lakehouse's paths have no way to."""
    if re.fullmatch(r"\w+", key) and HOLE not in key:
        return f".{key}"
    return None if "'" in key or key in ("", "*") else f"['{key}']"


def _respelt(text: str, legacy: bool) -> str | None:
    steps, at, text = "$", 1, text.removesuffix(".")
    while at < len(text):
        match = (_LEGACY if legacy else _STANDARD).match(text, at)
        if not match:
            return None
        step: str | None
        if match["n"] and _INDEX.fullmatch(match["n"].strip()):
            step = f"[{match['n'].strip()}]"
        elif HOLE in (match["key"] or ""):
            step = match[0]  # The tag may render several steps.
        else:
            step = key_step(match["key"] or match["n"] or re.sub(r"\\(.)", r"\1", match["quoted"]))
        if step is None:
            return None
        steps, at = steps + step, match.end()
    return steps if text[:1] == "$" else None


def read_path(node: Node | None, legacy: bool) -> Path | None:
    """Read a path argument. None if the Lakehouse cannot express it."""
    if node is None:
        return path_of("$")
    if node.string is not None and not node.tags:
        text = _respelt(node.string, legacy)
        if text is None:
            return None
        path = path_of(text)._replace(sql=f"{node}") if text == node.string else path_of(text)
        return path._replace(doubt=_doubt(node.string, legacy=True))
    world = node.query.world
    known = [world.renderings(tag) for tag in node.tags if tag.kind == "expression"]
    rendered = "".join(text for texts in known for text in texts)
    in_sight = node.kind in ("string", "tag") and all(known) and '"' not in rendered
    doubt = "" if in_sight else _doubt(HOLE, legacy)
    if node.kind != "string" or not isinstance(node.pieces[0], str):
        return Path(f"{node}", None, doubt)
    return _with_tags(node, legacy, doubt)


def _doubt(text: str, legacy: bool) -> str:
    if _NUMBER_AS_KEY.search(text):
        return "A number after a dot is only a key on the Lakehouse. For an array, write [n]."
    if HOLE in text and not legacy:
        return """If this path comes to hold a key written ."a b", write it ['a b'] instead."""
    return ""


def _with_tags(node: Node, legacy: bool, doubt: str) -> Path | None:
    pieces = node.pieces
    outline = "".join(piece if isinstance(piece, str) else HOLE for piece in pieces)
    text = _respelt(outline, legacy)
    ends_in_key = not outline.endswith("]")
    if HOLE not in re.sub(r'"[^"]*"|\[[^]]*\]', "", outline):
        doubt = ""
    if text == outline or (text is None and '"' not in outline):
        return Path(f"{node}", None, doubt, ends_in_key)
    if text is None:
        return None
    tags = (piece for piece in pieces if not isinstance(piece, str))
    parts = filter(None, re.split(f"({HOLE})", text))
    new: list[str | Span] = [next(tags) if part == HOLE else part for part in parts]
    raw = is_raw(node) and "'" not in text
    return Path(written(new, raw, '"' if "'" in text else "'"), None, doubt, ends_in_key)
