"""SQL held in Jinja strings: macro arguments, `set` values and `run_query`."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from migrator.changes.findings import MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.errors import UnreadableError
from migrator.lakehouse.check import bigquery_only
from migrator.sql.context import Context
from migrator.sql.regions import Region, live_tags
from migrator.sql.rulebook import rulebook
from migrator.template.code import read_code
from migrator.template.strings import joined_strings


class Convert(Protocol):
    def __call__(self, patch: Patch, context: Context) -> None: ...


POSITIONAL_SLOTS = Rule(
    "positional-format-slots",
    why="This SQL has slots that are filled by position, and its rewrite would move or repeat one.",
    advice="Name the slots, as in `{column}`, and convert again.",
)

# The calls whose strings are names, messages or patterns.
_NOT_SQL = re.compile(
    r"(config|ref|source|doc|log|print|env_var|exceptions\.\w+|modules\.[\w.]+|adapter\.dispatch"
    r"|([\w.]*\.)?(startswith|endswith|split|strftime|get|join)|replace|if|elif|else)$"
)
_HINT = re.compile(r"""['"].*[(\[`]|(?i:\b(?:select|interval|nulls)\b)""", re.DOTALL)
_CALL = re.compile(r"([A-Za-z_][\w.]*)\(")
_QUERY = re.compile(r"\s*(select|with)\s.*\sfrom\s", re.IGNORECASE | re.DOTALL)
# The slots that `.format` and `%` fill.
_SLOT = re.compile(r"(?<!\{)\{\w*\}(?!\})|%s|%\(\w+\)s")


def convert_strings(
    patch: Patch, regions: list[Region], context: Context, convert: Convert
) -> None:
    for tag in live_tags(regions, context.world):
        if _NOT_SQL.match(tag.name) or not _HINT.search(tag.code):
            continue
        try:
            values = read_code(tag)
        except UnreadableError:
            continue
        for joined in joined_strings(patch, values, lambda call: not _NOT_SQL.match(call.text)):
            if _is_sql(joined.value, context):
                inside = replace(context, world=context.world.in_string(tag))
                after = patch.text[joined.parts[-1].end : tag.end].lstrip()
                filled = after.startswith((".format(", "% "))
                in_context = partial(convert, context=inside)
                joined.convert(partial(_with_slots, in_context) if filled else in_context)


def _with_slots(convert: Callable[[Patch], None], patch: Patch) -> None:
    """Convert a format string. Slots that are filled by position must keep their order."""
    slots = _SLOT.findall(patch.text)
    numbers = iter(range(len(slots)))
    tagged = Patch(_SLOT.sub(lambda _: f"{{{{ slot_{next(numbers)} }}}}", patch.text))
    convert(tagged)
    pieces = re.split(r"\{\{ slot_(\d+) \}\}", tagged.result())
    order = list(map(int, pieces[1::2]))
    if order != list(range(len(slots))) and not {"{}", "%s"}.isdisjoint(slots):
        patch.note(POSITIONAL_SLOTS, 0, MANUAL)
        return
    pieces[1::2] = [slots[number] for number in order]
    patch.adopt(tagged, 0, len(patch.text), "".join(pieces))


def _is_sql(text: str, context: Context) -> bool:
    if _QUERY.match(text) or bigquery_only(text):
        return True
    book = rulebook(context.settings)
    return any(book.for_function(name.upper()) for name in _CALL.findall(text))
