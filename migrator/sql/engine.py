"""Runs the rules over one parsed variant, outermost node first."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlglot import exp

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Note, Rule
from migrator.changes.patch import Edit, kept_spans
from migrator.errors import CannotRunError
from migrator.sql.calls import Call
from migrator.sql.carry import NotCarriedError, Place, Rewrite, carry
from migrator.sql.choices import by_rendering
from migrator.sql.compose import can_bind, compose, repeats_volatile
from migrator.sql.nodes import BINARY, KINDS, Node
from migrator.sql.query import Query
from migrator.sql.rule import SAME, Answer, Outcome, SqlRule, manual, review, rewrite
from migrator.sql.rulebook import Rulebook
from migrator.sql.signatures import AGGREGATES
from migrator.sql.spans import Gap, Inner, Name, Span
from migrator.template.tags import Tag
from migrator.template.variants import HOLE

NO_RULE = Rule(
    "unknown-function",
    why="No rule knows this function, so it is left as written.",
    advice="If it is your own, create it on the Lakehouse and call it with its schema. Otherwise "
    "rewrite the call by hand, or add a rule pack in bq2lh.yml.",
)
FUNCTION_FROM_JINJA = Rule(
    "function-from-jinja",
    why="Jinja writes this function's name, so no rule could check it.",
    advice="Make sure that each name it can render to means the same on the Lakehouse.",
)
_DISPATCHED = frozenset({*KINDS, *BINARY, exp.Literal}) - {exp.Column, exp.Alias, exp.Paren}


@dataclass
class Verdict:
    """One outcome, ready to be written."""

    note: Note
    place: Place
    rewrites: list[Rewrite] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    spent: list[Tag] = field(default_factory=list)


class Engine:
    def __init__(self, query: Query, book: Rulebook) -> None:
        self.query = query
        self.book = book
        self._by_kind: dict[str, list[SqlRule]] = {}
        self.verdicts: list[Verdict] = []
        self.respellings: list[Verdict] = []  # They come last, and so are the innermost edits.
        self.unchanged: set[Place] = set()  # The calls that rules passed as they are.
        # Tokens that a rewrite has replaced. No rule sees a node that begins at one.
        self.gone = bytearray(query.tokens.count + 1)

    def run(self) -> list[Verdict]:
        query = self.query
        for statement in query.statements:
            self._ask_all(self._rules("statement"), statement, statement)
        for tree in [tree for tree in query.trees if type(tree) in _DISPATCHED]:
            self._visit(query.node(tree))
        for word in sorted(word for word in query.tokens.vocabulary if word[:1] == HOLE):
            for node in query.columns(word):
                self._visit(node)
        whole = Gap(query, query.variant.region.start, query.variant.region.end)
        self._ask_all(self._rules("text"), query, whole)
        self.verdicts += self.respellings
        edits = iter(compose(query, [r for verdict in self.verdicts for r in verdict.rewrites]))
        for verdict in self.verdicts:
            verdict.edits = [next(edits) for _ in verdict.rewrites]
        return self.verdicts

    def _rules(self, kind: str) -> list[SqlRule]:
        """List the rules on a kind of node, less those that need a word which this text lacks."""
        if kind not in self._by_kind:
            words = self.query.tokens.vocabulary
            rules = self.book.on(kind)
            self._by_kind[kind] = [r for r in rules if not (r.needs and r.needs.isdisjoint(words))]
        return self._by_kind[kind]

    def _visit(self, node: Node) -> None:
        if isinstance(node, Call):
            if node.placed and not (self.gone[node.first] or self.gone[node.head.last]):
                self._call(node)
        elif (rules := self._rules(node.kind)) and (node.placed or node.kind == "select"):
            self._ask_all(rules, node, node)

    def _is_gone(self, span: Span) -> bool:
        if not self.verdicts or not isinstance(span, Node) or not span.placed:
            return False
        if type(span.tree) in BINARY:
            return bool(self.gone[span.operator.first])
        if span.kind == "subscript" and span.left.call(*AGGREGATES) and self.gone[span.first]:
            return True  # The aggregate has become a plain array.
        return bool(self.gone[span.last if span.kind in ("subscript", "field") else span.first])

    def _ask_all(self, rules: list[SqlRule], subject: object, span: Span) -> None:
        if self._is_gone(span):
            return
        for rule in rules:
            if outcomes := self._ask(rule, subject):
                for outcome in outcomes:
                    self._accept(rule, span, outcome)
                if self._is_gone(span):
                    return

    def _ask(self, rule: SqlRule, subject: object) -> list[Outcome]:
        try:
            answer: Answer | Iterable[Outcome] = rule.answer(subject)
            if answer is None:
                return []
            if isinstance(answer, str):
                return [rewrite(answer)]
            return [answer] if isinstance(answer, Outcome) else list(answer)
        except CannotRunError:
            raise
        except Exception as error:
            if os.environ.get("BQ2LH_DEBUG") and not isinstance(error, RecursionError):
                raise
            message = f"The rule could not read this form ({type(error).__name__})."
            return [manual(message, "Check that it is valid on BigQuery, and rewrite it by hand.")]

    def _decide(self, call: Call) -> tuple[Rule, Outcome]:
        """Give the answer of the first rule that has one."""
        if self.query.world.knows(call.function.lower()):
            return NO_RULE, SAME
        if HOLE in call.function and "." not in call.function:
            return FUNCTION_FROM_JINJA, review("")
        for rule in (*self.book.for_function(call.function), *self.book.on("call")):
            if outcomes := self._ask(rule, call):
                return rule, outcomes[0]
        return NO_RULE, manual(f"No rule converts this call of {call.head.text}.")

    def _call(self, call: Call) -> None:
        self.query.wondered.clear()
        rule, outcome = self._decide(call)
        spent: list[Tag] = []
        if self.query.wondered and (outcome.level == MANUAL or rule is FUNCTION_FROM_JINJA):
            spent = self.query.wondered[:1]
            rule, outcome = by_rendering(call, spent[0], self._decide) or (rule, outcome)
        if call.safe and outcome.level != MANUAL and not _replaces(outcome, call):
            changes = (*outcome.changes, (self.query.span(call.first, call.first + 1), ""))
            outcome = outcome._replace(level=outcome.level or CONVERTED, changes=changes)
        if not outcome.changes:
            self.unchanged.add((call.start, call.end))
        self._accept(rule, call, outcome, spent)

    def _accept(self, rule: Rule, span: Span, outcome: Outcome, spent: Iterable[Tag] = ()) -> None:
        if outcome.level is None:
            return
        spent = [*spent, *outcome.spent]
        pairs = [(span, c) if isinstance(c, str) else c for c in outcome.changes]
        try:
            lent = _lent(pairs) if pairs[1:] else []
            rewrites = [self._plan(rule, *pair, spent, lent) for pair in pairs]
        except NotCarriedError as reason:
            message = f"This needs a rewrite that could not be made, as {reason}. {rule.why}"
            advice = "Write out the Jinja here so that the SQL is whole, or rewrite it by hand."
            outcome, rewrites = manual(message, advice, outcome.at), []
        names = [planned for planned in rewrites if isinstance(planned.target, Inner)]
        replacing = [planned for planned in rewrites if not isinstance(planned.target, Name)]
        rewrites = [planned for planned in rewrites if not isinstance(planned.target, Inner)]
        for planned in replacing:
            moved = [*_moved_out(planned, rewrites)] if rewrites[1:] else []
            for index in self._replaced(planned, moved):
                self.gone[index] = True
        at = outcome.at or (span if span.first >= 0 or not pairs else pairs[0][0])
        region = self.query.variant.region
        place = (at.start, at.end) if at.first >= 0 and at.last >= 0 else (region.start, region.end)
        level = outcome.level or REVIEW
        advice = outcome.advice or ("" if level == CONVERTED else rule.advice)
        note = Note(
            rule.name, level, place[0], outcome.message or rule.why, advice, outcome.untyped
        )
        self.verdicts.append(Verdict(note, place, rewrites, spent=list(spent)))
        self.respellings += [Verdict(note, place, names)] if names else []

    def _plan(
        self, rule: Rule, target: Span, text: str, spent: Iterable[Tag], lent: list[Place]
    ) -> Rewrite:
        within = [place for place in lent if target.start < place[0] and place[1] < target.end]
        planned = carry(rule.name, target, text, spent, within)
        if any(self.gone[index] for index in self._replaced(planned)):
            raise NotCarriedError("another rewrite has changed the same text")
        if repeats_volatile(planned) and not can_bind(target):
            raise NotCarriedError("it would evaluate a random value twice")
        return planned

    def _replaced(self, planned: Rewrite, moved: Iterable[Place] = ()) -> Iterable[int]:
        if not planned.kept and not planned.lent and not planned.layout and not moved:
            return self.query.tokens.between(planned.start, planned.end)
        at, replaced = planned.start, list[int]()
        for start, end in sorted([*planned.covers(), *moved]):
            if planned.start <= start and end <= planned.end:
                replaced += self.query.tokens.between(at, start)
                at = max(at, end)
        return [*replaced, *self.query.tokens.between(at, planned.end)]


def _moved_out(planned: Rewrite, rewrites: list[Rewrite]) -> Iterable[Place]:
    """Give the parts of a change's span that a change nested in it quotes, and so keeps alive."""
    for other in rewrites:
        if other is not planned and planned.start <= other.start and other.end <= planned.end:
            yield from (p for p in other.covers() if p[1] <= other.start or other.end <= p[0])


def _lent(pairs: list[tuple[Span, str]]) -> list[Place]:
    """List the spans that changes keep, which another one made with them may therefore drop."""
    return [place for _, text in pairs for place in kept_spans(text)]


def _replaces(outcome: Outcome, call: Call) -> bool:
    return any(isinstance(c, str) or c[0].first <= call.first for c in outcome.changes)
