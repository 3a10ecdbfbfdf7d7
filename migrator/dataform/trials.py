"""Evaluates a project as it is, and again with each var, the suffix and the clock changed.

JavaScript cannot be turned into Jinja in general. What its output does when an input changes can.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from migrator.dataform import clock
from migrator.dataform.actions import Evaluation
from migrator.dataform.javascript.sandbox import evaluate
from migrator.dataform.sources import Sources
from migrator.template.code import quote

MARK = "Zq7Mark"
MOST_COMPARED = 4  # Of the values that one var is compared with.
READS_CLOCK = re.compile(r"\bDate\s*(?:\(|\.now\b)|\bnew\s+Date\b|\bMath\.random\b")

_STRING = r"""(?:'([^'\n]*)'|"([^"\n]*)")"""


@dataclass
class Input:
    """Something that `dbt --vars` should still change."""

    label: str
    code: str  # The Jinja that gives it.
    value: str
    mark: str  # What shows in the SQL in its place, in the run with MARK.
    runs: dict[str, Evaluation] = field(default_factory=dict)  # By the value that it was given.


@dataclass
class Trials:
    actual: Evaluation
    inputs: list[Input]
    times: list[datetime]
    at_times: list[Evaluation]  # The first is the actual one.


def run_trials(sources: Sources) -> Trials:
    code = "\n".join(sources.code().values())
    times = [clock.today(), *(clock.TRIAL_TIMES if READS_CLOCK.search(code) else [])]
    changes: list[tuple[Input, str, dict[str, Any]]] = []
    for name, value in sources.vars.items() if "vars" in code else ():
        var = Input(f"the var {name}", f"var({quote(name)})", value, MARK)
        for other in [MARK, *compared_values(name, code)]:
            changes.append((var, other, {"vars": {**sources.vars, name: other}}))
    suffix, prefix = sources.setting("schemaSuffix"), sources.setting("tablePrefix")
    affixes = {
        "schemaSuffix": Input(
            "the schema suffix", "schema_suffix()", suffix and f"_{suffix}", f"_{MARK}"
        ),
        "tablePrefix": Input(
            "the table prefix", "table_prefix()", prefix and f"{prefix}_", f"{MARK}_"
        ),
    }
    changes += [(affix, MARK, {key: MARK}) for key, affix in affixes.items()]
    runs = [_run(sources.config, time) for time in times]
    runs += [_run({**sources.config, **change}, times[0]) for _, _, change in changes]
    results = [Evaluation(result) for result in evaluate(sources.for_engine(), runs)]
    for (changed, value, _), result in zip(changes, results[len(times) :], strict=True):
        changed.runs[value] = result
    inputs = list({changed.label: changed for changed, _, _ in changes}.values())
    return Trials(results[0], inputs, times, results[: len(times)])


def _run(config: dict[str, Any], time: datetime) -> dict[str, Any]:
    return {"config": config, "now": int(time.timestamp() * 1000)}


def compared_values(var: str, code: str) -> list[str]:
    """Give the strings that a var, or a constant that holds it, is compared with."""
    name = re.escape(var)
    holders = re.findall(rf"""(\w+)\s*[=:]\s*[\w.]*vars(?:\.{name}\b|\[['"]{name}['"]\])""", code)
    subject = rf"""\b(?:{"|".join([name, *holders])})\b(?:['"]\])?"""
    found = re.findall(rf"{subject}\s*[!=]==?\s*{_STRING}", code)
    found += re.findall(rf"{_STRING}\s*[!=]==?\s*[\w.]*{subject}", code)
    for lists in re.findall(rf"\[([^\[\]]*)\]\.includes\([\w.]*{subject}", code):
        found += re.findall(_STRING, lists)
    for cases in re.findall(rf"switch\s*\([\w.]*{subject}\s*\)\s*\{{([^}}]*)", code):
        found += re.findall(rf"case\s*{_STRING}", cases)
    return list(dict.fromkeys(map("".join, found)))[:MOST_COMPARED]
