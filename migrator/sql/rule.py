"""How a SQL rule is declared, and what it can answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Level, Rule
from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.spans import Span
from migrator.template.tags import Tag

# Text for the node that the rule was given, or for some other span.
Change = str | tuple[Span, str]


class Outcome(NamedTuple):
    """A rule's answer. Its changes are made together or not at all."""

    level: Level | None
    changes: tuple[Change, ...] = ()
    message: str = ""
    advice: str = ""
    at: Span | None = None  # Where to report it, if not at the node.
    untyped: str = ""
    spent: tuple[Tag, ...] = ()  # Tags that the changes drop or respell on purpose.


SAME = Outcome(None)
# None leaves the node to other rules, and a bare string is `rewrite` of it.
Answer = Outcome | str | None


def rewrite(*changes: Change, at: Span | None = None) -> Outcome:
    return Outcome(CONVERTED, changes, at=at)


def review(
    message: str,
    *changes: Change,
    advice: str = "",
    at: Span | None = None,
    untyped: Node | None = None,
) -> Outcome:
    """It will run, but may differ. `untyped` is the operand whose unknown type is the reason."""
    column = untyped.type.untyped if untyped else ""
    if untyped and not advice:
        advice = "Give the column a `data_type` in YAML, or convert again with --catalog."
    return Outcome(REVIEW, changes, message, advice, at, column)


def manual(message: str = "", advice: str = "", at: Span | None = None) -> Outcome:
    return Outcome(MANUAL, (), message, advice, at)


def renamed(call: Call, name: str) -> Change:
    return call.head, name


@dataclass(frozen=True)
class SqlRule(Rule):
    """A rule that the engine calls.

    `on` names functions in upper case (`ST_*` is a prefix) and kinds of node. "call" is any call
    that no rule by name has answered, "statement" is a Statement, and "text" is the Query.
    """

    on: Sequence[str] = ()
    answer: Callable[[Any], Answer | Iterable[Outcome]] = lambda node: None
    needs: frozenset[str] = frozenset()  # It is not asked about a text with none of these words.


def rule(
    name: str,
    *,
    on: str,
    why: str,
    examples: Sequence[str],
    advice: str = "",
    source: str = "",
    needs: str = "",
) -> Callable[[Callable[[Any], Answer | Iterable[Outcome]]], SqlRule]:
    """Declare a function to be a rule. `on` and `needs` are lists with spaces between."""
    return lambda answer: SqlRule(
        name, why, advice, source, examples, on.split(), answer, frozenset(needs.split())
    )
