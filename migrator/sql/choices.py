"""Converts a call whose date part, type or format comes from Jinja, once for each known value."""

from collections.abc import Callable

from migrator.changes.findings import CONVERTED, LEVELS, MANUAL, Rule
from migrator.changes.patch import keep
from migrator.sql.calls import Call
from migrator.sql.precedence import ATOM, shape
from migrator.sql.rule import Outcome
from migrator.template.code import quote
from migrator.template.tags import Tag

MOST_CHOICES = 8


def by_rendering(
    call: Call, tag: Tag, decide: Callable[[Call], tuple[Rule, Outcome]]
) -> tuple[Rule, Outcome] | None:
    """Write a Jinja `if` with a branch for each text that the tag is known to render to."""
    query = call.query
    texts = query.world.renderings(tag)
    if not 0 < len(texts) <= MOST_CHOICES:
        return None
    answers = []
    for text in texts:
        query.assumed[tag.code] = text
        answers.append(decide(call))
        del query.assumed[tag.code]
    rule, worst = max(answers, key=lambda answer: LEVELS.index(answer[1].level or CONVERTED))
    if worst.level == MANUAL or not any(outcome.changes for _, outcome in answers):
        return rule, worst
    branches = [_stitched(call, outcome) for _, outcome in answers]
    if None in branches:
        return None
    code = tag.code if tag.code == tag.name or tag.code.endswith(")") else f"({tag.code})"
    chain = "".join(
        f"{{% {'elif' if index else 'if'} {code} == {_literal(text)} %}}{_enclosed(branch or '')}"
        for index, (text, branch) in enumerate(zip(texts, branches, strict=True))
    )
    refusal = f"{{{{ exceptions.raise_compiler_error('No Lakehouse SQL for ' ~ {code}) }}}}"
    changes = (f"{chain}{{% else %}}{refusal}{{% endif %}}",)
    return rule, worst._replace(level=worst.level or CONVERTED, changes=changes)


def _literal(text: str) -> str:
    return text if text.isdecimal() else quote(text)


def _enclosed(text: str) -> str:
    return text if shape(text.replace("\0", " ").replace(":", "_")).binding == ATOM else f"({text})"


def _stitched(call: Call, outcome: Outcome) -> str | None:
    """Give the whole call's text with an outcome's changes made, if they are all inside it."""
    pairs = [(call, change) if isinstance(change, str) else change for change in outcome.changes]
    text, at = "", call.start
    for span, replacement in sorted(pairs, key=lambda pair: pair[0].start):
        if span.start < at or span.end > call.end:
            return None
        text += (keep(at, span.start) if at < span.start else "") + replacement
        at = span.end
    return text + (keep(at, call.end) if at < call.end else "")
