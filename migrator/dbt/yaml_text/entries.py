"""Adds, removes and renames entries and list items. These make edits; callers add the notes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from migrator.changes.findings import Rule
from migrator.changes.patch import Patch
from migrator.dbt.yaml_text.nodes import Node
from migrator.dbt.yaml_text.scalars import dump, set_scalar

_COMMENT = re.compile(r"(?:^|(?<=\s))#[^\r\n]*")
_COMMA = re.compile(r"(?:\s|#[^\n]*\n)*(,[ \t]*)")
_LINE_END = re.compile(r"\r?\n|\Z")
_COLON = re.compile(r"\s*:")


def rename_key(patch: Patch, rule: Rule, node: Node, key: str) -> None:
    set_scalar(patch, rule, node.key_scalar, key)


def set_value(patch: Patch, rule: Rule, node: Node, value: Any) -> None:
    """Replace an entry's or item's value. An alias is replaced, and what it names stays."""
    in_flow = node.scalar.in_flow
    if alias := node.alias:
        patch.edit(rule, *alias, dump(value, in_flow))
    elif (node.is_mapping or node.is_list) and not node.is_flow and node.raw_key:
        start = _after_colon(node)
        head = _COMMENT.sub("", node.source[start : node.start]).strip()  # Its anchor, if any.
        text = " ".join(filter(None, ["", head, dump(value)]))
        comments = "".join(f"\n{line}" for line in _comment_lines(node, start))
        patch.edit(rule, start, node.end, f" {text}{comments}")
    elif isinstance(value, str) and not node.is_mapping and not node.is_list:
        set_scalar(patch, rule, node.scalar, value)
    else:
        space = " " if node.start == node.end else ""
        patch.edit(rule, node.start, node.end, space + dump(value, in_flow) + _inner_comments(node))


def remove_entries(patch: Patch, rule: Rule, nodes: Iterable[Node], refilled: bool = False) -> None:
    """Remove entries or list items, and keep their comments.

    Pass all that go from one collection together: one that is left empty becomes `{}` or `[]`,
    unless `add_entry` or `add_item` has `refilled` it before.
    """
    groups: dict[int, dict[int, Node]] = {}
    for node in nodes:
        if node.parent is not None:
            groups.setdefault(id(node.parent.raw), {})[node.offset] = node
    for going in groups.values():
        parent = next(iter(going.values())).parent
        assert parent is not None
        if parent.is_flow:
            _remove_from_flow(patch, rule, parent.written(), set(going), refilled)
        else:
            _remove_from_block(patch, rule, parent, set(going), refilled)


def add_entry(
    patch: Patch, rule: Rule, mapping: Node, key: str, value: Any, after: Node | None = None
) -> None:
    """Add an entry at a mapping's end, or `after` one written in it. The mapping may be null.

    Dictionaries and lists are written in the style of the place that they go to.
    """
    _add(patch, rule, mapping, {key: value}, after)


def add_item(patch: Patch, rule: Rule, items: Node, value: Any, after: Node | None = None) -> None:
    """Add an item at a list's end, or `after` one of its items. The list may be null."""
    _add(patch, rule, items, [value], after)


def block_lines(value: Any) -> Iterator[str]:
    """Write a dictionary or list in block style. A list of short scalars stays on one line."""
    is_mapping = isinstance(value, Mapping)
    for key, item in value.items() if is_mapping else enumerate(value):
        head = f"{dump(key)}:" if is_mapping else "-"
        if _fits_a_line(item):
            yield f"{head} {dump(item)}"
            continue
        lines = list(block_lines(item))
        yield head if is_mapping else f"- {lines.pop(0)}"
        yield from (f"  {line}" for line in lines)


def _fits_a_line(value: Any) -> bool:
    if isinstance(value, list | tuple):
        flat = not any(isinstance(item, Mapping | list | tuple) for item in value)
        return flat and len(dump(value)) <= 60
    return not isinstance(value, Mapping) or not value


def _add(patch: Patch, rule: Rule, parent: Node, value: Any, after: Node | None) -> None:
    text = parent.source
    children = parent.written()
    if parent.is_flow:
        entry = dump(value)[1:-1]
        at = (children[-1] if after is None else after).end if children else parent.start + 1
        follows = children or any(edit.start == at == edit.end for edit in patch.edits)
        patch.edit(rule, at, at, f", {entry}" if follows else entry)
        return
    if children:
        column = _column(text, _entry_start(children[0]))
        end = (children[-1] if after is None else after).end
    elif parent.parent is None:
        lines = "".join(f"{line}\n" for line in block_lines(value))
        lead = "\n" if text and not text.endswith("\n") else ""
        patch.edit(rule, len(text), len(text), lead + lines)
        return
    elif parent.parent.is_flow:
        set_value(patch, rule, parent, value)
        return
    else:
        column, end = _column(text, parent.offset) + 2, parent.end
        if parent.start < end:
            patch.edit(rule, _after_colon(parent), end, "")
    at = _line_end(text, end)
    patch.edit(rule, at, at, "".join(f"\n{' ' * column}{line}" for line in block_lines(value)))


def _remove_from_flow(
    patch: Patch, rule: Rule, children: list[Node], going: set[int], refilled: bool
) -> None:
    text = children[0].source
    staying = [child for child in children if child.offset not in going]
    last_kept = staying[-1].offset if staying else -1
    for index, child in enumerate(children):
        if child.offset not in going:
            continue
        start, end = child.offset, child.end
        if child.offset > last_kept >= 0:  # Past the last that stays, the comma before it goes.
            before = children[index - 1].end
            if "#" not in text[before:start]:
                start = before
            elif comma := _COMMA.match(text, before):
                patch.edit(rule, comma.start(1), comma.start(1) + 1, "")
        elif comma := _COMMA.match(text, end):
            if "#" in comma[0]:
                patch.edit(rule, *comma.span(1), "")
            else:
                end = comma.end()
        patch.edit(rule, start, end, _inner_comments(child))
    if refilled and not staying:
        _drop_leading_comma(patch, children[-1].end)


def _drop_leading_comma(patch: Patch, offset: int) -> None:
    for index, edit in enumerate(patch.edits):
        if edit.start == edit.end == offset and edit.text.startswith(", "):
            patch.edits[index] = edit._replace(text=edit.text[2:])
            return


def _remove_from_block(
    patch: Patch, rule: Rule, parent: Node, going: set[int], refilled: bool
) -> None:
    text = parent.source
    children = parent.written()
    emptied = len(going) == len(children) and not refilled
    empty = "{}" if parent.is_mapping else "[]"
    heir = next((child for child in children if child.offset not in going), children[0])
    start = _entry_start(children[0])
    shares_line = (
        _column(text, start) == start or text[start - _column(text, start) : start].strip()
    )
    if shares_line and heir is not children[0] and "#" not in text[start : heir.offset]:
        patch.edit(rule, start, _entry_start(heir), "")
        children = children[children.index(heir) :]
    for child in children:
        if child.offset not in going:
            continue
        start, end = _entry_start(child), _line_end(text, child.end)
        line = start - _column(text, start)
        comments = "".join(f"\n{comment}" for comment in _comment_lines(child, start, end))
        if emptied and child is children[0] and not parent.raw_key:
            patch.edit(rule, start, end, empty + comments)
        elif text[line:start].strip() or line == 0:  # It shares its line with a list's dash.
            patch.edit(rule, len(text[:start].rstrip(" ")), end, comments)
        else:
            patch.edit(rule, line - 1 - text.endswith("\r\n", 0, line), end, comments)
    if emptied and parent.raw_key:
        defined = parent.raw.start_mark.index
        anchor = re.match(r"&[\w-]+", text[defined : parent.start])
        at = defined + anchor.end() if anchor else _after_colon(parent)
        patch.edit(rule, at, at, f" {empty}")


def _inner_comments(node: Node) -> str:
    """Give the comments within a value that goes, ready to stand in the middle of a line."""
    comments = [line.lstrip() for line in _comment_lines(node, node.offset)]
    indent = " " * (_column(node.source, node.offset) + 1)
    return "".join(f" {comment}\n{indent}" for comment in comments)


def _comment_lines(node: Node, start: int, end: int | None = None) -> Iterator[str]:
    """Give the comments within an entry, each indented as the entry is."""
    text, end = node.source, node.end if end is None else end
    if "#" not in text[start:end]:
        return
    indent = " " * _column(text, _entry_start(node))
    for first, last in [*sorted(_scalar_spans(node)), (end, end)]:
        yield from (indent + match[0] for match in _COMMENT.finditer(text, start, first))
        start = max(start, last)


def _scalar_spans(node: Node) -> Iterator[tuple[int, int]]:
    if node.raw_key:
        yield node.offset, node.raw_key.end_mark.index
    if node.alias:
        return
    if not node.is_mapping and not node.is_list:
        yield node.start, node.end
    for child in node.written():
        yield from _scalar_spans(child)


def _entry_start(node: Node) -> int:
    """Give the start of an entry's key, or of the dash before a block list's item."""
    if node.raw_key:
        return node.offset
    text, end = node.source, node.offset
    while True:
        line = text.rfind("\n", 0, end) + 1
        dash = _COMMENT.sub("", text[line:end]).rfind("-")
        if dash >= 0 or line == 0:
            return line + max(dash, 0)
        end = line - 1


def _after_colon(node: Node) -> int:
    end: int = node.raw_key.end_mark.index
    colon = _COLON.match(node.source, end)
    return colon.end() if colon else end


def _column(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def _line_end(text: str, offset: int) -> int:
    match = _LINE_END.search(text, offset)
    return match.start() if match else len(text)
