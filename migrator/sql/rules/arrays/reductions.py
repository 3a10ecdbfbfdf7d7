"""Aggregates over the elements of an array."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from migrator.sql.calls import Call
from migrator.sql.rules.arrays.names import local_name
from migrator.sql.rules.arrays.rows import NoLambdaError, Rows, limited
from migrator.sql.rules.arrays.shapes import EMPTY
from migrator.sql.rules.arrays.sums import total
from migrator.sql.uses import COMPARISONS

if TYPE_CHECKING:
    from migrator.sql.rules.arrays.comprehension import Comprehension

_COUNTS = ("COUNT", "COUNTIF", "APPROX_COUNT_DISTINCT")
_WITH_OPERATOR = ("LOGICAL_AND", "LOGICAL_OR", "AVG")


class Reduction:
    """One aggregate. `rows` gives what it reads, as an array that is never NULL if asked."""

    def __init__(self, call: Call, owner: "Comprehension", rows: Callable[[bool], Rows]) -> None:
        self.call = call
        self.owner = owner
        self.rows = rows
        self.variable = local_name(owner.first, "val")

    def operand(self) -> str:
        """Write it to stand where the call stood, whatever operator is beside that."""
        call, text = self.call, self._text()
        parent = call.parent
        if parent and parent.kind == "select" and (subquery := parent.parent):
            parent = subquery.parent
        if call.function in _COUNTS and not (parent and parent.kind in COMPARISONS):
            return f"bigint({text})"  # size is 32-bit.
        is_bare = call.parent and call.parent.kind in ("select", "alias", "call", "parentheses")
        return f"({text})" if call.function in _WITH_OPERATOR and not is_bare else text

    def _text(self) -> str:
        call = self.call
        if not call.args or (call.having and call.function != "ANY_VALUE"):
            raise NoLambdaError
        match call.function:
            case "COUNT" | "APPROX_COUNT_DISTINCT":
                return self._count()
            case "COUNTIF":
                return f"size({self.rows(True).where(f'{call.args[0]}').text})"
            case "MIN" | "MAX":
                return f"array_{call.function.lower()}({self._values()})"
            case "LOGICAL_OR" | "LOGICAL_AND":
                flags = self.rows(False).values(f"cast({call.args[0]} as int)")
                return f"array_{'max' if call.function == 'LOGICAL_OR' else 'min'}({flags}) = 1"
            case "SUM" | "AVG":
                return total(call, self._values(), self.owner)
            case "STRING_AGG":
                return self._joined()
            case "ARRAY_AGG":
                skips = call.nulls and call.nulls.words[0] == "IGNORE"
                return f"nullif({limited(self._values(present=bool(skips)), call.limit)}, {EMPTY})"
            case "ARRAY_CONCAT_AGG":
                arrays = limited(self._values(present=True), call.limit)
                return f"flatten(nullif({arrays}, {EMPTY}))"
            case "ANY_VALUE" if not call.having:
                return f"{self._values(present=True)}[0]"
            case "ANY_VALUE" | "MAX_BY" | "MIN_BY":
                return self._extreme()
        raise NoLambdaError

    def _values(self, total: bool = False, present: bool = False, distinct: bool = False) -> str:
        call, value = self.call, self.call.args[0]
        text = self.owner.in_order(self.rows(total), call.order, value, self.owner.text(value))
        text = f"array_compact({text})" if present else text
        return f"array_distinct({text})" if call.distinct or distinct else text

    def _count(self) -> str:
        value = self.call.args[0]
        if (value.call("STAR") or value.kind == "number") and not self.call.distinct:
            return f"size({self.rows(True).text})"
        return f"size({self._values(True, True, distinct=self.call.function != 'COUNT')})"

    def _joined(self) -> str:
        call, name = self.call, self.variable
        if call.args[0].type.kind == "BYTES":
            raise NoLambdaError
        separator = call.args[1] if call.args[1:] else "','"
        values = limited(self._values(present=True), call.limit)
        text = f"if(size({name}) > 0, array_join({name}, {separator}), null)"
        return f"transform(array({values}), {name} -> {text})[0]"

    def _extreme(self) -> str:
        call = self.call
        which, by = call.having or (call.function[:3], call.args[1])
        rows = self.rows(False)
        extreme = f"array_{which.lower()}({rows.values(self.owner.text(by))})"
        best = rows.where(f"{by} = {self.variable}").values(self.owner.text(call.args[0]))
        return f"transform(array({extreme}), {self.variable} -> {best}[0])[0]"
