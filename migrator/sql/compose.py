"""Turns planned rewrites into edits: letter case, parentheses, and operands evaluated once."""

import re
from collections import Counter
from functools import lru_cache

from migrator.changes.patch import Edit, keep
from migrator.sql.calls import Call
from migrator.sql.carry import Kept, Place, Rewrite
from migrator.sql.nodes import Node
from migrator.sql.precedence import ATOM, LOOSEST, OPERAND, OPERATORS, demand, shape
from migrator.sql.query import Query
from migrator.sql.signatures import AGGREGATES, VOLATILE
from migrator.sql.tokens import RESERVED, UNITS
from migrator.sql.types import ANY

# An operand that holds a repeat is bound to a name once its copies would be longer than this.
LONGEST_REPEAT = 400

_KEYWORDS = (
    RESERVED
    | UNITS
    | frozenset(
        """BIGINT BINARY BOOLEAN DATE DECIMAL DIV DOUBLE FILTER FIRST INT JSON LAST RLIKE ROW
    SEPARATOR STRING TIMESTAMP TIMESTAMP_NTZ VARCHAR VIEW""".split()
    )
)
_WORD = re.compile(
    r"""\br'[^']*'|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\{%.*?%\}|\{\{.*?\}\}"""
    r"|(?<![\w.])([A-Za-z]\w*)(\()?",
    re.DOTALL,
)
_NOT_VALUES = frozenset({"select", "union", "table", "alias"})
_BINDABLE = frozenset({"call", "subscript", "field", "case", *OPERATORS})


def can_bind(target: object) -> bool:
    """Say whether a lambda can be put around a node's replacement."""
    if isinstance(target, Call) and (target.function in AGGREGATES or target.over):
        return False
    if isinstance(target, Call) and target.function in ("ARRAY", "EXISTS"):
        return False  # Their operands read the subquery's own names.
    if not isinstance(target, Node) or target.kind not in _BINDABLE:
        return False
    return _is_value(target) and not (target.kind != "call" and _holds_own_aggregate(target))


def _holds_own_aggregate(target: Node) -> bool:
    left = target.left.bare
    return target.kind == "subscript" and isinstance(left, Call) and left.function in AGGREGATES


def repeats_volatile(rewrite: Rewrite) -> bool:
    if VOLATILE.isdisjoint(rewrite.target.query.tokens.vocabulary):
        return False
    counts = Counter(kept.node for kept in rewrite.kept if kept.node)
    return any(count > 1 and not VOLATILE.isdisjoint(n.words) for n, count in counts.items())


def compose(query: Query, rewrites: list[Rewrite]) -> list[Edit]:
    """Give one edit for each rewrite. They come outermost first, and are finished in reverse."""
    return _Composer(query, rewrites).edits()


class _Composer:
    def __init__(self, query: Query, rewrites: list[Rewrite]) -> None:
        self.query = query
        self.rewrites = rewrites
        self.bindings: dict[Place, int] = {}
        self.repeats: list[tuple[int, int, int]] = []  # Span, and how much longer it became.
        self.operand_of: dict[Place, Rewrite] = {}
        for rewrite in reversed(rewrites):
            for kept in rewrite.kept:
                if kept.node and rewrite.start <= kept.start and kept.end <= rewrite.end:
                    self.operand_of[kept.start, kept.end] = rewrite

    def edits(self) -> list[Edit]:
        order = sorted(enumerate(self.rewrites), key=lambda p: (p[1].end, -p[1].start, -p[0]))
        done = {index: self._edit(rewrite) for index, rewrite in order}
        return [done[index] for index in range(len(done))]

    def _edit(self, rewrite: Rewrite) -> Edit:
        text = OPERAND.join(rewrite.texts)
        kept = rewrite.kept
        layout = rewrite.layout
        if bound := self._to_bind(rewrite):
            text, kept = _bind(rewrite, bound)
            layout = {}
        self._count_repeats(rewrite, kept, len(text))
        binding, demands = shape(text)
        if text == OPERAND:
            binding = self._binding(kept[0])
        upper = self._is_upper(rewrite)
        if (
            upper
            and text.isidentifier()
            and self.query.tokens.words[rewrite.target.last + 1] == "("
        ):
            text = text.upper()  # A function's new name.
        texts = _cased(text, upper).split(OPERAND)
        parts = []
        for index, piece in enumerate(texts):
            lead, trail = layout.get(index, (None, None))
            parts += [keep(*lead) if lead else "", piece, keep(*trail) if trail else ""]
            if index < len(kept):
                wanted = demands[index] if index < len(demands) else LOOSEST
                loose = wanted > LOOSEST and self._binding(kept[index]) < wanted
                source = keep(kept[index].start, kept[index].end)
                parts.append(f"({source})" if loose else source)
        text = "".join(parts)
        if binding < self._demand(rewrite) or self._makes_comment(rewrite, text):
            text, binding = f"({text})", ATOM
        self.bindings[rewrite.start, rewrite.end] = binding
        text = "".join(self._comment(rewrite, *place) for place in rewrite.moved) + text
        return Edit(rewrite.start, rewrite.end, self._apart(rewrite, text), rewrite.rule)

    def _binding(self, kept: Kept) -> int:
        node = kept.node
        if node is None or node.kind in _NOT_VALUES:
            return ATOM
        if kept.branching:
            return LOOSEST
        if (kept.start, kept.end) in self.bindings:
            return self.bindings[kept.start, kept.end]
        if node.tag:
            in_macro = self.query.variant.region.tag is not None  # It may gain other callers.
            texts = () if in_macro else self.query.world.renderings(node.tag)
            return min((shape(text).binding for text in texts), default=LOOSEST)
        return OPERATORS.get(node.kind, ATOM)

    def _demand(self, rewrite: Rewrite) -> int:
        """Say how tightly the replacement must bind where it stands in the source."""
        target = rewrite.target
        holder = self.operand_of.get((rewrite.start, rewrite.end), rewrite)
        if not isinstance(target, Node) or not _is_value(target) or holder is not rewrite:
            return LOOSEST
        tokens, select = self.query.tokens, target.select
        at_edge = target.first == 0 or target.last == tokens.count - 1
        if at_edge and select and not select.placed:
            return ATOM  # The caller of a macro may put anything beside it.
        before = tokens.ends[target.first - 1] if target.first else rewrite.start
        for start, end in ((before, rewrite.start), (rewrite.end, tokens.starts[target.last + 1])):
            tags = self.query.variant.tags(start, end)
            if tags and re.search(r"%\}\s*[-+*/|]|[-+*/|]\s*\{%", self.query.source[start:end]):
                return ATOM  # An operator in a branch that this variant does not take.
        return demand(tokens.words, target.first, target.last)

    def _makes_comment(self, rewrite: Rewrite, text: str) -> bool:
        return text[:1] == "-" and self.query.source[rewrite.start - 1 : rewrite.start] == "-"

    def _apart(self, rewrite: Rewrite, text: str) -> str:
        """Keep the replacement from running into a word beside it, as in `f(x)AS y`."""
        source, start, end = self.query.source, rewrite.start, rewrite.end
        if not text or not isinstance(rewrite.target, Node):
            return text
        glued_before = source[start - 1 : start].isalnum() and text[0] not in "([ \n"
        glued_after = source[end : end + 1].isalnum() and text[-1] not in ")] \n"
        return " " * glued_before + text + " " * glued_after

    def _comment(self, rewrite: Rewrite, start: int, end: int) -> str:
        source = self.query.source
        if source[start] not in "-#":
            return keep(start, end) + " "
        line = source[source.rfind("\n", 0, rewrite.start) + 1 : rewrite.start]
        return f"{keep(start, end)}\n{line[: len(line) - len(line.lstrip())]}"

    def _is_upper(self, rewrite: Rewrite) -> bool:
        tokens, target = self.query.tokens, rewrite.target
        word = tokens.words[target.first]
        is_head = tokens.words[target.last + 1] == "(" or word in _KEYWORDS or word in ANY
        leads = target.kind in ("call", "case", "select") if isinstance(target, Node) else is_head
        if leads and word.isascii() and word[:1].isalpha():
            return tokens.spelling(target.first).isupper()
        # A name's own case says nothing, so go by the nearest keyword or function before it.
        words = tokens.words
        before = (i for i in range(target.first - 1, -1, -1) if _shows_case(words, i))
        return tokens.spelling(next(before, tokens.count)).isupper()

    def _to_bind(self, rewrite: Rewrite) -> list[Kept]:
        in_lambda = "->" in "".join(rewrite.texts)
        if len(rewrite.kept) < 2 and not in_lambda:
            return []
        counts = Counter(kept.node for kept in rewrite.kept if kept.node)
        if not counts or (max(counts.values()) == 1 and not in_lambda):
            return []
        operands = {kept.node: kept for kept in rewrite.kept if kept.node}
        needed = [
            node
            for node, kept in operands.items()
            if (counts[node] > 1 and self._is_heavy(kept, counts[node]))
            or (in_lambda and _follows_arrow(rewrite, node) and _unfit_for_lambda(node))
        ]
        if not needed or not can_bind(rewrite.target):
            return []
        return [kept for n, kept in operands.items() if n in needed or _unfit_for_lambda(n)]

    def _growth(self, kept: Kept) -> int:
        growth, reach = 0, kept.end
        for start, end, more in reversed(self.repeats):
            if end <= kept.start:
                break
            if kept.start <= start and end <= reach:
                growth, reach = growth + more, start
        return growth

    def _is_heavy(self, kept: Kept, copies: int) -> bool:
        assert kept.node
        growth = self._growth(kept)
        long = growth and (kept.end - kept.start + growth) * copies > LONGEST_REPEAT
        long = long and "SELECT" not in kept.node.words  # No page shows a subquery in a lambda.
        return bool(long) or not VOLATILE.isdisjoint(kept.node.words)

    def _count_repeats(self, rewrite: Rewrite, kept: list[Kept], own: int) -> None:
        if len({(k.start, k.end) for k in kept}) < len(kept):
            size = own + sum(k.end - k.start + self._growth(k) for k in kept)
            growth = max(1, size - (rewrite.end - rewrite.start))
            self.repeats.append((rewrite.start, rewrite.end, growth))


def _shows_case(words: list[str], index: int) -> bool:
    return words[index] in RESERVED or (
        words[index + 1] == "(" and words[index].isascii() and words[index].isidentifier()
    )


def _is_value(node: Node) -> bool:
    parent = node.parent
    return node.kind not in _NOT_VALUES and not (parent and parent.kind == "table")


def _follows_arrow(rewrite: Rewrite, node: Node) -> bool:
    last = max(index for index, kept in enumerate(rewrite.kept) if kept.node is node)
    return "->" in "".join(rewrite.texts[: last + 1])


def _unfit_for_lambda(node: Node) -> bool:
    words = set(node.words)
    return not (words.isdisjoint({"SELECT", "OVER"}) and words.isdisjoint(VOLATILE))


def _bind(rewrite: Rewrite, bound: list[Kept]) -> tuple[str, list[Kept]]:
    """Evaluate operands once, as the one element of an array that a lambda reads."""
    name = rewrite.target.query.fresh("v")
    names = {k.node: f"{name}.v{n}" if bound[1:] else name for n, k in enumerate(bound, 1)}
    fields = ", ".join(f"'v{n}', {OPERAND}" for n in range(1, len(bound) + 1))
    body = rewrite.texts[0]
    for kept, text in zip(rewrite.kept, rewrite.texts[1:], strict=True):
        body += names.get(kept.node, OPERAND) + text
    value = f"named_struct({fields})" if bound[1:] else OPERAND
    rest = [kept for kept in rewrite.kept if kept.node not in names]
    rewrite.moved += [
        place for pair in rewrite.layout.values() for place in _comments(rewrite, pair)
    ]
    return f"transform(array({value}), {name} -> {body})[0]", bound + rest


def _comments(rewrite: Rewrite, places: tuple[Place | None, Place | None]) -> list[Place]:
    tokens = rewrite.target.query.tokens
    return [comment for place in places if place for comment in tokens.comments(*place)]


@lru_cache(maxsize=4096)
def _cased(text: str, upper: bool) -> str:
    def respell(match: re.Match[str]) -> str:
        if not match[1] or OPERAND in match[1] or not (match[2] or match[1].upper() in _KEYWORDS):
            return match[0]
        return match[0].upper() if upper else match[0].lower()

    return _WORD.sub(respell, text)
