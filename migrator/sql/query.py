"""One parsed variant of a text: the place where rules find nodes, types and settings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

from sqlglot import exp

from migrator.lazy import lazy
from migrator.sql.calls import Call
from migrator.sql.context import Context
from migrator.sql.inference import Inference
from migrator.sql.nodes import Leaf, Node
from migrator.sql.parsing.statements import parse
from migrator.sql.scope import Scope
from migrator.sql.selects import Select
from migrator.sql.spans import Span
from migrator.sql.tokens import Tokens
from migrator.sql.types import ANY, Kinds, Type
from migrator.sql.uses import allowed
from migrator.template.blocks import plain
from migrator.template.tags import Tag
from migrator.template.variants import HOLE, Variant

_CLASSES: dict[type[exp.Expr], type[Node]] = {
    exp.Anonymous: Call,
    exp.Column: Leaf,
    exp.Literal: Leaf,
    exp.Select: Select,
}
_ANY_TYPE = frozenset({exp.Select, exp.Alias, exp.Group, exp.Ordered, exp.Window, exp.Case, exp.If})
_LISTS = re.compile(r"""\|\s*join\b|\.join\(|['"]\s*,\s*['"]\s*if\b|\bstar\(""")
_BRACKETS_AND_COMMAS = re.compile(r"""'[^']*'|"[^"]*"|--.*|[()[\],]""")


class Statement(Span):
    """A statement. `command` is its first word unless it is a query; `body` is what was parsed."""

    command: str
    body: Node | None


class Query:
    def __init__(self, variant: Variant, context: Context, fragment: bool) -> None:
        self.variant = variant
        self.source = variant.template.text
        self.context = context
        self.world = context.world
        self.tokens = Tokens(variant.text, variant.region.start)
        self.operands: dict[tuple[int, int], Node] = {}  # The nodes that rules have quoted.
        self.assumed: dict[str, str] = {}  # For a tag's code, the text to take it for.
        self.wondered: list[Tag] = []  # The tags whose text a rule would have liked to know.
        self._nodes: dict[int, Node] = {}
        self.statements: list[Statement] = []
        self.unplaced: list[int] = []  # The holes that stand for clauses, separators and the like.
        for first, last, tree, unplaced, command in parse(self.tokens, fragment):
            statement = Statement(self, first, last)
            statement.command, statement.body = command, self.node(tree) if tree else None
            self.statements.append(statement)
            self.unplaced += unplaced
        self.scope = Scope(self)
        self._inference = Inference(self)

    @property
    def utc(self) -> bool:
        return self.context.utc

    def fresh(self, name: str) -> str:
        """Give a name for a lambda's variable or an alias that nothing in the source uses."""
        in_macro = self.variant.region.tag is not None  # Its caller may pass any name.
        name += "_" * in_macro
        while name in self._names:
            name += "_"
        return name

    @lazy
    def _names(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.source.lower()))

    def node(self, tree: exp.Expr) -> Node:
        node = self._nodes.get(id(tree))
        if node is None:
            node = self._nodes[id(tree)] = _CLASSES.get(type(tree), Node)(self, tree)
        return node

    def select(self, tree: exp.Expr) -> Select:
        node = self.node(tree)
        assert isinstance(node, Select)
        return node

    def span(self, first: int, last: int | None = None) -> Span:
        return Span(self, first, first if last is None else last)

    def type_of(self, node: Node) -> Type:
        return self._inference.type_of(node)

    def columns(self, word: str, bare: bool = False) -> Iterator[Node]:
        """Give the column references in which an upper-case word stands, alone if `bare`."""
        trees = self._bare_columns if bare else self._column_trees
        return map(self.node, trees.get(word, ()))

    def paths(self) -> Iterator[Node]:
        """Give the dotted column references that may go into a value, and not only into a table."""
        words = self.tokens.words
        selects = (self.select(tree) for tree in self.trees if type(tree) is exp.Select)
        sources = [source for select in selects for source in select.sources]
        tables = {source.name.upper() for source in sources if source.alias and not source.array}
        tables -= {source.name.upper() for source in sources if source.array}
        for first, last, tree in self._column_places:
            if last - first > (2 if words[first] in tables else 0):
                yield self.node(tree)

    @lazy
    def trees(self) -> list[exp.Expr]:
        """Every node of sqlglot's trees, each before those inside it."""
        return [tree for s in self.statements if s.body for tree in s.body.tree.dfs()]

    @lazy
    def uses(self) -> dict[str, list[tuple[Node, Kinds]]]:
        """By name, the column references whose place limits their type, with that limit."""
        found = defaultdict(list)
        for tree in self.trees:
            if type(tree) is exp.Column and type(tree.parent) not in _ANY_TYPE:
                node = self.node(tree)
                if node.placed and (fits := allowed(node)) is not ANY:
                    found[node.name.lower()].append((node, fits))
        return found

    @lazy
    def _column_places(self) -> list[tuple[int, int, exp.Expr]]:
        """Each column reference's first and last token, in order."""
        columns = (
            (tree.args["this"].meta, tree) for tree in self.trees if type(tree) is exp.Column
        )
        places = [
            (at["start"], at["end"], tree) for at, tree in columns if at.get("start", -1) >= 0
        ]
        return sorted(places, key=itemgetter(0))

    @lazy
    def _column_trees(self) -> dict[str, list[exp.Expr]]:
        words, found = self.tokens.words, defaultdict(list)
        for first, last, tree in self._column_places:
            for word in words[first : last + 1 : 2]:
                found[word].append(tree)
        return found

    @lazy
    def _bare_columns(self) -> dict[str, list[exp.Expr]]:
        words, found = self.tokens.words, defaultdict(list)
        for first, last, tree in self._column_places:
            if first == last:
                found[words[first]].append(tree)
        return found

    def rendering(self, span: Span) -> str | None:
        """Give the text that a span's one tag renders to, if that is fixed or is being assumed."""
        tags = span.tags
        if len(tags) != 1 or tags[0].kind != "expression":
            return None
        tag = tags[0]
        if tag.code in self.assumed:
            return self.assumed[tag.code]
        if self.world.is_fixed(tag):
            return self.world.renderings(tag)[0]
        self.wondered.append(tag)
        return None

    def jinja_in(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Give the spans of the outermost tags and blocks in a span of the source."""
        ends = {block.start: block.end for block in self.variant.blocks}
        for tag in self.variant.tags(start, end):
            if tag.start >= start:
                start = min(ends.get(tag.start, tag.end), end)
                yield tag.start, start

    def is_list(self, span: Span) -> bool:
        """Say whether Jinja adds commas to a span, outside any brackets within it."""
        tags = span.tags
        if not tags:
            return False
        tokens, depth, at = self.tokens, 0, span.start
        blocks = [b for b in self.variant.blocks if span.start <= b.start < span.end]
        if any(i in self.unplaced for i in tokens.level(span.first, span.last)):
            return True
        for tag in [*tags, None]:
            text_end = tag.start if tag else span.end
            for match in _BRACKETS_AND_COMMAS.finditer(self.source, at, text_end):
                depth += (match[0] in "([") - (match[0] in ")]")
                in_block = any(b.start <= match.start() < b.end for b in blocks)
                if match[0] == "," and depth == 0 and in_block:
                    return True
            if tag and depth == 0 and _LISTS.search(tag.code) and self._is_bare_hole(tag):
                return True
            at = tag.end if tag else at
        return False

    def _is_bare_hole(self, tag: Tag) -> bool:
        return any(HOLE in self.tokens.words[i] for i in self.tokens.between(tag.start, tag.end))


def plain_query(text: str, context: Context | None = None) -> Query:
    """Parse SQL with no Jinja, or raise UnreadableError."""
    template = plain(text)
    return Query(Variant(template, template.root, text), context or Context(), False)
