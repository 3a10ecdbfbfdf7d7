"""Translates a Dataform project to a dbt project that is still written for BigQuery."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from migrator.changes.findings import CONVERTED, REVIEW, Rule
from migrator.dataform import properties
from migrator.dataform.actions import Action, Remark
from migrator.dataform.bodies import body_of
from migrator.dataform.configs import losses
from migrator.dataform.graph import Graph, folder
from migrator.dataform.helpers import Helpers
from migrator.dataform.models import write_node
from migrator.dataform.problems import problems, unit_test_problem
from migrator.dataform.skeleton import affix_vars, write_skeleton
from migrator.dataform.sources import Sources
from migrator.dataform.translation import Translation, as_yaml
from migrator.dataform.trials import READS_CLOCK, Trials, run_trials
from migrator.dataform.varying import FIXED_INPUT, Varying

ACTION = Rule(
    "dataform-action",
    why="Dataform runs only on BigQuery, so each action becomes a dbt model, source or test.",
)
RUN_DATE = Rule(
    "dataform-run-date",
    why="Dates that JavaScript works out from the clock become run_date(), which reads the start "
    "of the dbt run in UTC. Each formula gave the script's own result on five different days.",
    advice="Check the formulas if the script treats some days specially, such as holidays.",
)


class Translator:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.trials: Trials = run_trials(sources)
        self.graph = Graph(self.trials.actual.actions)
        self.out = Translation()
        self.homes: dict[str, str] = {}  # The dbt file of each action that has one.
        taken = [*sources.vars, *affix_vars(sources).values()]
        self.helpers = Helpers(self.trials.actual, taken)
        self._entries: dict[str, dict[str, list[tuple[Action, properties.Entry]]]] = {}

    def translate(self) -> Translation:
        graph, out = self.graph, self.out
        varying = Varying(self.trials, graph)
        for action in graph.of_role("model", "source", "test", "check", "unit test"):
            varying.finish(action, partial(self.helpers.write, action))
        varying.check_lists()
        for action in graph.of_role("model", "test"):
            self._write_node(action)
        for action in graph.of_role("unit test"):
            if not unit_test_problem(action, graph):
                self._describe(action, "unit_tests", properties.unit_test_entry(action, graph))
        self._write_properties()
        self._write_sources()
        for include, macros in self.helpers.macros.items():
            path = f"macros/{posixpath.basename(include).removesuffix('.js')}.sql"
            out.add(path, "\n".join(macros.values()), include)
        write_skeleton(out, self.sources, self.helpers.vars, graph.of_role("model"))
        out.remarks += [*varying.remarks, *self.helpers.remarks, *self._on_inputs(varying)]
        out.remarks += [*problems(self.trials.actual, graph, self.sources), *self._on_actions()]
        return out

    def _write_node(self, action: Action) -> None:
        graph, body = self.graph, body_of(action)
        expanded = list(self.helpers.expansions[action.key])
        path = self.homes[action.key] = graph.path(action)
        text = write_node(action, body, graph, self.sources, expanded)
        self.out.add(path, text, action.path, action.line)
        self.out.remarks += [*body.remarks, *losses(action)]
        if graph.role(action) == "test":
            self._describe(action, "data_tests", properties.test_entry(action, graph))
        else:
            self._describe(action, "models", properties.model_entry(action, graph))
            self.homes |= {
                check.key: _properties(action, "models") for check in graph.checks(action)
            }

    def _describe(self, action: Action, section: str, entry: properties.Entry) -> None:
        if len(entry) > 1:
            path = _properties(action, section)
            self._entries.setdefault(path, {}).setdefault(section, []).append((action, entry))
            self.homes.setdefault(action.key, path)

    def _write_properties(self) -> None:
        for path, sections in self._entries.items():
            for section, entries in sections.items():
                self.out.add(path, f"\n{section}:" if path in self.out.files else f"{section}:")
                for action, entry in entries:
                    self.out.add(path, "\n")
                    self.out.add(path, as_yaml([entry], 1), action.path, action.line)

    def _write_sources(self) -> None:
        graph, path = self.graph, "models/_sources.yml"
        groups = defaultdict(list)
        for action in graph.of_role("source"):
            groups[graph.sources[action.key]].append(action)
            self.homes[action.key] = path
        for first, *rest in groups.values():
            self.out.add(path, "\n" if path in self.out.files else "sources:\n")
            entry = properties.source_entry(first, graph, self.sources.defaults["database"])
            self.out.add(path, as_yaml([entry], 1) + "    tables:\n", first.path, first.line)
            for action in (first, *rest):
                text = as_yaml([properties.table_entry(action, graph)], 3)
                self.out.add(path, text, action.path, action.line)

    def _on_inputs(self, varying: Varying) -> Iterator[Remark]:
        for name in self.trials.actual.vars_read:
            if name in self.sources.vars and f"the var {name}" not in varying.noticed:
                message = f"JavaScript reads the var {name}, but no SQL was seen to change with it."
                yield Remark(FIXED_INPUT, REVIEW, message, self.sources.settings_path, near=name)
            elif name not in self.sources.vars:
                message = f"JavaScript reads the var {name}, which this file does not set."
                yield Remark(FIXED_INPUT, REVIEW, message, self.sources.settings_path)
        if "macros/dataform/run_date.sql" in self.out.files:
            for path, text in self.sources.code().items():
                if match := READS_CLOCK.search(text):
                    yield Remark(RUN_DATE, REVIEW, "", path, text.count("\n", 0, match.start()) + 1)

    def _on_actions(self) -> Iterator[Remark]:
        for key, path in self.homes.items():
            action = self.graph.actions[key]
            yield action.remark(ACTION, CONVERTED, f"{action.name} is now in {path}.")


def _properties(action: Action, section: str) -> str:
    return f"{folder(action, 'tests' if section == 'data_tests' else 'models')}/_properties.yml"
