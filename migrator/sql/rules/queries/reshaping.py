"""The parts of a PIVOT or UNPIVOT, and the subquery that replaces it with its input."""

import re
import textwrap
from collections.abc import Callable

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Change, Outcome, rewrite
from migrator.sql.rules.queries.wording import bracketed, margin, quoted
from migrator.sql.spans import Gap, Span

STEP = "    "
WIDTH = 88
_JOINED = re.compile(r"""\s*([\w.]+|var\([^()]*\))\s*\|\s*join\(['"\s]+,['"\s]+\)\s*""")


class Reshape:
    def __init__(self, call: Call) -> None:
        assert call.select
        self.call = call
        self.query = query = call.query
        values, self.key, listed = call.operands
        self.values, self.entries = values.operands, listed.operands
        # The IN list is rewritten where it stands, so that any loop around an entry survives.
        self.inside = bracketed(query, call.last - 1)
        sources = call.select.sources
        index = next(n for n, source in enumerate(sources) if source.node is call) - 1
        self.source = sources[index]
        while sources[index].node.call("PIVOT", "UNPIVOT", "SYSTEM_TIME"):
            index -= 1
        self.input = Span(query, sources[index].node.first, call.first - 1)
        self.margin = margin(self.input)
        self.is_tall = "\n" in self.input.to(call).text

    def is_listed_by_tag(self, entry: Node) -> bool:
        """Say whether a tag in an entry may render to several entries."""
        loops = (block for block in self.query.variant.blocks if block.name == "for")
        in_loop = any(self.inside.start <= loop.start < entry.start < loop.end for loop in loops)
        joins = any("join" in tag.code for tag in entry.tags)
        return joins or (entry.kind == "tag" and not in_loop)

    def column_of(self, column: Node) -> str:
        """Name the input's column that a path begins with."""
        parts = column.parts
        return quoted(parts[len(parts) > 1 and parts[0].lower() == self.source.name])

    def other_columns(self, used: list[str]) -> list[str] | None:
        names = self.query.scope.of_source(self.source).names()
        taken = {name.lower() for name in used}
        if names is None or any("{" in name for name in used):
            return None
        return [quoted(name) for name in names if quoted(name).lower() not in taken]

    def listing(self) -> str:
        """Give the IN list's entries, to follow other select items."""
        text = self.inside.text
        comments = self.query.tokens.comments(self.entries[-1].end, self.inside.end)
        end = self.inside.end if any(comments) else self.inside.start + len(text.rstrip())
        return f"{'' if text[:1].isspace() else ' '}{Gap(self.query, self.inside.start, end)}"

    def wrapped(self, names: list[str]) -> str:
        """Join names, on lines of their own if they are many."""
        text, indent = ", ".join(names), self.margin + STEP * 2
        if len(indent + text) < WIDTH or "`" in text:
            return text
        lines = textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent=indent)
        return f"\n{lines}\n{self.margin}{STEP}"

    def outcome(self, lines: list[str], entries: list[Change]) -> Outcome:
        line = f"\n{self.margin}{STEP}"
        text = f"{line}{line.join(lines)}\n{self.margin}" if self.is_tall else " ".join(lines)
        looped = [tag for e in self.entries if self.is_listed_by_tag(e) for tag in e.tags]
        whole = self.input.to(self.call), f"({text})"
        return rewrite(whole, *entries)._replace(spent=tuple(looped))


def joined_as_loop(entry: Node, spell: Callable[[str], str]) -> str | None:
    """Turn `{{ names | join(', ') }}`, or the like in quotes, into a loop over the same list."""
    tags = entry.tags
    joined = _JOINED.fullmatch(tags[0].code) if len(tags) == 1 else None
    if not joined or entry.text.strip("'\"") != entry.query.source[tags[0].start : tags[0].end]:
        return None
    name = entry.query.fresh("listed")
    each = spell(f"{{{{ {name} }}}}")
    return f"{{% for {name} in {joined[1]} %}}{each}{{{{ ', ' if not loop.last }}}}{{% endfor %}}"
