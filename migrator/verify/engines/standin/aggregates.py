"""Spells the Lakehouse's aggregates, and the order of their input, in Spark SQL."""

import re

from migrator.verify.engines.standin.tokens import Token, render, split, words

# Aggregates, from arrays of {all} the group's values and of those {present} (not NULL).
JOINED = "if(size({present}) = 0, NULL, array_join(cast({present} AS array<string>), {arg}))"
AGGREGATES = {
    "array_agg/1": "{present}",
    "collect_list/2": "slice({present}, 1, {arg})",
    "collect_list_on_array/1": "array_compact(flatten({present}))",
    "collect_list_on_array/2": "slice(array_compact(flatten({present})), 1, {arg})",
    **dict.fromkeys(("group_concat/1", "wm_concat/2"), JOINED),
    "first_value/1": "try_element_at({all}, 1)",
    "last_value/1": "try_element_at({all}, -1)",
    "first_value/2": "try_element_at(if({arg}, {present}, {all}), 1)",
    "last_value/2": "try_element_at(if({arg}, {present}, {all}), -1)",
}


def spell_aggregate(name: str, inner: list[Token], tail: list[Token]) -> str | None:
    """Spell an aggregate call, whose tail holds any WITHIN GROUP, FILTER and OVER clauses."""
    if (within := words(tail[:3]) == ["within", "group", "()"]) != name.endswith("_value"):
        return None
    if within:
        inner, tail = inner + tail[2].inner, tail[3:]
    elif name == "array_agg" and words(inner[-3:]) == ["within", "group", "()"]:
        inner = inner[:-3] + inner[-1].inner
    distinct = words(inner[:1]) == ["distinct"]
    body = inner[distinct:]
    body, *separator = split(body, "separator") if name == "group_concat" else [body]
    body, *order = split(body, "order")
    args = [render(arg) for arg in split(body)][:: -1 if name == "wm_concat" else 1]
    may_order = within or name == "group_concat" or (name == "array_agg" and not distinct)
    if not (template := AGGREGATES.get(f"{name}/{len(args)}")) or (order and not may_order):
        return None
    values = f"collect_list({args[0]}){render(tail)}"
    values = _ordered(args[0], split(order[0][1:]), render(tail)) if order else values
    present = f"array_distinct(array_compact({values}))" if distinct else f"array_compact({values})"
    arg = [*args[1:], *map(render, separator), "','"][0]
    return template.format(all=values, present=present, arg=arg)


def _ordered(value: str, keys: list[list[Token]], tail: str) -> str:
    """Spell the array of a group's values, NULLs included, in the order of the keys."""
    fields, tests = f"'v', {value}", ""
    for n, key in enumerate(keys):
        suffix = re.findall(r"(?: (?:asc|desc))?(?: nulls \w+)?$", " ".join(words(key)))[0].split()
        sign = -1 if "desc" in suffix else 1
        null = -1 if "first" in suffix else 1 if "last" in suffix else -sign
        fields += f", 'k{n}', {render(key[: len(key) - len(suffix)])}"
        a, b = f"a_.k{n}", f"b_.k{n}"
        tests += f" WHEN NOT {a} <=> {b} THEN CASE WHEN {a} IS NULL THEN {null}"
        tests += f" WHEN {b} IS NULL THEN {-null} WHEN {a} > {b} THEN {sign} ELSE {-sign} END"
    rows = f"collect_list(named_struct({fields})){tail}"
    return f"array_sort({rows}, (a_, b_) -> CASE{tests} ELSE 0 END).v"
