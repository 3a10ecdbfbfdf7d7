"""An array that stands for the rows of a subquery, and the lambdas that work on it."""

from collections.abc import Sequence
from typing import NamedTuple

from migrator.sql.calls import Key
from migrator.sql.nodes import Node
from migrator.sql.rules.arrays.shapes import EMPTY
from migrator.sql.spans import Gap


class NoLambdaError(Exception):
    """The subquery has no form in lambdas."""


class SortKey(NamedTuple):
    text: str
    descending: bool
    nulls_first: bool
    nullable: bool = True


class Rows(NamedTuple):
    """`text` is the array, and `name` the variable by which expressions read one row of it."""

    text: str
    name: str
    offset: str = ""  # A second variable, as long as the positions are the array's own.

    @property
    def head(self) -> str:
        return f"({self.name}, {self.offset})" if self.offset else self.name

    def having(self, text: str) -> "Rows":
        return Rows(text, self.name)

    def where(self, condition: str) -> "Rows":
        return self.having(f"filter({self.text}, {self.head} -> {condition})")

    def values(self, value: str) -> str:
        is_itself = value == self.name
        return self.text if is_itself else f"transform({self.text}, {self.head} -> {value})"

    def sorted_by(self, keys: Sequence[SortKey], variable: str) -> "Rows":
        """Sort. No page says that array_sort_by_key is stable or where it puts NULL keys."""
        key, *rest = keys
        if key.text == self.name:
            return self.having(sorted_values(self.text, key))
        if rest:
            distinct = sorted_values(f"array_distinct({self.values(key.text)})", key)
            ties = self.where(f"{key.text} <=> {variable}").sorted_by(rest, f"{variable}_")
            return self.having(f"flatten(transform({distinct}, {variable} -> {ties.text}))")
        present = self.where(f"{key.text} is not null") if key.nullable else self
        text = f"array_sort_by_key({present.text}, {self.name} -> {key.text})"
        text = f"reverse({text})" if key.descending else text
        if not key.nullable:
            return self.having(text)
        nulls = self.where(f"{key.text} is null").text
        return self.having(
            f"concat({nulls}, {text})" if key.nulls_first else f"concat({text}, {nulls})"
        )


def sorted_values(array: str, key: SortKey) -> str:
    """Sort plain values. Both functions put NULLs last, where sort_array's pages disagree."""
    backwards = key.nullable and key.nulls_first
    text = f"array_sort_reverse({array})" if key.descending != backwards else f"array_sort({array})"
    return f"reverse({text})" if backwards else text


def sort_key(key: Key, text: str, nullable: bool) -> SortKey:
    return SortKey(text, key.descending, key.nulls_first, nullable)


def limited(array: str, limit: Node | None) -> str:
    if limit is None:
        return array
    if limit.kind != "OFFSET":
        return f"slice({array}, 1, {limit})"
    skipped = limit.right.integer
    start = f"{limit.right} + 1" if skipped is None else skipped + 1
    return f"slice({array}, {start}, {limit.left})"


def never_null(array: str) -> str:
    return f"coalesce({array}, {EMPTY})"


def with_blocks(node: Node) -> str:
    """Write a whole clause's expression, with any Jinja branches at its edges."""
    query, tokens = node.query, node.query.tokens
    start, end = tokens.ends[node.first - 1], tokens.starts[node.last + 1]
    blocks = [tag for tag in query.variant.tags(start, end) if tag.kind == "block"]
    if not blocks:
        return f"{node}"
    return f"{Gap(query, min(node.start, blocks[0].start), max(node.end, blocks[-1].end))}"
