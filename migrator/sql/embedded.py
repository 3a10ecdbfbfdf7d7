"""SQL held in Jinja strings: macro arguments, `set` values and `run_query`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from migrator.changes.patch import Patch, keep
from migrator.errors import UnreadableError
from migrator.lakehouse.check import bigquery_only
from migrator.sql.context import Context
from migrator.sql.regions import Region, live_tags
from migrator.sql.rulebook import rulebook
from migrator.template.code import Value, quote, read_code

# The calls whose strings are names, messages or patterns.
_NOT_SQL = re.compile(
    r"(config|ref|source|doc|log|print|env_var|exceptions\.\w+|modules\.[\w.]+|adapter\.dispatch"
    r"|[\w.]*\.(startswith|endswith|split|strftime|get)|replace)$"
)
_HINT = re.compile(r"""['"].*[(\[`]|(?i:\b(?:select|interval|nulls)\b)""", re.DOTALL)
_CALL = re.compile(r"([A-Za-z_][\w.]*)\s*\(")
_QUERY = re.compile(r"\s*(select|with)\s.*\sfrom\s", re.IGNORECASE | re.DOTALL)
_FORMAT_SLOT = re.compile(r"(?<!\{)\{\w*\}(?!\})|%s")


def convert_strings(
    patch: Patch, regions: list[Region], context: Context, convert: Callable[[Patch, Context], None]
) -> None:
    for tag in live_tags(regions, context.world):
        if (
            not _HINT.search(tag.code)
            or tag.name in ("if", "elif", "else")
            or _NOT_SQL.match(tag.name)
        ):
            continue
        try:
            values = read_code(tag)
        except UnreadableError:
            continue
        for parts in _strings(values):
            _convert(patch, parts, replace(context, world=context.world.in_string(tag)), convert)


def _strings(values: list[Value]) -> Iterator[list[Value]]:
    """Give each string, or each run of values that `~` or `+` joins into one."""
    index = 0
    while index < len(values):
        run = [values[index]]
        while _joins(values, index):
            run.append(values[index + 2])
            index += 2
        index += 1
        if any(value.kind == "string" for value in run):
            yield run
        for value in run:
            if value.kind != "call" or not _NOT_SQL.match(value.text):
                groups = [value.items] if value.kind == "compound" else [[v] for v in value.items]
                for group in groups:
                    yield from _strings(group)


def _joins(values: list[Value], index: int) -> bool:
    run = values[index : index + 3]
    return (
        len(run) == 3 and run[1].text in ("~", "+") and "operator" not in (run[0].kind, run[2].kind)
    )


def _convert(
    patch: Patch, parts: list[Value], context: Context, convert: Callable[[Patch, Context], None]
) -> None:
    """Convert the text that the parts add up to, with a tag for each that is not a string."""
    codes = {f"{{{{ {patch.text[p.start : p.end]} }}}}": p for p in parts if p.kind != "string"}
    text = "".join(
        part.string if part.kind == "string" else f"{{{{ {patch.text[part.start : part.end]} }}}}"
        for part in parts
    )
    if not _is_sql(text, context):
        return
    slots = {
        f"{{{{ slot{n} }}}}": slot
        for n, slot in enumerate(dict.fromkeys(_slots(patch, parts, text)))
    }
    for tag, slot in slots.items():
        text = text.replace(slot, tag)
    inner = Patch(text)
    convert(inner, context)
    result = inner.result()
    for tag, slot in slots.items():
        result = result.replace(tag, slot)
    mark = next(part.text[0] for part in parts if part.kind == "string")
    pieces = re.split(f"({'|'.join(map(re.escape, codes))})", result) if codes else [result]
    written = [
        keep(codes[p].start, codes[p].end) if p in codes else quote(p, mark) for p in pieces if p
    ]
    patch.adopt(inner, parts[0].start, parts[-1].end, " ~ ".join(written))


def _slots(patch: Patch, parts: list[Value], text: str) -> list[str]:
    """Find the named slots of a string that `.format` fills."""
    formatted = patch.text.startswith(".format(", parts[-1].end)
    return [slot for slot in _FORMAT_SLOT.findall(text) if formatted and len(slot) > 2]


def _is_sql(text: str, context: Context) -> bool:
    if _QUERY.match(text) or bigquery_only(text):
        return True
    book = rulebook(context.settings)
    names = [match[1].upper() for match in _CALL.finditer(text) if text[match.end(1)] == "("]
    return any(book.for_function(name) for name in names)
