"""The ways to write one UNNEST of a FROM clause, given how its elements are used."""

from typing import NamedTuple

from migrator.lazy import lazy
from migrator.sql.derived import element_type
from migrator.sql.nodes import Node
from migrator.sql.rule import Change
from migrator.sql.rules.arrays.literals import named_struct
from migrator.sql.rules.arrays.names import (
    ELEMENT,
    FIELD,
    OFFSET,
    Use,
    element_name,
    is_read_outside,
    is_scalar,
    local_name,
    offset_name,
    paired_with,
    uses_in,
)
from migrator.sql.rules.arrays.select_lists import identifier
from migrator.sql.rules.arrays.shapes import inner, is_scalar_subquery
from migrator.sql.selects import Source, star_of
from migrator.sql.spans import Gap, Span


class Form(NamedTuple):
    text: str
    hidden: tuple[str, ...] = ()  # Columns that it has and BigQuery's `*` has not.
    last: tuple[str, ...] = ()  # Columns that come too early in it.


class Elements:
    def __init__(self, source: Source) -> None:
        assert source.array
        self.source = source
        self.array = source.array
        self.name = element_name(source)
        self.doubts: list[str] = []
        self.columns: list[str] = []  # What the chosen form adds to a table that wraps it.
        self._spellings: dict[Node, tuple[Span, str]] = {}
        self._changes: list[Change] = []
        self._all_uses = uses_in(source.select)
        self._uses = [use for use in self._all_uses if use.source is source]
        self._view = local_name(source, "unnested")
        if source.name.isidentifier():
            self._view = source.query.fresh(f"{source.name}_rows")

    @lazy
    def _offset(self) -> str:
        offset = self.source.offset
        if offset is None or paired_with(self.source):
            return ""
        if offset_name(self.source) != "offset":
            return f"{offset.query.span(offset.last)}"
        for use in self._uses:
            if use.role == OFFSET:
                self._respell(use, "`offset`")
        return "`offset`"

    @lazy
    def _stars(self) -> list[list[str]]:
        """The paths of the stars that show its columns: none, or its alias."""
        stars = [star_of(item) for item in self.source.select.items if item.kind != "field"]
        paths = [[word.strip("`") for word in star.head.words[:-2]] for star in stars if star]
        # Where the fields are known, the rule for a struct's star lists them.
        own = [] if element_type(self.source).fields else [[self.source.name.upper()]]
        return [path for path in paths if path in [[], *own]]

    @lazy
    def _outside(self) -> list[Use]:
        on = self._condition
        return [use for use in self._uses if not (on and on.holds(use.node))]

    @lazy
    def _condition(self) -> Node | None:
        on = self.source.on
        return None if on is None or on.bare.words == ["TRUE"] else on

    @lazy
    def _is_struct(self) -> bool:
        source, element = self.source, element_type(self.source)
        if element.kind or is_scalar(source):
            return element.kind == "STRUCT"
        named = [use for use in self._uses if use.role == ELEMENT]
        if any(use.dotted for use in named) or any(self._stars):
            return True
        if self._stars and self._is_shadowed and not named:
            return True  # Otherwise the star would give two columns of one name.
        if source.alias and (named or self._stars):
            if self._stars:
                self.doubts.append(
                    f"{self.array.text} was taken not to hold structs, whose fields * would list."
                )
            return False
        return bool(self._stars) or self._reads_fields or not self._is_whole_select

    @property
    def _is_whole_select(self) -> bool:
        """False where Jinja writes names that cannot be seen."""
        return bool(self.source.alias) or self.source.select.listed

    @lazy
    def _reads_fields(self) -> bool:
        """Whether a bare name is, or may be, one of the element's fields."""
        if any(use.role == FIELD for use in self._uses):
            return True
        is_open = element_type(self.source).fields is None
        return is_open and any(use.role == FIELD and not use.sure for use in self._all_uses)

    @lazy
    def _spreads(self) -> bool:
        """Whether its fields must be columns."""
        wanted = self._stars or self._reads_fields or not self._is_whole_select
        return self._is_struct and bool(wanted)

    @property
    def _is_used_whole(self) -> bool:
        return any(use.role == ELEMENT and not use.dotted for use in self._uses)

    @property
    def is_plain(self) -> bool:
        """Whether it is one column that is no struct, which is all that UNNEST surely gives."""
        return not self._offset and is_scalar(self.source)

    @lazy
    def _is_shadowed(self) -> bool:
        """Whether a table has a column named as its alias. In BigQuery the alias wins."""
        source, scope = self.source, self.source.query.scope
        others = (other for other in source.select.sources if other is not source)
        columns = (scope.of_source(other).column(source.name) for other in others)
        is_own = self.array.name.lower() == source.name and len(self.array.parts) < 3
        return bool(source.name) and (is_own or any(c and c.sure for c in columns))

    @property
    def can_be_wrapped(self) -> bool:
        """Whether its columns can be told from a table's once a subquery holds both."""
        stars = [star for item in self.source.select.items if (star := star_of(item))]
        is_qualified = any(star.head.words[1:] for star in stars)
        return not self._is_shadowed and not (self._must_spread and is_qualified)

    @property
    def _must_spread(self) -> bool:
        """Whether the names of the fields that are read cannot be told."""
        is_guess = any(use.role == FIELD and not use.sure for use in self._uses)
        is_named = any(use.role == ELEMENT for use in self._uses)
        return self._spreads and (bool(self._stars) or (is_guess and not is_named))

    def _read_fields_from(self, element: str) -> None:
        """Put the element before its fields, which are then no columns."""
        for use in self._outside:
            if use.role != FIELD:
                continue
            is_column = not use.sure and is_read_outside(use.node)
            is_field = use.sure or not (self.source.alias or is_column)
            if is_field:
                self._respell(use, f"{element}.{use.head}")
            if not use.sure and not is_column:
                meaning = f"a field of {self.array.text}" if is_field else "a table's column"
                self._doubt(f"{use.head.text} was taken for {meaning}.")

    def _doubt(self, message: str) -> None:
        self.doubts += [message] * (message not in self.doubts)

    def inner_changes(self) -> list[Change]:
        return [*self._changes, *self._spellings.values()]

    def _respell(self, use: Use, text: str) -> None:
        self._spellings[use.node] = use.head, text

    def _qualify(self, uses: list[Use]) -> None:
        for use in uses if self._is_shadowed else ():
            if use.role == ELEMENT:
                self._respell(use, f"{self._view}.{use.head}")

    def _filtered(self) -> str:
        """Write the array less the elements that fail ON."""
        if partner := paired_with(self.source):
            position, other = local_name(self.source, "pos"), Elements(partner)._offset
            return f"filter({self.array}, ({self.name}, {position}) -> {position} = {other})"
        if self._condition is None:
            return f"{self.array}"
        self._bind_condition()
        return f"filter({self.array}, {self.name} -> {self._condition})"

    def _bind_condition(self) -> None:
        for use in self._uses:
            if use.role != FIELD or use in self._outside:
                continue
            if not use.sure and self.source.alias:
                continue
            if not use.sure:
                self._doubt(f"{use.head.text} was taken for a field of {self.array.text}.")
            self._respell(use, f"{self.name}.{use.head}")

    def _numbered(self, condition: Node | None) -> str:
        """Write an array of each element with its offset."""
        pair = named_struct([("'value'", self.name), ("'pos'", self._offset)])
        head = f"transform({self.array}, ({self.name}, {self._offset})"
        if condition is None:
            return f"{head} -> {pair})"
        self._bind_condition()
        return f"array_compact({head} -> if({condition}, {pair}, null)))"

    def as_views(self, keeps_alias: bool) -> Form:
        """Write it as LATERAL VIEWs. A subquery around them would hide their aliases."""
        view = "lateral view outer" if self.source.join == "LEFT" else "lateral view"
        name, offset = self.name, self._offset
        is_table = self._spreads or (self._is_struct and self._is_shadowed)
        if is_table and not offset and not self._is_used_whole and keeps_alias:
            return Form(f"{view} inline({self._filtered()}) {self.source.alias or self._view}")
        self.columns = [name, offset] if offset else [name]
        self._qualify(self._outside)
        if not offset:
            text = f"{view} explode({self._filtered()}) {self._view} as {name}"
        elif self._condition or ([] in self._stars and not self._spreads):
            numbered = self._numbered(self._condition)
            text = f"{view} inline({numbered}) {self._view} as {name}, {offset}"
        else:
            text = f"{view} posexplode({self.array}) {self._view} as {offset}, {name}"
        if not keeps_alias and not self._must_spread:
            self._read_fields_from(name)
        if not (self._spreads if keeps_alias else self._must_spread):
            return Form(text)
        element = f"{self._view}.{name}" if self._is_shadowed else name
        text += f" lateral view outer inline(array({element})) {self._view}_fields"
        return Form(text, (name,), (offset,) if offset else ())

    @lazy
    def subqueries(self) -> list[Node]:
        """The outermost scalar subqueries over tables, if the array is more than one of them."""
        if "SELECT" not in self.array.words or self.array.bare.kind == "subquery":
            return []
        return [
            node
            for node in self.array.walk()
            if node.kind == "subquery" and node.select is self.source.select
            if is_scalar_subquery(node) and "UNNEST" not in node.words
        ]

    def _bounds(self) -> str:
        """Move the array's subqueries to a FROM, as a lambda may not stand around one."""
        query, items = self.source.query, []
        for number, node in enumerate(self.subqueries, 1):
            name = query.fresh(f"bound{number}")
            self._changes.append((inner(node), name))
            items.append(f"({Gap(query, node.start + 1, node.end - 1)}) as {name}")
        return f" from (select {', '.join(items)}) as {query.fresh('bounds')}" if items else ""

    def as_table(self) -> Form:
        """Write it as a table that reads no other."""
        name, offset, view = self.name, self._offset, self._view
        bounds = self._bounds()
        if self._spreads and not offset and not self._is_used_whole:
            return Form(f"(select inline({self.array}){bounds}) as {self.source.alias or view}")
        self._qualify(self._uses)
        if self.is_plain and not self.source.join and "SELECT" not in self.array.words:
            return Form(f"unnest({self.array}) as {view} ({name})")
        if not offset:
            rows = f"(select explode({self.array}) as {name}{bounds}) as {view}"
        elif bounds:
            pairs = f"lateral view posexplode({self.array}) {view} as {offset}, {name}"
            rows = f"(select {offset}, {name}{bounds} {pairs}) as {view}"
        else:
            rows = f"posexplode({self.array}) as {view} ({offset}, {name})"
        after = f", {offset}" if offset else ""
        if self._spreads:
            fields = f"{view}_fields"
            spread = f"{rows} lateral view outer inline(array({name})) {fields}"
            return Form(f"(select {name}, {fields}.*{after} from {spread}) as {view}", (name,))
        if offset and [] in self._stars:
            return Form(f"(select {name}{after} from {rows}) as {view}")
        return Form(rows)

    def in_place(self) -> str:
        """Write plain elements as the Lakehouse's own UNNEST, which other joins can follow."""
        self._qualify(self._outside)
        return f"unnest({self._filtered()}) as {self._view} ({self.name})"

    def by_position(self) -> str:
        """Write it as an UNNEST of its offsets, by which each use then reads the array."""
        offset = self._offset or local_name(self.source, "pos")
        element = f"{self.array}[{offset}]"
        self._read_fields_from(element)
        for use in self._outside:
            if use.role == ELEMENT:
                self._respell(use, element)
            if use.node in self._spellings and use.node in self.source.select.items:
                self._changes.append((use.node, f"{use.node} as {identifier(use.node.name)}"))
        condition, head = self._condition, f"transform({self.array}, ({self.name}, {offset})"
        self._bind_condition()
        offsets = f"{head} -> {offset})"
        if condition:
            offsets = f"array_compact({head} -> if({condition}, {offset}, null)))"
        return f"unnest({offsets}) as {self._view} ({offset})"

    @property
    def is_starred(self) -> bool:
        return bool(self._stars)
