"""Decides which models can be dynamic tables with the same results."""

import re
from contextlib import suppress
from typing import NamedTuple

from migrator.changes.draft import Draft
from migrator.dbt.calls import REF
from migrator.dbt.overrides.survey import Survey
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource, Setting
from migrator.errors import UnreadableError
from migrator.lazy import deep, lazy
from migrator.pipeline.dynamic.code import Reader

_LOST = {
    "pre_hook": "has a pre-hook, which the adapter never runs for a dynamic table",
    "post_hook": "has a post-hook that does more than grant, and a scheduled refresh runs none",
    "sql_header": "has a sql_header, which a dynamic table ignores",
    "on_configuration_change": "sets on_configuration_change, which has to be `continue`",
}
_GRANT = re.compile(r"(?is)\s*(?:grant|revoke)\s[^;]*;?\s*")
_WRITES = frozenset({"delete", "insert", "into", "merge", "table", "update"})
_EXTERNAL = re.compile(r"\bexternal\s*:")


class Verdict(NamedTuple):
    obstacle: str  # A phrase that follows "It"; empty if there is none.
    # All that the query reads, through the ephemeral models inlined in it, and these too.
    inputs: tuple[Resource, ...] = ()


class Choice:
    def __init__(self, draft: Draft, project: Project) -> None:
        self.draft = draft
        self.project = project
        self.reader = Reader(project)
        self.models = [model for model in project.of_kind("model") if not model.disabled]
        self.verdicts: dict[Resource, Verdict] = {}

    def tables(self) -> dict[Resource, Verdict]:
        """Judge each `table` model. Inputs come before their readers."""
        own = {
            model: self._verdict(model) for model in self.models if model.materialized == "table"
        }
        return {model: own[model] for model in self.verdicts if model in own}

    @deep
    def _verdict(self, model: Resource) -> Verdict:
        if model not in self.verdicts:
            self.verdicts[model] = Verdict("depends on itself")
            verdict = self._judge(model)
            del self.verdicts[model]  # So that it takes its place after its inputs.
            self.verdicts[model] = verdict
        return self.verdicts[model]

    def _judge(self, model: Resource) -> Verdict:
        if obstacle := self._in_config(model):
            return Verdict(obstacle)
        named = [("", name) for name in model.refs] + model.sources
        if (verdict := self._of_inputs(named)).obstacle:
            return verdict
        code = self.reader.read(self.draft.files.text(model.path), model.name)
        if code.obstacle:
            return Verdict(code.obstacle)
        if self._runs_elsewhere:
            return Verdict("is in a project that also runs on other warehouses")
        return self._of_inputs(named + code.inputs)

    def _in_config(self, model: Resource) -> str:
        if model.is_python:
            return "is a Python model"
        if model.materialized == "ephemeral":
            return ""
        if model.path not in self.project.listing:
            return "belongs to a package"
        if not self.draft.wanted(model.path):
            return "was written after the conversion"
        if model.name in self._written:
            return "is written to by a hook or a script, which a dynamic table refuses"
        if model.open_config:
            return "has configs that are known only when dbt runs"
        lost = (setting.key for setting in model.settings if _is_lost(setting))
        if key := next(lost, None):
            return _LOST[key]
        if model.merged("contract").get("enforced"):
            return "has a contract, which is not checked on a dynamic table"
        if model.value("full_refresh") is False:
            return "refuses --full-refresh, the only way to deploy edited SQL"
        return ""

    def _of_inputs(self, names: list[tuple[str, str]]) -> Verdict:
        inputs: list[Resource] = []
        for name in names:
            read = self.project.source(*name)
            if read is None:
                return Verdict(f"reads {name[1]}, which is not in the repository")
            if read.materialized == "ephemeral":
                inlined = self._verdict(read)
                if inlined.obstacle:
                    return Verdict(f"inlines {read.name}, which {inlined.obstacle}")
                inputs += inlined.inputs
            elif obstacle := self._as_input(read):
                return Verdict(f"reads {read.name}, {obstacle}")
            inputs.append(read)
        return Verdict("", tuple(dict.fromkeys(inputs)))

    def _as_input(self, read: Resource) -> str:
        kind = read.materialized
        if kind == "table":
            return "a table that each dbt run recreates" if self._verdict(read).obstacle else ""
        if kind == "source":
            return "an external table" if read in self._external else ""
        if kind in ("seed", "snapshot", "incremental"):
            return ""
        return f"a {kind.replace('_', ' ')}" if kind else "whose materialization is not known"

    @lazy
    def _external(self) -> set[Resource]:
        """Each table's entry is taken to reach to the next one's name, to spare parsing."""
        found = set()
        for path, properties in self.project.properties.items():
            tables = properties.defined
            text = self.draft.files.text(path) if tables else ""
            ends = [*(table.offset for table in tables[1:]), len(text)]
            found |= {
                t
                for t, end in zip(tables, ends, strict=False)
                if _EXTERNAL.search(text, t.offset, end)
            }
        return found

    @lazy
    def _written(self) -> set[str]:
        """The models that some statement in the project changes."""
        project = self.project
        paths = {project.path, *(r.path for r in project.resources if r.kind != "seed")}
        paths |= {s.path for model in self.models for s in model.settings if "hook" in s.key}
        found: set[str] = set()
        for path in paths:
            with suppress(UnreadableError):
                text = self.draft.files.text(path)
                targets = (ref for ref in REF.finditer(text) if _is_target(text, ref.start()))
                found.update(ref[2] for ref in targets)
        return found

    @lazy
    def _runs_elsewhere(self) -> bool:
        return Survey(self.draft, self.project).is_multi_warehouse


def _is_target(text: str, ref: int) -> bool:
    words = re.findall(r"\w+", text[max(ref - 60, 0) : ref].lower())
    return bool(words) and (words[-1] in _WRITES or words[-2:] == ["delete", "from"])


def _is_lost(setting: Setting) -> bool:
    if setting.key not in _LOST or (setting.known and not setting.value):
        return False
    hooks = setting.value if isinstance(setting.value, list) else [setting.value]
    return setting.key != "post_hook" or not all(_GRANT.fullmatch(str(hook)) for hook in hooks)
