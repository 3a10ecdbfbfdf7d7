"""What a Jinja expression may stand for, judged by its neighbours."""

from sqlglot.tokenizer_core import TokenType as T

from migrator.sql.tokens import RESERVED, SET_OPERATORS, is_name, is_number, is_string

# The tokens that stand in for each role but "value". None is the hole itself.
ROLES: dict[str, tuple[T | None, ...]] = {
    "nothing": (),
    "comma": (T.COMMA,),
    "operator": (T.AND,),
    "where": (T.WHERE,),
    "set operator": (T.UNION, T.ALL),
    "query": (T.SELECT, T.NUMBER, T.FROM, None),
    "select": (T.SELECT,),
    "with": (T.WITH,),
    "cte": (T.VAR, T.ALIAS, T.L_PAREN, T.SELECT, T.NUMBER, T.R_PAREN),
    "with cte": (T.WITH, T.VAR, T.ALIAS, T.L_PAREN, T.SELECT, T.NUMBER, T.R_PAREN),
    "when": (T.WHEN, T.NUMBER, T.THEN, T.NUMBER),
    "join": (T.CROSS, T.JOIN, T.VAR),
    "join words": (T.JOIN,),
    "from": (T.FROM, T.VAR),
    "window": (T.L_PAREN, T.R_PAREN),
}
_VALUE_KEYWORDS = frozenset(
    "CASE CAST IF NOT NULL TRUE FALSE EXTRACT ARRAY STRUCT EXISTS INTERVAL ( [".split()
)
_QUERY_ENDS = frozenset({"", ")", ";", "ORDER", "LIMIT", "WHERE"}) | SET_OPERATORS
_BEFORE_QUERY = (T.ALIAS, T.FROM, T.JOIN, T.ALL, T.L_PAREN)


def roles_for(words: list[str], index: int, before: list[T], after_value: bool) -> tuple[str, ...]:
    """List a hole's possible roles, likeliest first. `before` is the last two tokens fed."""
    after = words[index + 1]
    last = before[-1] if before else None
    value_follows = after in _VALUE_KEYWORDS or (
        after not in RESERVED and (is_name(after) or is_string(after) or is_number(after))
    )
    if after_value:
        if after == "SELECT":
            return ("nothing", "set operator")
        if value_follows:
            return ("nothing", "comma", "operator", "where", "set operator", "query", "join words")
        return ("nothing", "query", "where", "join", "when", "from")
    starts_query = last in (None, T.ALL) or (last is T.L_PAREN and before[0] in _BEFORE_QUERY)
    if starts_query and after in _QUERY_ENDS:
        return ("query", "value")
    if starts_query and after in ("SELECT", "WITH"):
        return ("nothing",)
    if last is T.CASE and after in ("ELSE", "END"):
        return ("when",)
    if last is T.WITH and after != "AS":
        return ("nothing", "cte") if value_follows else ("cte",)
    if value_follows and after != "(" and after != "[":
        return ("value", "nothing", "with", "select", "cte", "when")
    return ("value", "nothing", "query", "cte", "with cte", "select", "when")
