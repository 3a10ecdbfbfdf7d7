"""What evaluating a project gives: its actions, and the errors on the way."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from migrator.changes.findings import Level, Rule

TABLES = ("table", "view", "incremental")
NAME_PARTS = ("database", "schema", "name")
SQL_SETTINGS = ("conditions", "updatePartitionFilter", "incrementalPredicates")


class Piece(NamedTuple):
    """Some of an action's SQL. One that a SQLX placeholder gave has its code and line."""

    text: str | None  # None if the placeholder failed.
    code: str = ""
    line: int = 0


class Remark(NamedTuple):
    """A finding on a file of the Dataform project."""

    rule: Rule
    level: Level
    message: str
    path: str
    line: int = 1
    near: str = ""  # Text to look for, from that line on.
    action: str = ""  # The key of the action that it is about, if it is about only one.


@dataclass(eq=False)
class Action:
    key: str  # Its file and its place among that file's actions.
    path: str
    line: int
    target: dict[str, str]  # Database, schema and name, with no suffix or prefix.
    settings: dict[str, Any]
    failed: bool
    # By slot: `query`, `pre`, `post`, `where` and a test's inputs; `+query` when incremental.
    pieces: dict[str, list[Piece]]
    needs: list[str]
    gates: list[str]  # Those of its needs whose assertions must pass first.
    tested: str
    inputs: dict[str, str]  # The slot that stands in for each action that a test's table reads.
    # Each slot with Jinja in place of what varies from run to run.
    texts: dict[str, str] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return str(self.settings["type"])

    @property
    def name(self) -> str:
        return self.target["name"]

    @property
    def disabled(self) -> bool:
        return bool(self.settings.get("disabled"))

    @cached_property
    def has_script_names(self) -> bool:
        """Variables and temporary tables are renamed in the action's own SQL, and not in Jinja."""
        texts = (piece.text or "" for pieces in self.pieces.values() for piece in pieces)
        return any(re.search(r"(?i)\b(?:declare|temp|temporary)\s", text) for text in texts)

    def listed(self, setting: str) -> list[str]:
        value = self.settings.get(setting) or []
        return [str(item) for item in (value if isinstance(value, list) else [value])]

    def series(self, setting: str) -> list[str]:
        """Give the finished texts of a setting that holds SQL."""
        return [text for slot, text in self.texts.items() if slot.startswith(f"{setting} ")]

    def remark(self, rule: Rule, level: Level, message: str = "", near: str = "") -> Remark:
        return Remark(rule, level, message, self.path, self.line, near, self.key)


class Evaluation:
    def __init__(self, result: dict[str, Any]) -> None:
        self.actions = {found["key"]: _action(found) for found in result["actions"]}
        self.errors: list[dict[str, Any]] = result["errors"]
        self.exports: dict[str, dict[str, Any]] = result["exports"]
        self.vars_read: list[str] = result["varsRead"]


def _action(found: dict[str, Any]) -> Action:
    texts = found.get("texts", {}).items()
    action = Action(
        **{key: found[key] for key in ("key", "path", "line", "target", "settings", "failed")},
        pieces={slot: [Piece(*piece) for piece in pieces] for slot, pieces in texts},
        needs=list(dict.fromkeys(found.get("needs", []))),
        gates=found.get("gates", []),
        tested=found.get("tested", ""),
        inputs=found.get("inputs", {}),
    )
    action.pieces |= {part: [Piece(action.target[part])] for part in NAME_PARTS}
    for setting in SQL_SETTINGS:
        for index, text in enumerate(action.listed(setting)):
            action.pieces[f"{setting} {index}"] = [Piece(text)]
    return action
