"""Rules written as data: a pattern to match, and the text to write."""

import re
from collections.abc import Mapping
from typing import Any

from migrator.changes.findings import CONVERTED, LEVELS, MANUAL, REVIEW
from migrator.errors import CannotRunError, UnreadableError
from migrator.lazy import lazy
from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.query import plain_query
from migrator.sql.rule import SAME, Answer, Outcome, SqlRule, manual, renamed, review, rewrite
from migrator.sql.selects import Select
from migrator.sql.types import ANY

_RULE_KEYS = {"rule", "why", "advice", "source", "examples", "forms"}
_FORM_KEYS = {"match", "when", "write", "level", "message", "same", "rename", "manual"}
_QUOTED = r"""r'[^']*'|'(?:[^'\\]|\\.)*'|"[^"]*\""""
_SLOT = re.compile(rf"{_QUOTED}|(?<![\w:]):(\w+)|@(\w+)")
_FUNCTION = re.compile(r"\s*([\w.]+)\s*\(")
_SLOT_PREFIX = "SLOT__"


def read_rule(entry: object) -> SqlRule:
    """Build a rule from one entry of a pack, or raise CannotRunError."""
    if not isinstance(entry, dict) or not {"rule", "why"} <= entry.keys():
        raise CannotRunError("Each entry of a rule pack needs `rule` and `why`.")
    name = str(entry["rule"])
    _check_keys(name, entry, _RULE_KEYS | _FORM_KEYS)
    own = {key: value for key, value in entry.items() if key in _FORM_KEYS}
    forms = [_Form(name, form) for form in entry.get("forms") or [own]]

    def answer(call: Call) -> Answer:
        answers = (form.answer(call) for form in forms)
        return next((found for found in answers if found is not None), None)

    on = list(dict.fromkeys(function for form in forms for function in form.functions))
    advice, source = str(entry.get("advice", "")), str(entry.get("source", ""))
    return SqlRule(name, str(entry["why"]), advice, source, entry.get("examples") or (), on, answer)


def _check_keys(name: str, entry: object, valid: set[str]) -> None:
    if not isinstance(entry, dict):
        raise CannotRunError(f"Rule {name}: each form must be a mapping.")
    if unknown := sorted(map(str, entry.keys() - valid)):
        keys = ", ".join(sorted(valid))
        raise CannotRunError(f"Rule {name}: unknown key `{unknown[0]}`. The keys are {keys}.")


class _Form:
    def __init__(self, name: str, entry: Mapping[str, Any]) -> None:
        _check_keys(name, entry, _FORM_KEYS)
        self.name = name
        self.entry = entry
        self.level = entry.get("level", MANUAL if "manual" in entry else CONVERTED)
        self.when = {slot: str(kinds).split() for slot, kinds in entry.get("when", {}).items()}
        listed = entry.get("same") or entry.get("rename") or entry.get("manual") or ()
        listed = listed.split() if isinstance(listed, str) else listed
        self.functions = [str(function).upper() for function in listed]
        if function := _FUNCTION.match(str(entry.get("match", ""))):
            self.functions = [function[1].upper()]
        self._check()

    def _check(self) -> None:
        slots = {slot for slot, _ in _SLOT.findall(self.entry.get("match", ""))}
        used = {slot for slot, _ in _SLOT.findall(self.entry.get("write", ""))} | self.when.keys()
        faults = {
            "it needs `match` with a call, or `same`, `rename` or `manual`": not self.functions,
            f"`level` is one of {', '.join(LEVELS)}": self.level not in LEVELS,
            "it uses a :slot that `match` lacks": used - slots - {""},
            "`when` takes BigQuery type names": set().union(*self.when.values()) - ANY,
            "`rename` takes a mapping": not isinstance(self.entry.get("rename", {}), dict),
        }
        if fault := next((message for message, found in faults.items() if found), None):
            raise CannotRunError(f"Rule {self.name}: {fault}.")

    @lazy
    def pattern(self) -> Node:
        text = _SLOT.sub(lambda m: _SLOT_PREFIX + m[1] if m[1] else m[0], self.entry["match"])
        try:
            select = plain_query(f"SELECT {text}").statements[0].body
        except UnreadableError as error:
            raise CannotRunError(f"Rule {self.name}: `match` is not SQL. {error}") from None
        assert isinstance(select, Select)
        return select.items[0]

    def answer(self, call: Call) -> Answer:
        entry = self.entry
        if not any(_names(function, call.function) for function in self.functions):
            return None
        slots: dict[str, Node] = {}
        if "match" in entry and not (_matches(self.pattern, call, slots) and self._fits(slots)):
            return None
        if self.level == MANUAL:
            return manual(entry.get("message", ""))
        outcome = self._changes(call, slots)
        if self.level != REVIEW:
            return outcome
        open_types = (node for node in slots.values() if node.type.untyped and not node.type.kind)
        return review(entry.get("message", ""), *outcome.changes, untyped=next(open_types, None))

    def _fits(self, slots: dict[str, Node]) -> bool:
        return all(slots[slot.upper()].type.only(*kinds) for slot, kinds in self.when.items())

    def _changes(self, call: Call, slots: dict[str, Node]) -> Outcome:
        def fill(match: re.Match[str]) -> str:
            if match[2]:
                return call.query.fresh(match[2])
            return str(slots[match[1].upper()]) if match[1] else match[0]

        if "rename" in self.entry:
            names = {old.upper(): new for old, new in self.entry["rename"].items()}
            return rewrite(renamed(call, names[call.function]))
        return (
            rewrite(_SLOT.sub(fill, self.entry["write"].strip())) if "write" in self.entry else SAME
        )


def _names(listed: str, function: str) -> bool:
    return listed == function or (listed[-1] == "*" and function.startswith(listed[:-1]))


def _matches(pattern: Node, node: Node, slots: dict[str, Node]) -> bool:
    word = pattern.words[0]
    if pattern.kind == "column" and word.startswith(_SLOT_PREFIX):
        return slots.setdefault(word.removeprefix(_SLOT_PREFIX), node).words == node.words
    if pattern.kind == "string":
        return pattern.string == node.string
    if not pattern.operands and not isinstance(pattern, Call):
        return pattern.word == node.word
    node = node.bare
    if isinstance(pattern, Call):
        if not (isinstance(node, Call) and node.function == pattern.function and node.plain):
            return False
        if node.spread or node.written_type != pattern.written_type:
            return False
    if pattern.kind != node.kind or len(pattern.operands) != len(node.operands):
        return False
    return all(_matches(a, b, slots) for a, b in zip(pattern.operands, node.operands, strict=True))
