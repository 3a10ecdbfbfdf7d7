"""Puts Jinja in place of what the trial runs showed to vary, and reports where it cannot."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from migrator.changes.findings import MANUAL, REVIEW, Rule
from migrator.dataform import clock
from migrator.dataform.actions import NAME_PARTS, SQL_SETTINGS, Action, Evaluation, Piece, Remark
from migrator.dataform.differences import differences
from migrator.dataform.graph import Graph
from migrator.dataform.text import BREAK, TABLE, branches, expression, jinja, tag, verbatim
from migrator.dataform.trials import MARK, Input, Trials
from migrator.template.code import quote

FIXED_INPUT = Rule(
    "dataform-fixed-input",
    why="JavaScript works this out from a var, in a way that has no Jinja form. The result is "
    "written for the value in the settings file, and `--vars` does not change it.",
    advice="If your releases or runs set another value, write the choice in Jinja with var().",
)
FIXED_TIME = Rule(
    "dataform-fixed-time",
    why="JavaScript works this out from the clock or at random whenever Dataform compiles, and it "
    "is written as it was on the day of the conversion.",
    advice="Work the value out in Jinja from run_started_at, or in SQL.",
)

Span = tuple[int, int, str]

_OWN = {"name()": "this.name", "schema()": "this.schema"}
_CLOCK = "the clock"
_NOT_RESULTS = {"assertions", "columns", "description", "labels", *NAME_PARTS, *SQL_SETTINGS}


class Varying:
    def __init__(self, trials: Trials, graph: Graph) -> None:
        self.trials, self.graph = trials, graph
        self.remarks: list[Remark] = []
        self.noticed: set[str] = set()  # The inputs that something was seen to depend on.
        self._uneven: dict[Evaluation, set[str]] = {}

    def finish(self, action: Action, plain: Callable[[str, Piece, str], str]) -> None:
        """Fill in an action's texts. `plain` writes the pieces that nothing changes."""
        for slot, pieces in action.pieces.items():
            parts = []
            for index, piece in enumerate(pieces):
                place = _Place(self, action, slot, index)
                own = _OWN.get(piece.code) if place.has_macros else None
                text = tag(own) if own else place.written()
                is_plain = text == place.text and not place.fixed
                parts.append(plain(slot, piece, text) if is_plain else text)
                for label in place.fixed:
                    self._report(action, label, piece.line)
            action.texts[slot] = "".join(parts)
        for label, runs in self._runs():
            others = (run.actions.get(action.key) for run in runs)
            if any(other and _shape(other) != _shape(action) for other in others):
                self._report(action, label, 0)

    def check_lists(self) -> None:
        """Report the files that define other actions when an input changes."""
        for label, runs in self._runs():
            for run in runs:
                for action in {_file(a.key): a for a in self._odd_actions(run)}.values():
                    self._report(action, label, 0, "Which actions this file defines")

    def uneven_files(self, run: Evaluation) -> set[str]:
        if run not in self._uneven:
            self._uneven[run] = {_file(action.key) for action in self._odd_actions(run)}
        return self._uneven[run]

    def _odd_actions(self, run: Evaluation) -> list[Action]:
        """Give the actions that only one of a run and the actual one has."""
        actual = self.trials.actual.actions
        both = {**actual, **run.actions}
        odd = (both[key] for key in both if (key in actual) != (key in run.actions))
        return [action for action in odd if action.kind != "missing"]

    def _runs(self) -> Iterator[tuple[str, list[Evaluation]]]:
        yield _CLOCK, self.trials.at_times[1:]
        yield from ((given.label, list(given.runs.values())) for given in self.trials.inputs)

    def _report(self, action: Action, label: str, line: int, subject: str = "This") -> None:
        self.noticed.add(label)
        if label == _CLOCK:
            day = f"{self.trials.times[0]:%Y-%m-%d}"
            message = f"{subject} depends on the clock or on chance, and is written as on {day}."
            remark = action.remark(FIXED_TIME, MANUAL, message)
        else:
            message = f"{subject} depends on {label}, and is written for its present value."
            remark = action.remark(FIXED_INPUT, REVIEW, message)
        self.remarks.append(remark._replace(line=line or action.line))


def _file(key: str) -> str:
    return key.rpartition("#")[0]


def _shape(action: Action) -> Any:
    settings = {key: value for key, value in action.settings.items() if key not in _NOT_RESULTS}
    return settings, action.failed, action.needs, list(action.pieces)


class _Place:
    """One piece of one action, in all the runs."""

    def __init__(self, varying: Varying, action: Action, slot: str, index: int) -> None:
        self.varying, self.trials = varying, varying.trials
        self.action, self.slot, self.index = action, slot, index
        self.text = varying.graph.with_tables(action, action.pieces[slot][index].text or "")
        self.spans: list[Span] = []
        self.fixed: list[str] = []
        # Names and YAML are rendered before the project's macros are known.
        self.has_macros = slot.lstrip("+") in ("query", "pre", "post", "where")
        self.has_macros &= action.kind != "test"

    def written(self) -> str:
        if self.action.pieces[self.slot][self.index].text is None:
            return self.text
        self._take(_CLOCK, self._dates())
        for given in self.trials.inputs:
            others = {value: self._in(run) for value, run in given.runs.items()}
            if any(other != self.text for other in others.values()):
                self._take(given.label, self._pasted(given, others) or self._chosen(given, others))
        text = self.text
        for start, end, written in sorted(self.spans, reverse=True):
            text = text[:start] + written + text[end:]
        return text

    def _in(self, run: Evaluation) -> str | None:
        other = run.actions.get(self.action.key)
        if not other or other.failed:  # That is reported once, for the whole action.
            return self.text
        pieces = other.pieces.get(self.slot, [])
        text = pieces[self.index].text if self.index < len(pieces) else None
        # Where a file defines more actions or fewer, a key may stand for another one.
        if text and not self.varying.uneven_files(run).isdisjoint(map(_file, TABLE.findall(text))):
            return None
        return text and self.varying.graph.with_tables(self.action, text)

    def _take(self, label: str, spans: list[Span] | None) -> None:
        if spans is None or any(a < d and c < b for a, b, _ in spans for c, d, _ in self.spans):
            self.fixed.append(label)
        elif spans:
            self.spans += spans
            self.varying.noticed.add(label)

    def _dates(self) -> list[Span] | None:
        texts = [self._in(run) or "" for run in self.trials.at_times]
        if len(set(texts)) == 1:
            return []
        spans = clock.date_spans(texts, self.trials.times) if self.has_macros else None
        return spans and [(start, end, tag(code)) for start, end, code in spans]

    def _pasted(self, given: Input, others: dict[str, str | None]) -> list[Span] | None:
        """Find where the input's value is pasted in, if that is all that it does."""
        parts = (others[MARK] or "").split(given.mark)
        expected = {value: value.join(parts) for value in others if value != MARK}
        if given.value.join(parts) != self.text or any(others[v] != expected[v] for v in expected):
            return None
        if not self.has_macros and not given.code.startswith("var("):
            return None
        spans, at = [], 0
        for part in parts[:-1]:
            start = at + len(part)
            at = start + len(given.value)
            spans.append((start, at, tag(given.code)))
        return spans

    def _chosen(self, given: Input, others: dict[str, str | None]) -> list[Span] | None:
        """Find where the input chooses between two texts, by being compared with strings."""
        special = [value for value in others if others[value] != others[MARK]]
        texts = set(others.values()) - {self.text}
        if not special or len(set(others.values())) != 2 or len(texts) != 1:
            return None
        other = texts.pop()
        if (
            other is None
            or MARK in other
            or (others[MARK] == self.text) == (given.value in special)
        ):
            return None
        condition = _condition(given.code, special, holds=given.value not in special)
        if self.slot in NAME_PARTS:
            choice = f"({expression(other)} if {condition} else {expression(self.text)})"
            return None if self._may_vary(other, given) else [(0, len(self.text), tag(choice))]
        if not self.has_macros or self.action.has_script_names:
            return None
        spans = []
        for start, end, new in differences(self.text, other):
            old = self.text[start:end]
            if self._may_vary(new, given) or re.search(f"[;{BREAK}]", old + new):
                return None
            spans.append((start, end, verbatim(jinja(branches(condition, new, old)))))
        return spans

    def _may_vary(self, text: str, given: Input) -> bool:
        """A branch that the actual run did not take was tried with no other input changed."""
        values = (other.value for other in self.trials.inputs if other is not given)
        has_date = len(self.trials.times) > 1 and bool(clock.DATE.search(text))
        return has_date or any(value and value in text for value in values)


def _condition(code: str, values: list[str], holds: bool) -> str:
    # Dataform's vars are text, but `--vars` reads true and 7 as YAML does.
    if any(value.isdigit() for value in values):
        code += " | string"
    elif set(values) <= {"true", "false"}:
        code += " | lower"
    if len(values) == 1:
        return f"{code} {'==' if holds else '!='} {quote(values[0])}"
    return f"{code} {'in' if holds else 'not in'} [{', '.join(map(quote, values))}]"
