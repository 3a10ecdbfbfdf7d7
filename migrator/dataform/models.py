"""Writes the file of a model or a singular test."""

import re
from typing import Any

from migrator.dataform.actions import TABLES, Action
from migrator.dataform.bodies import Body
from migrator.dataform.configs import Code, name_configs, table_configs
from migrator.dataform.graph import Graph
from migrator.dataform.sources import Sources
from migrator.dataform.sqlx import leading_comments
from migrator.dataform.text import comment, jinja
from migrator.template.code import quote

LINE_LENGTH = 100


def write_node(
    action: Action, body: Body, graph: Graph, sources: Sources, expanded: list[str]
) -> str:
    sqlx = sources.sqlx.get(action.path)
    head = jinja(sqlx.head).strip() if sqlx else ""
    call = _config_call(_configs(action, body, graph, sources))
    sql = re.sub(r"\A\s*\n", "", jinja(body.sql)).rstrip()
    # dbt finds a model's inputs by rendering it once, and so misses those in other branches.
    seen = _outside_branches(sql)
    calls = (graph.reference(key) for key in graph.needs[action.key])
    hints = [f"-- depends_on: {{{{ {call} }}}}" for call in calls if call not in seen]
    top = "\n".join([*_comments(action, sources, expanded), call]).strip()
    return "\n\n".join(part for part in (head, top, "\n".join(hints), sql) if part) + "\n"


def _outside_branches(sql: str) -> str:
    kept, depth = [], 0
    for part in re.split(r"(\{% if |\{% endif %\})", sql):
        depth += (part == "{% if ") - (part == "{% endif %}")
        kept += [] if depth else [part]
    return "".join(kept)


def _comments(action: Action, sources: Sources, expanded: list[str]) -> list[str]:
    sqlx = sources.sqlx.get(action.path)
    is_script = action.path.endswith(".js")
    found = leading_comments(sources.texts[action.path]) if is_script else []
    found += sqlx.comments if sqlx else []
    texts = (re.sub(r"(?m)\A/[/*]+ ?|\*+/\Z|^[ \t]*\*(?!/) ?", "", text).rstrip() for text in found)
    kept = "\n".join(texts).strip().replace("\n", "\n   ")
    notes = [re.sub(r"(?m)[ \t]+$", "", kept)] if kept else []
    if is_script:
        notes.append(f"The SQL that {action.path} gave for {action.name}.")
    if expanded:
        notes.append(f"Expanded from JavaScript in {action.path}: {', '.join(expanded)}.")
    return [comment(note) for note in notes]


def _configs(action: Action, body: Body, graph: Graph, sources: Sources) -> dict[str, Any]:
    found: dict[str, Any] = {}
    is_model = graph.role(action) == "model"
    # dbt lets nothing refer to a disabled model, where Dataform only leaves it unbuilt.
    is_idle = action.disabled and action.key in graph.used
    if is_model:
        found["materialized"] = "disabled" if is_idle else _materialization(action)
        found |= name_configs(action, graph.names[action.key], sources.defaults)
    if action.disabled and not is_idle:
        found["enabled"] = False
    if action.kind in TABLES:
        found |= table_configs(action)
    lists = {
        "incremental_predicates": body.predicates,
        "pre_hook": body.pre,
        "post_hook": body.post,
    }
    found["tags"] = action.listed("tags")
    found["sql_header"] = "".join(f"{jinja(function)};\n" for function in body.functions).strip()
    found |= {key: [jinja(text) for text in texts] for key, texts in lists.items()}
    return {key: value for key, value in found.items() if value not in ([], "")}


def _materialization(action: Action) -> str:
    if action.kind == "view" and action.settings.get("materialized"):
        return "materialized_view"
    return {"operations": "script", "assertion": "view"}.get(action.kind, action.kind)


def _config_call(configs: dict[str, Any]) -> str:
    items = [f"{key}={_written(key, value)}" for key, value in configs.items()]
    line = f"{{{{ config({', '.join(items)}) }}}}"
    if len(line) <= LINE_LENGTH and "\n" not in line:
        return line if items else ""
    return "{{ config(\n" + "".join(f"    {item},\n" for item in items) + ") }}"


def _written(key: str, value: Any) -> str:
    if key.endswith("_hook"):
        return "[\n" + "".join(f"        {_hook(hook)},\n" for hook in value) + "    ]"
    if key == "incremental_predicates":
        return f"[{', '.join(map(_predicate, value))}]"
    return _literal(value)


def _hook(sql: str) -> str:
    has_long_string = "'''" in sql or '"""' in sql
    return quote(sql if has_long_string else re.sub(r"\n(?=.)", "\n        ", sql), '"')


def _predicate(sql: str) -> str:
    """dbt renders hooks when they run, but not predicates."""
    parts = re.split(r"\{\{ (.*?) \}\}", sql)
    return " ~ ".join(p if n % 2 else quote(p, '"') for n, p in enumerate(parts) if p)


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{quote(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, str):
        return value if isinstance(value, Code) else quote(value)
    return str(value).lower()
