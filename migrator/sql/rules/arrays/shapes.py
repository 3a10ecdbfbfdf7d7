"""What an array or struct's surroundings make of it."""

from sqlglot import exp

from migrator.sql.calls import Call
from migrator.sql.derived import PARAMETERS
from migrator.sql.inference import case_results
from migrator.sql.nodes import Node
from migrator.sql.selects import Select, Source, branches, star_of
from migrator.sql.spans import Inner
from migrator.sql.tokens import is_string
from migrator.sql.types import Type, common

EMPTY = "array()"
_STRICT = ("=", "!=", "<>", "<", "<=", ">", ">=", "LIKE", "BETWEEN")
_WITHOUT_NULLS = ("SPLIT", "GENERATE_ARRAY", "GENERATE_DATE_ARRAY", "REGEXP_EXTRACT_ALL")
_ONE_TYPE = ("COALESCE", "IFNULL", "NULLIF", "ARRAY_CONCAT", "ANY_VALUE", "ARRAY_REVERSE")


def fitted_type(node: Node) -> Type:
    """Give the type that BigQuery turns a value into. Field names go by position there."""
    own, parent = node.type, node.parent
    wanted = None if parent is None else _wanted(node, parent)
    return own if wanted is None or not wanted.may(*own.kinds) else common((wanted, own))


def _wanted(node: Node, parent: Node) -> Type | None:
    if isinstance(parent, Select):
        return _column_type(node, parent)
    if isinstance(parent, Call):
        return _argument_type(node, parent)
    if parent.kind == "tuple":
        outer = parent.parent
        if outer and outer.kind == "IN" and parent is outer.right:
            return outer.left.type
        return _field_type(fitted_type(parent), parent.operands.index(node))
    if parent.kind in ("=", "!=", "<>", "IS") and node is parent.right:
        return parent.left.type
    passes_on = parent.kind in ("parentheses", "alias", "||")
    if passes_on or (parent.kind == "case" and node in case_results(parent)):
        return fitted_type(parent)
    return None


def _argument_type(node: Node, call: Call) -> Type | None:
    name = call.function
    if node not in call.args:
        return None
    if name in ("ARRAY_LITERAL", "ARRAY_AGG", "ARRAY"):
        return fitted_type(call).inner
    if name == "STRUCT":
        return _field_type(fitted_type(call), call.args.index(node))
    if name in _ONE_TYPE or (name == "IF" and node is not call.args[0]):
        return fitted_type(call)
    return None


def _field_type(struct: Type, position: int) -> Type | None:
    fields = struct.fields or ()
    return fields[position][1] if position < len(fields) else None


def _column_type(item: Node, select: Select) -> Type | None:
    """Give the type of the same column in the first side of a set operation."""
    if item not in select.items:
        return None
    top, position = whole_query(select), select.items.index(item)
    first = branches(top)[0]
    if first is select or not isinstance(first, Select):
        holder = top.parent
        is_element = holder and holder.call("ARRAY") and len(select.items) == 1
        return fitted_type(top) if is_element and "STRUCT" not in select.modifiers else None
    if not any(map(star_of, first.items)):
        return first.items[position].type if position < len(first.items) else None
    relation = select.query.scope.of_query(first)
    names = relation.names() or []
    column = relation.column((names[position] if position < len(names) else item.name).lower())
    return column.type() if column else None


def whole_query(select: Node) -> Node:
    """Give the set operation or the parentheses that a SELECT is part of, or else itself."""
    tree = select.tree
    while isinstance(tree.parent, (exp.Union, exp.Subquery)):
        tree = tree.parent
    return select.query.node(tree)


def gives_values(select: Select) -> bool:
    """Say whether a query's rows are used as values, and not as a table."""
    top = whole_query(select)
    if top.kind == "subquery" and is_scalar_subquery(top):
        return True
    return top.parent is not None and (top.parent.kind == "IN" or bool(top.parent.call("ARRAY")))


def is_scalar_subquery(node: Node) -> bool:
    tree, parent = node.tree, node.parent
    if isinstance(tree.parent, (exp.From, exp.Join)) and tree.arg_key == "this":
        return False
    if parent is None or isinstance(tree.parent, (exp.CTE, exp.Union, exp.Subquery)):
        return parent is None and node.query.variant.region.tag is not None
    return not (parent.kind in ("IN", "LIKE") and parent.right is node)


def is_filter(node: Node) -> bool:
    """Say whether a condition stands where NULL counts as false."""
    tree = node.tree
    while isinstance(tree.parent, (exp.And, exp.Or, exp.Paren)):
        tree = tree.parent
    if isinstance(tree.parent, (exp.Where, exp.Having, exp.Qualify, exp.Join)):
        select = node.select
        return bool(select and (select.placed or "WHERE" in node.query.tokens.words))
    if isinstance(tree.parent, exp.If):
        case = tree.parent.parent
        return tree.arg_key == "this" and case is not None and case.this is None
    top = node.query.node(tree)
    call = top.parent.call("IF", "COUNTIF") if top.parent else None
    return bool(call and call.args[0] is top)


def inner(node: Node) -> Inner:
    return Inner(node.query, node.first, node.last)


def is_same(this: Node, that: Node) -> bool:
    """Say whether two values are written alike, letter case and spacing aside."""
    this, that = this.bare, that.bare
    has_text = bool(this.tags) or any(map(is_string, this.words))
    return this.words == that.words and (not has_text or this.text == that.text)


def is_constant(node: Node) -> bool:
    """Say whether a value is a literal other than NULL."""
    node = node.bare
    if isinstance(node, Call):
        return node.function.endswith("_LITERAL") and node.function != "JSON_LITERAL"
    return node.kind in ("string", "number", "boolean", "bytes") or node.integer is not None


def or_empty(array: Node) -> str:
    """Write an array so that NULL becomes an empty one."""
    made = array.call("GENERATE_ARRAY", "GENERATE_DATE_ARRAY", "SPLIT")
    is_set = array.call("ARRAY", "ARRAY_LITERAL") or (made and all(map(is_constant, made.args)))
    return f"{array}" if is_set else f"coalesce({array}, {EMPTY})"


def is_never_null(value: Node, source: Source, condition: Node | None) -> bool:
    """Say whether a value of an UNNEST's rows cannot be NULL, once a condition has held."""
    value, array = value.bare, source.array
    if value.call("COUNT", "COUNTIF"):
        return True
    if value.name.lower() == "key" and array and array.name.lower() in PARAMETERS:
        return True
    if value.words == [source.name.upper()] and array:
        listed = array.call("ARRAY_LITERAL")
        if array.call(*_WITHOUT_NULLS) or (listed and all(map(is_constant, listed.args))):
            return True
    waiting = [condition] if condition else []
    while waiting:
        test = waiting.pop().bare
        waiting += test.operands if test.kind == "AND" else []
        is_strict = test.kind in _STRICT or (
            test.kind == "IS" and test.words[-2:] == ["NOT", "NULL"]
        )
        if is_strict and is_same(test.left, value):
            return True
    return False
