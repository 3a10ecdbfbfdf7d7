"""Decides what each action becomes in dbt, and under which name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from migrator.dataform.actions import TABLES, Action
from migrator.dataform.text import TABLE, tag
from migrator.template.code import quote

Role = Literal["model", "source", "test", "check", "unit test", "nothing"]


class Graph:
    """A `check` is an assertion in a table's config. One that others wait for is a `model`."""

    def __init__(self, actions: dict[str, Action]) -> None:
        self.actions = actions
        self.twins = _twins(actions.values())
        self.dependents = self._dependents()
        self.needs = {key: self._needs(action) for key, action in actions.items()}
        self.used = self._used()
        self.names: dict[str, str] = {}
        self.sources: dict[str, str] = {}
        self._name_nodes()
        self._name_sources()

    def role(self, action: Action) -> Role:
        is_used = action.key in self.used
        if action.key in self.twins:
            return "nothing"
        if action.kind in ("declaration", "missing"):
            return "source"
        if is_unconverted(action):
            return "source" if is_used else "nothing"
        if action.kind == "assertion":
            return "check" if "parent" in action.settings else "model" if is_used else "test"
        return "unit test" if action.kind == "test" else "model"

    def of_role(self, *roles: Role) -> list[Action]:
        return [action for action in self.actions.values() if self.role(action) in roles]

    def checks(self, action: Action) -> list[Action]:
        return [a for a in self.dependents[action.key] if a.settings.get("parent") == action.key]

    def path(self, action: Action) -> str:
        top = "tests" if self.role(action) == "test" else "models"
        return f"{folder(action, top)}/{self.names[action.key]}.sql"

    def reference(self, key: str) -> str:
        if key in self.sources:
            return f"source({quote(self.sources[key])}, {quote(self.names[key])})"
        return f"ref({quote(self.names[key])})"

    def with_tables(self, action: Action, text: str) -> str:
        """Put Jinja in place of the keys of the actions that a text names."""
        return TABLE.sub(lambda match: tag(self._table(action, match[1])), text)

    def _table(self, action: Action, key: str) -> str:
        if key == action.key:
            return "this"
        if key not in self.names:
            return "none"  # Only a trial run has it, and so differs from the real one.
        call = self.reference(key)
        return call if key in self.needs[action.key] else f"resolve({call.partition('(')[2]}"

    def _dependents(self) -> defaultdict[str, list[Action]]:
        dependents = defaultdict(list)
        for action in self.actions.values():
            for key in action.needs:
                dependents[key].append(action)
        return dependents

    def _needs(self, action: Action) -> list[str]:
        """`dbt build` runs a table's own tests before its readers, so they need only the table."""
        waited = (a for key in action.gates for a in self.dependents[key] if a.kind == "assertion")
        needed = [*(self.actions[key] for key in action.needs), *waited]
        keys = (other.settings.get("parent", other.key) for other in needed)
        return [key for key in dict.fromkeys(keys) if key != action.key]

    def _used(self) -> set[str]:
        """Give the actions that an enabled one needs or names, directly or through others."""
        used: set[str] = set()
        waiting = [action for action in self.actions.values() if not action.disabled]
        while waiting:
            action = waiting.pop()
            texts = (piece.text or "" for pieces in action.pieces.values() for piece in pieces)
            named = (key for text in texts for key in TABLE.findall(text))
            for key in {*self.needs[action.key], *named, action.tested} - {action.key, ""} - used:
                used.add(key)
                waiting.append(self.actions[key])
        # A disabled node may name a source or a disabled model, but not what does not exist.
        needed = {key for keys in self.needs.values() for key in keys}
        actions = (self.actions[key] for key in needed)
        return used | {a.key for a in actions if a.kind == "assertion" or is_unconverted(a)}

    def _name_nodes(self) -> None:
        for roles in (["model", "test"], ["unit test"]):
            actions = [action for action in self.actions.values() if self.role(action) in roles]
            namesakes = defaultdict(list)
            for action in actions:
                namesakes[identifier(action.name).lower()].append(action)
            taken: set[str] = set()
            for action in actions:
                name = identifier(action.name)
                prefix = _distinction(action, namesakes[name.lower()])
                self.names[action.key] = unused(f"{prefix}__{name}" if prefix else name, taken)

    def _name_sources(self) -> None:
        groups: dict[tuple[str, str], tuple[str, set[str]]] = {}
        taken: set[str] = set()
        for action in self.of_role("source"):
            group = action.target["database"], action.target["schema"]
            if group not in groups:
                groups[group] = unused(identifier(group[1]), taken), set()
            self.sources[action.key], tables = groups[group]
            self.names[action.key] = unused(identifier(action.name), tables)


def is_unconverted(action: Action) -> bool:
    known = action.kind in (*TABLES, "operations", "assertion", "test", "declaration", "missing")
    return action.failed or not known or "jitCode" in action.settings


def _distinction(action: Action, namesakes: list[Action]) -> str:
    """Give the words of an action's schema that not all of its namesakes have in theirs."""
    shared = set.intersection(*({*other.target["schema"].split("_")} for other in namesakes))
    own = "_".join(word for word in action.target["schema"].split("_") if word not in shared)
    return own and identifier(own)


def _twins(actions: Iterable[Action]) -> set[str]:
    """Give the actions whose table an earlier one already has."""
    first: dict[tuple[str, ...], str] = {}
    named = (action for action in actions if action.kind != "test")
    return {a.key for a in named if first.setdefault(tuple(a.target.values()), a.key) != a.key}


def folder(action: Action, top: str) -> str:
    inner = posixpath.dirname(action.path).partition("/")[2]
    # dbt reads these two folders as something else.
    inner = re.sub(r"\A(generic|fixtures)(?=/|\Z)", r"\1_", inner) if top == "tests" else inner
    return f"{top}/{inner}".rstrip("/")


def identifier(name: str) -> str:
    return re.sub(r"\W", "_", name.replace("*", "").rstrip("_") if "*" in name else name) or "all"


def unused(name: str, taken: set[str]) -> str:
    """Take a name, numbered if need be. Letter case does not tell files apart everywhere."""
    found, number = name, 1
    while found.lower() in taken:
        number += 1
        found = f"{name}_{number}"
    taken.add(found.lower())
    return found
