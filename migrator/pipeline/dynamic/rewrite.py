"""Turns the models that qualify into dynamic tables, or only lists them."""

from migrator.changes.draft import Draft
from migrator.changes.findings import REVIEW, Rule
from migrator.changes.patch import Patch
from migrator.dbt.calls import config_calls
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.pipeline.dynamic.choice import Choice, Verdict
from migrator.template.code import Value

FULL_REFRESH = "dbt run --full-refresh --select config.materialized:dynamic_table"

DYNAMIC_TABLE = Rule(
    "dynamic-table",
    why="This table's rows depend only on its inputs, so the Lakehouse can keep it fresh. "
    "`dbt run` refreshes it, and edited SQL is deployed only by `dbt run --full-refresh`.",
    source="create-dynamic-table.md",
)
SEED_INPUT = Rule(
    "dynamic-table-reads-seed",
    why="`dbt seed` drops and recreates a seed, and no page says whether a dynamic table's next "
    "refresh follows that.",
    advice=f"After each `dbt seed`, run `{FULL_REFRESH}`.",
)

_CONFIG = {
    "materialized": "dynamic_table",
    # With dbt's default, the second run sends `alter dynamic table ... refresh interval None`.
    "on_configuration_change": "continue",
    # CREATE OR REPLACE may keep the rows of the old query.
    "full_refresh_strategy": "recreate",
    # The adapter does not refresh a table that exists.
    "post_hook": "refresh dynamic table {{ this }}",
}

Chosen = dict[Resource, Verdict]


def list_dynamic_tables(draft: Draft, project: Project) -> None:
    verdicts = Choice(draft, project).tables()
    if rows := sorted([m.name, m.path] for m, v in verdicts.items() if not v.obstacle):
        title = "Models that --dynamic-tables would take"
        draft.tables.setdefault(title, [["Model", "File"]]).extend(rows)


def make_dynamic_tables(draft: Draft, project: Project) -> Chosen:
    """Give the models that were taken, inputs first."""
    choice = Choice(draft, project)
    verdicts = choice.tables()
    chosen = {model: verdict for model, verdict in verdicts.items() if not verdict.obstacle}
    for model, verdict in chosen.items():
        for part in [model, *(i for i in verdict.inputs if i.materialized == "ephemeral")]:
            project.mark_dynamic(part)
        with draft.guard(model.path):
            _configure(draft.patch(model.path), model)
    rows = draft.tables.setdefault("Dynamic tables", [["Model", "Dynamic table", "Why"]])
    for model in sorted(choice.models, key=lambda model: (model not in chosen, model.name)):
        rows.append([model.name, "yes" if model in chosen else "no", _why(model, verdicts)])
    if chosen:
        _note_seeds(draft, chosen)
        draft.next_steps.append(
            f"`dbt run` refreshes a dynamic table but ignores its edited SQL. Deploy that with "
            f"`{FULL_REFRESH}`. Drop any plain table that an earlier run left under the same name."
        )
    return chosen


def seeds_read(chosen: Chosen) -> list[Resource]:
    inputs = (read for verdict in chosen.values() for read in verdict.inputs)
    return list(dict.fromkeys(read for read in inputs if read.kind == "seed"))


def _why(model: Resource, verdicts: Chosen) -> str:
    if model not in verdicts:
        return f"It is materialized as {model.materialized or 'Jinja decides'}, not as a table."
    if obstacle := verdicts[model].obstacle:
        return f"It {obstacle}."
    return "Its rows depend only on its inputs, and none is a view or a rebuilt table."


def _note_seeds(draft: Draft, chosen: Chosen) -> None:
    if seeds := seeds_read(chosen):
        reader = next(model for model, verdict in chosen.items() if seeds[0] in verdict.inputs)
        names = ", ".join(sorted(seed.name for seed in seeds))
        message = f"Dynamic tables read these seeds: {names}. {SEED_INPUT.why}"
        draft.patch(reader.path).note(SEED_INPUT, 0, REVIEW, message)


def _configure(patch: Patch, model: Resource) -> None:
    setting = model.config.get("materialized")
    items = (
        item
        for call, _ in config_calls(patch.text)
        for argument in call.items
        for item in [argument, *argument.items]
        if setting and setting.place == "call" and item.key and item.key.start == setting.offset
    )
    item = next(items, None)
    # A call cannot name a key twice, but dbt adds up the hooks of two calls.
    has_hook = any(s.key == "post_hook" and s.place == "call" for s in model.settings)
    apart = [key for key in _CONFIG if item is None or (has_hook and key == "post_hook")]
    if apart:
        lines = ",\n".join(f"    {key}='{_CONFIG[key]}'" for key in apart)
        patch.replace(DYNAMIC_TABLE, 0, 0, f"{{{{ config(\n{lines}\n) }}}}\n\n")
    if item is not None:
        _extend_call(patch, item, {k: v for k, v in _CONFIG.items() if k not in apart})


def _extend_call(patch: Patch, item: Value, config: dict[str, str]) -> None:
    assert item.key
    text, mark = patch.text, item.text[0]
    lead = text[text.rfind("\n", 0, item.key.start) + 1 : item.key.start]
    comma = ", " if lead.strip() else f",\n{lead}"
    # The new entries are spelled as this one is, in a call or in a dictionary.
    spelling = text[item.key.start : item.start]
    entries = (spelling.replace("materialized", k) + mark + v + mark for k, v in config.items())
    patch.replace(DYNAMIC_TABLE, item.start, item.end, comma.join(entries)[len(spelling) :])
