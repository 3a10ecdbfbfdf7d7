"""Puts an action's SQL together as a model's body, hooks and header."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

from migrator.dataform.actions import Action, Remark
from migrator.dataform.configs import predicates
from migrator.dataform.differences import merged, merged_lists
from migrator.dataform.scripts import Script, flatten, statements
from migrator.dataform.text import BREAK, has_code, masked

_INCREMENTAL = "is_incremental()"
# Puts a merge's conditions after its query, so that a script's variables reach them.
_CONDITION = f"\n{BREAK} ON "


@dataclass
class Body:
    sql: str
    pre: list[str] = field(default_factory=list)
    post: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    predicates: list[str] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def body_of(action: Action) -> Body:
    if action.kind == "operations":
        script = flatten(statements(action.texts.get("query", "")))
        steps = [statement for step in script.steps for statement in step]
        cleanup = [f"\n\n{statement}" for statement in script.cleanup]
        sql = "".join(map(_terminated, [*steps, *cleanup]))
        return Body(sql, functions=script.functions, remarks=_remarks(action, script))
    full = _run(action, "")
    if action.kind != "incremental":
        return full
    later = _run(action, "+")
    return Body(
        merged(_INCREMENTAL, later.sql, full.sql),
        merged_lists(_INCREMENTAL, later.pre, full.pre),
        merged_lists(_INCREMENTAL, later.post, full.post),
        list(dict.fromkeys([*full.functions, *later.functions])),
        later.predicates,
        [*full.remarks, *later.remarks],
    )


def _run(action: Action, mode: str) -> Body:
    """Dataform sends the statements before and after a query as one script with it."""
    pre, post = (statements(action.texts.get(mode + slot, "")) for slot in ("pre", "post"))
    query = action.texts.get(f"{mode}query", "")
    if end := re.search(r";\s*\Z", masked(query)):
        query = query[: end.start()] + query[end.start() + 1 :]
    if where := action.texts.get("where", "").strip():
        query = f"SELECT * FROM (\n{query.strip()}\n) AS subquery\n{mode and f'WHERE {where}'}"
    main = _CONDITION.join([query, *(predicates(action) if mode else [])])
    script = flatten([*pre, main, *post], len(pre) if action.kind == "table" else None)
    before = [statement for step in script.steps[: len(pre)] for statement in step]
    after = [statement for step in script.steps[len(pre) + 1 :] for statement in step]
    sql, *conditions = "".join(script.steps[len(pre)]).split(_CONDITION)
    comments = [_tidy(text) for text in [*before, *after] if text.strip() and not has_code(text)]
    return Body(
        "\n".join([*comments, sql.strip("\n")]) + "\n",
        [_tidy(statement) for statement in before if has_code(statement)],
        [_tidy(statement) for statement in after if has_code(statement)] + script.cleanup,
        script.functions,
        conditions,
        _remarks(action, script),
    )


def _tidy(statement: str) -> str:
    """Take off the indentation of the block that held a statement, unless it is in a string."""
    if "'''" in statement or '"""' in statement:
        return statement.strip()
    return dedent(statement.lstrip("\n")).strip()


def _terminated(statement: str) -> str:
    end = len(masked(statement).rstrip())
    return f"{statement[:end]};{statement[end:]}" if end else statement + "\n"


def _remarks(action: Action, script: Script) -> list[Remark]:
    return [action.remark(*note) for note in script.notes]
