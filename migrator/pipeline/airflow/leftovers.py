"""Reports what a converted DAG still sends to Google Cloud or to Soda."""

import re
from collections.abc import Sequence, Set
from itertools import takewhile

import libcst as cst

from migrator.changes.findings import MANUAL
from migrator.pipeline.airflow.finding import GOOGLE_CODE
from migrator.pipeline.airflow.script import Script
from migrator.pipeline.airflow.soda_steps import SCAN, SODA_STEP, is_sodas
from migrator.pipeline.airflow.steps import Step
from migrator.pipeline.airflow.tidy import is_googles
from migrator.pipeline.airflow.values import strings_in

_TOOL = re.compile(r"(?:^|[\s;&|(])(bq|gsutil|gcloud)\s+[a-z-]")
_STILL_SODA = "This runs Soda, which still reads BigQuery."


def report_leftovers(script: Script, settled: Set[cst.CSTNode], steps: Sequence[Step]) -> None:
    """`settled` are the calls and functions that are converted, or have their finding."""
    for local in script.imported:
        uses = (use for use in script.uses(local) if settled.isdisjoint(script.ancestors(use)))
        for use in uses:
            dots = takewhile(lambda node: isinstance(node, cst.Attribute), script.ancestors(use))
            name = script.dotted([use, *dots][-1])
            if is_sodas(name):
                script.patch.note(SODA_STEP, script.start(use), MANUAL, _STILL_SODA)
            elif is_googles(name) or re.match(r"astro\.sql\.(?!table\.)", name):
                message = f"{name.rpartition('.')[2]} still calls Google Cloud."
                script.patch.note(GOOGLE_CODE, script.start(use), MANUAL, message)
                if name.startswith("google."):  # A client is one job, however often it is used.
                    break
    for step in steps:
        if step.call not in settled:
            _report_commands(script, step)


def _report_commands(script: Script, step: Step) -> None:
    is_shell = any(script.short(decorator) == "bash" for decorator in step.settings)
    node = step.function if is_shell else step.arguments.get("bash_command")
    command = "\n".join(strings_in(script, node)) if node else ""
    if tool := _TOOL.search(command):
        message = f"This task runs `{tool[1]}`, which still calls Google Cloud."
        script.patch.note(GOOGLE_CODE, script.start(step.call), MANUAL, message)
    if SCAN.search(command):
        script.patch.note(SODA_STEP, script.start(step.call), MANUAL, _STILL_SODA)
