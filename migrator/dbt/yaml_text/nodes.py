"""YAML nodes with positions. Lookups follow aliases and merge keys."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import yaml
from yaml import MappingNode, ScalarNode, SequenceNode

from migrator.errors import UnreadableError

DEEPEST = 100
TOO_DEEP = f"This YAML is nested more than {DEEPEST} levels deep."

_GAP = r"(?:\s|#[^\n]*\n)*"
_ALIAS = re.compile(r"(?:[\s:,\[-]|#[^\n]*\n)*(\*[\w-]+)")
_PROPERTIES = re.compile(rf"(?:(?:&[\w-]+|![^\s,\]}}]*){_GAP})*")
_NULLS = frozenset(["", "~", "null", "Null", "NULL"])
_NOTHING = ScalarNode("", "", yaml.Mark("", 0, 0, 0, None, 0), yaml.Mark("", 0, 0, 0, None, 0))


class Scalar(NamedTuple):
    """All that an edit needs to know of a scalar. Unlike a Node, it is cheap to keep or pickle."""

    value: str
    start: int  # Past its anchor and tag.
    end: int
    style: str  # Empty if plain, or one of ' " | >
    in_flow: bool


class Node:
    """A value, as reached along one path. One that is missing or null is false, and is empty."""

    __slots__ = ("_merged", "depth", "parent", "raw", "raw_key", "source")

    def __init__(self, source: str, raw: Any, parent: "Node | None", raw_key: Any = None) -> None:
        self.source = source
        self.raw = raw
        self.parent = parent  # For a merged entry, the mapping in which it is written.
        self.raw_key = raw_key
        self.depth: int = parent.depth + 1 if parent is not None else 0
        self._merged: dict[str, Node] | None = None
        if self.depth > DEEPEST:
            raise UnreadableError(TOO_DEEP, raw.start_mark.index)

    def __bool__(self) -> bool:
        raw = self.raw
        return type(raw) is not ScalarNode or bool(raw.style) or raw.value not in _NULLS

    def __contains__(self, key: str) -> bool:
        return key in self.names()

    def __getitem__(self, key: str) -> "Node":
        pairs = self._pairs()
        if key in pairs:
            raw_key, raw = pairs[key]
            return Node(self.source, raw, self, raw_key)
        return self.entries.get(key, MISSING) if "<<" in pairs else MISSING

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and (self.raw, self.raw_key) == (other.raw, other.raw_key)

    def __hash__(self) -> int:
        return hash((self.raw, self.raw_key))

    def __iter__(self) -> Iterator["Node"]:
        """Give a list's items."""
        if self.is_list:
            for item in self.raw.value:
                yield Node(self.source, item, self)

    def names(self) -> Collection[str]:
        pairs = self._pairs()
        return self.entries if "<<" in pairs else pairs

    def first(self, *keys: str) -> "Node":
        """Give the entry under the first of several spellings that is there."""
        return next((self[key] for key in keys if key in self), MISSING)

    @property
    def entries(self) -> dict[str, "Node"]:
        """A mapping's values by key, merged ones included."""
        own = {key: Node(self.source, v, self, k) for key, (k, v) in self._pairs().items()}
        if (merge := own.pop("<<", None)) is not None:
            if self._merged is None:
                for merged in merge if merge.is_list else [merge]:
                    own = {**merged.entries, **own}
                self._merged = own
            return self._merged
        return own

    def _pairs(self) -> dict[str, tuple[Any, Any]]:
        """Index a mapping once. Nodes are not kept: with no cycles, a tree is freed at once."""
        if type(self.raw) is not MappingNode:
            return {}
        raw: Any = self.raw
        if type(raw.tag) is not dict:  # The index takes the place of the tag, which is unused.
            raw.tag = {pair[0].value: pair for pair in raw.value if type(pair[0]) is ScalarNode}
        pairs: dict[str, tuple[Any, Any]] = raw.tag
        return pairs

    def written(self) -> list["Node"]:
        """A mapping's entries or a list's items as they stand in the text: `<<` is an entry."""
        if not self.is_mapping:
            return list(self)
        return [Node(self.source, value, self, key) for key, value in self.raw.value]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.entries.values() if self.is_mapping else self:
            yield from child.walk()

    def at(self, offset: int) -> "Node":
        """Find the entry whose key starts at an offset, in the place where it is written."""
        for child in reversed(self.written()):
            if child.offset <= offset:
                return child if child.raw_key and child.offset == offset else child.at(offset)
        return MISSING

    @property
    def is_mapping(self) -> bool:
        return type(self.raw) is MappingNode

    @property
    def is_list(self) -> bool:
        return type(self.raw) is SequenceNode

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.raw, "flow_style", False))

    @property
    def key(self) -> str:
        key = self.raw_key
        return str(key.value) if type(key) is ScalarNode else ""

    @property
    def text(self) -> str:
        """A scalar's text; empty for anything else."""
        raw = self.raw
        is_text = type(raw) is ScalarNode and (raw.style or raw.value not in _NULLS)
        return raw.value if is_text else ""

    @property
    def data(self) -> Any:
        """The plain Python value. Dates stay text."""
        if self.is_mapping:
            return {key: node.data for key, node in self.entries.items()}
        if self.is_list:
            return [node.data for node in self]
        if not self:
            return None
        return self.raw.value if self.raw.style else plain_value(self.raw.value)

    @property
    def scalar(self) -> Scalar:
        return self._scalar(self.raw)

    @property
    def key_scalar(self) -> Scalar:
        return self._scalar(self.raw_key)

    def _scalar(self, raw: Any) -> Scalar:
        in_flow = self.parent is not None and self.parent.is_flow
        value = raw.value if type(raw) is ScalarNode else ""
        style = getattr(raw, "style", "") or ""
        return Scalar(value, self._past_anchor(raw), raw.end_mark.index, style, in_flow)

    def _past_anchor(self, raw: Any) -> int:
        start: int = raw.start_mark.index
        if self.source.startswith(("&", "!"), start):
            start = min(_PROPERTIES.match(self.source, start).end(), raw.end_mark.index)  # type: ignore[union-attr]
        return start

    @property
    def start(self) -> int:
        """Where the value is defined, past its anchor. For an alias, that is at the anchor."""
        return self._past_anchor(self.raw)

    @property
    def offset(self) -> int:
        """Where the entry's key or the list's item is written: the place for a finding."""
        if self.raw_key is not None:
            return int(self.raw_key.start_mark.index)
        alias = self.alias
        return alias[0] if alias else int(self.raw.start_mark.index)

    @property
    def alias(self) -> tuple[int, int] | None:
        """The span of `*name`, if that is how the value is written here."""
        if self.parent is None:
            return None
        if self.raw_key is not None:
            after = self.raw_key.end_mark.index
        elif "*" not in self.source:
            return None
        else:
            return self._item_alias(self.parent)
        if self.raw.start_mark.index >= after:
            return None
        match = _ALIAS.match(self.source, after)
        return match.span(1) if match else None

    def _item_alias(self, parent: "Node") -> tuple[int, int] | None:
        after = parent.start
        for raw in parent.raw.value:
            match = _ALIAS.match(self.source, after) if raw.start_mark.index < after else None
            if raw is self.raw:
                return match.span(1) if match else None
            after = match.end() if match else raw.end_mark.index
        return None

    @property
    def end(self) -> int:
        """Where the last character of the value, as it is written here, ends."""
        if alias := self.alias:
            return alias[1]
        if type(self.raw) is not ScalarNode and not self.is_flow:
            return self.written()[-1].end
        end: int = self.raw.end_mark.index
        if getattr(self.raw, "style", "") in ("|", ">"):
            return self.start + len(self.source[self.start : end].rstrip())
        return end


MISSING = Node("", _NOTHING, None)


def plain_value(text: str) -> Any:
    """Give the boolean or number that an unquoted scalar stands for, or else its text."""
    loader = _VALUES
    tag = loader.resolve(ScalarNode, text, (True, False))
    if tag.endswith((":bool", ":int", ":float", ":null")):
        try:
            return loader.yaml_constructors[tag](loader, ScalarNode(tag, text))
        except ValueError:  # Such as `0x_`, which only looks like a number.
            pass
    return text


_VALUES = yaml.SafeLoader("")
