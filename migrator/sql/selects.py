"""A SELECT as the rules see it: its clauses, its list and what it reads from."""

from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp

from migrator.lazy import lazy
from migrator.sql.calls import Call, Key, order_keys
from migrator.sql.nodes import Node
from migrator.sql.spans import Gap, Span, first_token
from migrator.sql.tokens import JOIN_WORDS, RESERVED, is_name

_NAMED_BY: dict[type[exp.Expr], str] = {exp.Alias: "alias", exp.Column: "this"}


class Source:
    """One item of a FROM clause. A PIVOT or UNPIVOT is an item after the one that it reshapes."""

    def __init__(self, select: "Select", tree: exp.Expr, join: exp.Expr | None) -> None:
        self.select = select
        self.query = query = select.query
        self.tree = tree
        self._join = join
        is_call = isinstance(tree.this, exp.Anonymous)
        # A "table", a "subquery", or a call such as UNNEST.
        self.node = query.node(tree.this if is_call else tree)

    @lazy
    def alias(self) -> Span | None:
        alias = self.tree.args.get("alias")
        index = alias.this.meta.get("start", -1) if alias and alias.this else -1
        return self.query.span(index) if index >= 0 else None

    @lazy
    def name(self) -> str:
        """What its columns can be qualified with, in lower case; "" if nothing."""
        if alias := self.alias:
            return alias.text.strip("`").lower()
        if self.node.kind != "table" or not self.node.placed:
            return ""
        tag = self.node.tag
        return (self.query.world.name_of(tag) if tag else self.node.name).lower()

    @property
    def offset(self) -> Span | None:
        """Its `WITH OFFSET [AS name]`. The last token is the column's name."""
        words = self.query.tokens.words
        first = (self.alias or self.node).last + 1
        if words[first : first + 2] != ["WITH", "OFFSET"]:
            return None
        last = first + 2 + (words[first + 2] == "AS")
        return Span(self.query, first, last - (not is_name(words[last]) or words[last] in RESERVED))

    @property
    def span(self) -> Span:
        """It with its alias and offset."""
        return self.node.to(self.offset or self.alias or self.node)

    @property
    def joiner(self) -> Span | None:
        """The comma or the join's words before it."""
        words, last = self.query.tokens.words, self.node.first - 1
        if self._join is None or words[last] not in (",", "JOIN"):
            return None
        first = last
        while words[last] == "JOIN" and words[first - 1] in JOIN_WORDS:
            first -= 1
        return Span(self.query, first, last)

    @property
    def join(self) -> str:
        """ ",", "CROSS", "INNER", "LEFT", "RIGHT" or "FULL"; "" for the first item and a PIVOT."""
        word = self.joiner.words[0] if self.joiner else ""
        return "INNER" if word == "JOIN" else word

    @property
    def on(self) -> Node | None:
        tree = self._join.args.get("on") if self._join else None
        return None if tree is None else self.query.node(tree)

    @property
    def using(self) -> list[str]:
        trees = self._join.args.get("using") or () if self._join else ()
        return [self.query.node(tree).text.strip("`").lower() for tree in trees]

    @property
    def whole(self) -> Span:
        """It with its joiner and its ON or USING."""
        tokens, last = self.query.tokens, (self.on or self.span).last
        if tokens.words[last + 1] == "USING":
            last = tokens.partner[last + 2]
        return Span(self.query, (self.joiner or self.node).first, last)

    @lazy
    def array(self) -> Node | None:
        """The array that it flattens: UNNEST's argument, or the path in `FROM t, t.items`."""
        if unnest := self.node.call("UNNEST"):
            return unnest.args[0] if unnest.args else None
        is_path = self.node.kind == "table" and self.node.last > self.node.first
        if is_path and any(s.name == self.node.parts[0].lower() for s in self._in_reach()):
            return self.node
        return None

    def _in_reach(self) -> "Iterator[Source]":
        yield from self.select.sources[: self.select.sources.index(self)]
        for select in self.select.outer():
            yield from select.sources


class Select(Node):
    """One SELECT, from that word to its last clause; any WITH before it is left out."""

    @lazy
    def first(self) -> int:
        first = first_token(self.tree, self.query.tokens)
        # An empty list, or one that Jinja writes, has no node to go by.
        if first < 0 and (sources := self.sources) and sources[0].node.first > 0:
            word_from = self.query.tokens.back(("FROM",), sources[0].node.first)
            return self.query.tokens.back(("SELECT",), word_from) if word_from > 0 else -1
        return first

    @lazy
    def last(self) -> int:
        return self.query.tokens.clauses.get(self.first, [0])[-1] - 1

    @lazy
    def clauses(self) -> dict[str, Span]:
        """Each clause by its first word, which the span includes. Empty if it is not `placed`."""
        tokens = self.query.tokens
        bounds = pairwise(tokens.clauses.get(self.first, ()))
        return {tokens.words[first]: Span(self.query, first, stop - 1) for first, stop in bounds}

    @property
    def modifiers(self) -> list[str]:
        """Those of DISTINCT, STRUCT and VALUE that follow the word SELECT."""
        words = self.query.tokens.words[self.first + 1 : self.first + 4] if self.placed else []
        found = words[:1] if words[:1] == ["DISTINCT"] else []
        return found + words[len(found) + 1 :][:1] if words[len(found) :][:1] == ["AS"] else found

    @lazy
    def items(self) -> list[Node]:
        """The select list. `item.name` is the column's name, and `item.bare` its value."""
        return [self.query.node(tree) for tree in self.tree.expressions]

    @lazy
    def listed(self) -> bool:
        """Whether `items` is the whole list, however its Jinja renders."""
        if not self.placed:
            return False
        tokens, clause = self.query.tokens, self.clauses["SELECT"]
        whole = Gap(self.query, clause.start, tokens.starts[clause.last + 1])
        if whole.tags and any(item.kind == "tag" or not item.placed for item in self.items):
            return False
        return not self.query.is_list(whole)

    @lazy
    def item_names(self) -> list[str | None]:
        """Each item's name; None for a star. Plain columns are read without making their nodes."""
        tokens = self.query.tokens
        names: list[str | None] = []
        for tree in self.tree.expressions:
            named = tree.args.get(_NAMED_BY.get(type(tree), ""))
            index = named.meta.get("end", -1) if type(named) is exp.Identifier else -1
            if index >= 0 and tokens.words[index].isascii() and tokens.words[index][0] != "`":
                names.append(tokens.spelling(index))
            else:
                item = self.query.node(tree)
                names.append(None if star_of(item) else item.name if item.placed else "")
        return names

    def item(self, position: int) -> Node:
        return self.query.node(self.tree.expressions[position])

    @lazy
    def positions(self) -> dict[str, int]:
        """Where each name, in lower case, stands in the list."""
        return {name.lower(): index for index, name in enumerate(self.item_names) if name}

    @lazy
    def stars(self) -> list[Node]:
        """The items that are stars."""
        if "*" not in self.query.tokens.vocabulary:
            return []
        trees = (t for t in self.tree.expressions if type(t) in (exp.Anonymous, exp.Dot))
        return [item for item in map(self.query.node, trees) if star_of(item)]

    @lazy
    def sources(self) -> list[Source]:
        word_from = self.tree.args.get("from_")
        pairs = [(word_from.this, None)] if word_from else []
        pairs += [(join.this, join) for join in self.tree.args.get("joins") or ()]
        return [Source(self, *pair) for top in pairs for pair in _flattened(*top)]

    def condition(self, clause: str) -> Node | None:
        """The expression after WHERE, HAVING or QUALIFY."""
        tree = self.tree.args.get(clause.lower())
        return None if tree is None else self.query.node(tree.this)

    @property
    def group(self) -> list[Node]:
        tree = self.tree.args.get("group")
        return [self.query.node(key) for key in tree.expressions] if tree else []

    @property
    def order(self) -> list[Key]:
        return order_keys(self.query, self.tree.args.get("order"))

    @property
    def limit(self) -> Node | None:
        """LIMIT's count. With an OFFSET it is a binary node, of kind "OFFSET"."""
        tree = self.tree.args.get("limit")
        return None if tree is None else self.query.node(tree.expression)

    def outer(self) -> "Iterator[Select]":
        """Give the SELECTs around it whose columns it can read, nearest first."""
        tree: exp.Expr | None = self.tree
        hidden = False
        while tree is not None:
            in_from = isinstance(tree, exp.Subquery) and isinstance(
                tree.parent, (exp.From, exp.Join)
            )
            hidden = hidden or isinstance(tree, exp.CTE) or (in_from and tree.arg_key == "this")
            tree = tree.parent
            if isinstance(tree, exp.Select):
                if not hidden:
                    yield self.query.select(tree)
                hidden = False


def _flattened(tree: exp.Expr, join: exp.Expr | None) -> Iterator[tuple[exp.Expr, exp.Expr | None]]:
    """Open up joins in parentheses."""
    inner = tree.this if isinstance(tree, exp.Subquery) else None
    if isinstance(inner, exp.Table) or (
        inner is not None and inner.args.get("joins") and isinstance(inner, exp.Subquery)
    ):
        yield from _flattened(inner, join)
    else:
        yield tree, join
    for nested in tree.args.get("joins") or ():
        yield from _flattened(nested.this, nested)


def branches(node: Node) -> list[Node]:
    """Give the SELECTs of a query in order: one, or each side of its set operations."""
    found, waiting = [], [node]
    while waiting:
        node = waiting.pop()
        if node.kind in ("union", "subquery", "parentheses"):
            waiting += reversed(node.operands)
        else:
            found.append(node)
    return found


def star_of(item: Node) -> Call | None:
    """Give the STAR of a select item such as `*`, `t.*` or `f(x).*`."""
    return (item.right if item.kind == "field" else item).call("STAR")


def excepted(star: Call) -> list[str]:
    """Give the names in a STAR's EXCEPT list, in lower case."""
    tokens, index = star.query.tokens, star.head.last + 1
    if index > star.last or tokens.words[index] != "EXCEPT":
        return []
    words = tokens.words[index + 2 : tokens.partner[index + 1]]
    return [word.strip("`").lower() for word in words if word != ","]


def replacements(star: Call) -> list[Node]:
    """Give the aliased values in a STAR's REPLACE list."""
    return star.operands[0].operands if star.operands else []
