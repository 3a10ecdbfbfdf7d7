"""The ways to write one UNNEST of a FROM clause, given how its elements are used."""

from functools import cached_property
from typing import NamedTuple

from migrator.sql.nodes import Node
from migrator.sql.rule import Change
from migrator.sql.rules.arrays.literals import named_struct
from migrator.sql.rules.arrays.names import (
    ELEMENT,
    FIELD,
    OFFSET,
    Use,
    is_scalar,
    offset_name,
    uses_in,
)
from migrator.sql.rules.arrays.select_lists import identifier
from migrator.sql.scope import element_type
from migrator.sql.selects import Source, star_of
from migrator.sql.spans import Span


class Form(NamedTuple):
    text: str
    hidden: tuple[str, ...] = ()  # Columns that it has and BigQuery's `*` has not.
    last: tuple[str, ...] = ()  # Columns that come too early in it.


def element_name(source: Source) -> str:
    """Give the element's alias, or a name that no UNNEST around or beside it has."""
    if source.alias:
        return f"{source.alias}"
    assert source.array
    is_parameter = source.array.name.lower().endswith("params")
    return local_name(source, "param" if is_parameter else "elem")


def local_name(source: Source, word: str) -> str:
    select = source.select
    before = select.sources[: select.sources.index(source)]
    count = sum(bool(s.array) for s in before + [s for o in select.outer() for s in o.sources])
    return source.query.fresh(f"{word}{count + 1}" if count else word)


class Elements:
    def __init__(self, source: Source) -> None:
        assert source.array
        self.source = source
        self.array = source.array
        self.name = element_name(source)
        self.doubts: list[str] = []
        self.columns: list[str] = []  # What the chosen form adds to a table that wraps it.
        self._spellings: dict[Node, tuple[Span, str]] = {}
        self._aliases: list[Change] = []
        self._all_uses = uses_in(source.select)
        self._uses = [use for use in self._all_uses if use.source is source]
        self._view = local_name(source, "unnested")
        if source.name.isidentifier():
            self._view = source.query.fresh(f"{source.name}_rows")

    @cached_property
    def _offset(self) -> str:
        offset = self.source.offset
        if offset is None:
            return ""
        if offset_name(self.source) != "offset":
            return f"{offset.query.span(offset.last)}"
        for use in self._uses:
            if use.role == OFFSET:
                self._respell(use, "`offset`")
        return "`offset`"

    @cached_property
    def _stars(self) -> list[list[str]]:
        """The paths of the stars that show its columns: none, or its alias."""
        stars = [star_of(item) for item in self.source.select.items if item.kind != "field"]
        paths = [[word.strip("`") for word in star.head.words[:-2]] for star in stars if star]
        return [path for path in paths if path in ([], [self.source.name.upper()])]

    @cached_property
    def _outside(self) -> list[Use]:
        on = self._condition
        return [use for use in self._uses if not (on and on.holds(use.node))]

    @cached_property
    def _condition(self) -> Node | None:
        on = self.source.on
        return None if on is None or on.bare.words == ["TRUE"] else on

    @cached_property
    def _is_struct(self) -> bool:
        source, element = self.source, element_type(self.source)
        if element.kind or is_scalar(source):
            return element.kind == "STRUCT"
        named = [use for use in self._uses if use.role == ELEMENT]
        if any(use.dotted for use in named) or any(self._stars):
            return True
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

    @cached_property
    def _reads_fields(self) -> bool:
        """Whether a bare name is, or may be, one of the element's fields."""
        if any(use.role == FIELD for use in self._uses):
            return True
        is_open = element_type(self.source).fields is None
        return is_open and any(use.role == FIELD and not use.sure for use in self._all_uses)

    @cached_property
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
        return not self.source.offset and is_scalar(self.source)

    @cached_property
    def _is_shadowed(self) -> bool:
        """Whether a table has a column named as its alias. In BigQuery the alias wins."""
        source, scope = self.source, self.source.query.scope
        others = (other for other in source.select.sources if other is not source)
        columns = (scope.of_source(other).column(source.name) for other in others)
        is_own = self.array.name.lower() == source.name and len(self.array.parts) < 3
        return bool(source.name) and (is_own or any(c and c.sure for c in columns))

    @property
    def needs_qualifier(self) -> bool:
        """Whether it cannot be told from a table's columns once a subquery wraps both."""
        return self._is_shadowed or (self._spreads and self._has_own_star)

    @property
    def _has_own_star(self) -> bool:
        return any(map(star_of, self.source.select.items))

    def respellings(self) -> list[Change]:
        return [*self._aliases, *self._spellings.values()]

    def _respell(self, use: Use, text: str) -> None:
        self._spellings[use.node] = use.head, text

    def _qualify(self, uses: list[Use]) -> None:
        for use in uses if self._is_shadowed else ():
            if use.role == ELEMENT:
                self._respell(use, f"{self._view}.{use.head}")

    def _filtered(self) -> str:
        """Write the array less the elements that fail ON."""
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
                self.doubts.append(f"{use.node.text} was taken for a field of {self.array.text}.")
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
        if self._spreads and not offset and not self._is_used_whole and keeps_alias:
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
        if not self._spreads:
            return Form(text)
        element = f"{self._view}.{name}" if self._is_shadowed else name
        text += f" lateral view outer inline(array({element})) {self._view}_fields"
        return Form(text, (name,), (offset,) if offset else ())

    def as_table(self) -> Form:
        """Write it as a table that reads no other."""
        name, offset, view = self.name, self._offset, self._view
        if self._spreads and not offset and not self._is_used_whole:
            return Form(f"(select inline({self.array})) as {self.source.alias or view}")
        self._qualify(self._uses)
        if self.is_plain and not self.source.join and "SELECT" not in self.array.words:
            return Form(f"unnest({self.array}) as {view} ({name})")
        if not offset:
            rows = f"(select explode({self.array}) as {name}) as {view}"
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

    def in_place(self, filtered: bool = True) -> str:
        """Write plain elements as the Lakehouse's own UNNEST, which other joins can follow."""
        self._qualify(self._outside)
        return (
            f"unnest({self._filtered() if filtered else self.array}) as {self._view} ({self.name})"
        )

    def by_position(self) -> str:
        """Write it as an UNNEST of its offsets, by which each use then reads the array."""
        offset = self._offset or local_name(self.source, "pos")
        element = f"{self.array}[{offset}]"
        for use in self._outside:
            if use.role == FIELD and (use.sure or not self.source.alias):
                self._respell(use, f"{element}.{use.head}")
            elif use.role == ELEMENT:
                self._respell(use, element)
            if use.node in self._spellings and use.node in self.source.select.items:
                self._aliases.append((use.node, f"{use.node} as {identifier(use.node.name)}"))
        if not self.source.alias and any(not use.sure for use in self._uses):
            self.doubts.append(f"The bare names here were taken for fields of {self.array.text}.")
        condition, head = self._condition, f"transform({self.array}, ({self.name}, {offset})"
        self._bind_condition()
        offsets = f"{head} -> {offset})"
        if condition:
            offsets = f"array_compact({head} -> if({condition}, {offset}, null)))"
        return f"unnest({offsets}) as {self._view} ({offset})"

    @property
    def is_starred(self) -> bool:
        return bool(self._stars)
