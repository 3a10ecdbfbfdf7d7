"""SQL held in Jinja strings: macro arguments, `set` values and `run_query`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from migrator.changes.findings import MANUAL, REVIEW, Rule
from migrator.changes.patch import Patch
from migrator.errors import UnreadableError
from migrator.lakehouse.check import bigquery_only
from migrator.sql.context import Context
from migrator.sql.regions import Region, live_tags, read_regions
from migrator.sql.rulebook import rulebook
from migrator.sql.types import UNKNOWN, Type
from migrator.sql.world import World
from migrator.template.blocks import read_template
from migrator.template.code import read_code
from migrator.template.strings import Joined, joined_strings
from migrator.template.tags import Tag


class Convert(Protocol):
    def __call__(self, patch: Patch, context: Context) -> None: ...


POSITIONAL_SLOTS = Rule(
    "positional-format-slots",
    why="This SQL has slots that are filled by position, and its rewrite would move or repeat one.",
    advice="Name the slots, as in `{column}`, and convert again.",
)

LABEL_OR_SQL = Rule(
    "label-or-sql",
    why="This string reads both as a label and as SQL that needs a rewrite, so it is left alone.",
    advice="If it is SQL, write it in one letter case and convert again.",
)

# The calls whose strings are names, messages or patterns.
_NOT_SQL = re.compile(
    r"(config|ref|source|doc|log|print|env_var|exceptions\.\w+|modules\.[\w.]+|adapter\.dispatch"
    r"|([\w.]*\.)?(startswith|endswith|split|strftime|get|join)|replace|if|elif|else)$"
)
# What marks an expression that calls nothing. Prose may hold it too, but then does not parse.
_BARE = re.compile(
    r"""\|\||\s[*/]\s|\s[-+]\s+\d|\b(?:current_(?:date|time)|case\s+when\b|like\s+\\?['"]"""
    r"""|(?:date|datetime|time|timestamp|numeric|json)\s+\\?['"])""",
    re.IGNORECASE,
)
_HINT = re.compile(
    rf"""['"].*(?:[(\[`]|(?i:{_BARE.pattern}))|(?i:\b(?:select|interval|nulls)\b)""", re.DOTALL
)
_COMPARISON = ("==", "!=")
_CALL = re.compile(r"([A-Za-z_][\w.]*)\(")
_QUERY = re.compile(r"\s*(select|with\b.*\bselect)\s.*\sfrom\s", re.IGNORECASE | re.DOTALL)
_TABLE = re.compile(r"`[\w-]+`?\.`?\w+`?\.`?[\w*-]+`?")
_LABEL = re.compile(r"[A-Z][a-z]+ ?(\([\w ]+\)|[-+] \d+)")  # Such as `Time (min)`.
# Without one of these, an e-mail address, `Item #3` or `0x1f` would pass for BigQuery's syntax.
_SHAPED = re.compile(r"(?i)[(\[`=]|\w<\w|\b(select|interval|nulls|where|qualify|_table_suffix)\b")
_NUMBER_SIGN = re.compile(r"""\A([^'"(\n]*?)#.*\Z""")
# The slots that `.format` and `%` fill.
_SLOT = re.compile(r"(?<!\{)\{\w*\}(?!\})|%s|%\(\w+\)s")


class _Operands(World):
    """Knows the values that are joined into a string, as far as no Jinja need be written for it."""

    def __init__(self, outer: World, joined: Joined) -> None:
        self.outer = outer
        self.tags = joined.tags

    def code_of(self, tag: Tag) -> str:
        return self.tags.get(tag.code, tag).code

    def is_fixed(self, tag: Tag) -> bool:
        return tag.code in self.tags and self.outer.is_fixed(self.tags[tag.code])

    def renderings(self, tag: Tag) -> Sequence[str]:
        return self.outer.renderings(self.tags[tag.code]) if self.is_fixed(tag) else ()

    def type_of(self, tag: Tag) -> Type:
        return self.outer.type_of(self.tags[tag.code]) if tag.code in self.tags else UNKNOWN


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
            if _is_sql(joined.value, context) or _is_bare_expression(joined, tag):
                inside = replace(context, world=_Operands(context.world, joined))
                after = patch.text[joined.parts[-1].end : tag.end].lstrip()
                filled = after.startswith((".format(", "% ")) or _has_open_slot(joined.value)
                in_context = partial(convert, context=inside)
                if _TABLE.fullmatch(joined.value):
                    in_context = partial(_as_table, in_context)
                elif _LABEL.fullmatch(joined.value):
                    in_context = partial(_as_label, in_context)
                joined.convert(partial(_with_slots, in_context) if filled else in_context)


def _as_table(convert: Callable[[Patch], None], patch: Patch) -> None:
    clause = Patch(f"from {patch.text}")
    convert(clause)
    patch.adopt(clause, 0, len(patch.text), clause.result().removeprefix("from "))


def _as_label(convert: Callable[[Patch], None], patch: Patch) -> None:
    trial = Patch(patch.text)
    convert(trial)
    if trial.edits or trial.notes:
        patch.note(LABEL_OR_SQL, 0, REVIEW)


def _has_open_slot(text: str) -> bool:
    """Say whether a string is a format to be filled elsewhere. SQL has braces only in quotes."""
    return bool(re.search(r"(?<!\{)\{\w*\}", re.sub(r"'[^']*'|\"[^\"]*\"", "", text)))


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


def _is_bare_expression(joined: Joined, tag: Tag) -> bool:
    text = joined.value
    if (
        not _BARE.search(text)
        or "#" in text
        or not re.match(r"(?s)\s*(?=[\w'\"({]).*[A-Za-z]", text)
    ):
        return False
    if joined.patch.text[tag.start : joined.offset].rstrip().endswith(_COMPARISON):
        return False
    try:
        regions = read_regions(read_template(text), Context())
    except UnreadableError:
        return False
    return not any(region.failures for region in regions)


def _is_sql(text: str, context: Context) -> bool:
    text = _NUMBER_SIGN.sub(r"\1", text)
    if _QUERY.match(text) or (
        _SHAPED.search(text) and "://" not in text[:9] and bigquery_only(text)
    ):
        return True
    book = rulebook(context.settings)
    return any(book.for_function(name.upper()) for name in _CALL.findall(text))
