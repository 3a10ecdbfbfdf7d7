"""Sources, column types and the SQL that YAML holds."""

import pytest

from migrator.changes.findings import Rule
from migrator.dbt.yaml_rules import embedded_sql
from migrator.dbt.yaml_rules.check import check_yaml
from migrator.dbt.yaml_text import read_yaml
from migrator.template.tags import find_tags
from tests.dbt.repository import Repository, profile

RULE = Rule("test", why="A test.")


def rewrite(text, path="models/p.yml"):
    return Repository({path: text, "models/m.sql": "", "profiles.yml": profile("p-1")}).rewrite()


def column(properties):
    return f"models: [{{name: m, columns: [{{name: c, {properties}}}]}}]"


def table(properties, shared=""):
    return f"sources: [{{name: s, {shared}tables: [{{{properties}}}]}}]"


@pytest.fixture
def converted(monkeypatch):
    """Collect the texts that are taken for SQL."""
    texts = []

    def collect(patch, context):
        texts.append(patch.text.rpartition(" where ")[2])

    monkeypatch.setattr(embedded_sql, "convert_template", collect)
    return texts


@pytest.mark.parametrize(
    ("text", "sql"),
    [
        (column("tests: [{unique: {where: a > 1}}]"), ["a > 1"]),
        (column("data_tests: [{unique: {config: {where: a > 1}}}]"), ["a > 1"]),
        (column("tests: [{test_name: t, arguments: {row_condition: a > 1}}]"), ["a > 1"]),
        (column("tests: [{dbt_utils.expression_is_true: {expression: '> 1'}}]"), ["c > 1"]),
        (column("tests: [{between: {min_value: a - 1, max_value: 2}}]"), ["a - 1"]),
        (column("tests: [{own: {x: [date(a), New (York)], name: date(a)}}]"), ["date(a)"]),
        (column("tests: [{accepted_values: {values: [date(a)]}}]"), []),
        (column("tests: [{accepted_values: {values: [date(a)], quote: false}}]"), ["date(a)"]),
        (column("tests: [not_null, {relationships: {to: ref('m'), field: id}}]"), []),
        (column("description: date(a), meta: {where: a > 1}"), []),
        (
            table("name: t, loaded_at_field: date(a)", "freshness: {filter: a > 1}, "),
            ["a > 1", "date(a)"],
        ),
        (table("name: t, config: {loaded_at_query: select 1}"), ["select 1"]),
        (
            "unit_tests: [{given: [{format: sql, rows: select 1}], expect: {rows: [{a: b c}]}}]",
            ["select 1"],
        ),
        ("unit_tests: [{overrides: {macros: {now: timestamp(a), b: c d}}}]", ["timestamp(a)"]),
        ("semantic_models: [{measures: [{expr: a / b}, {expr: a}]}]", ["a / b"]),
        ("snapshots: [{name: s, relation: ref('m'), tests: [{t: {where: a > 1}}]}]", ["a > 1"]),
        ("a: &t {where: a > 1}\n" + column("tests: [{x: *t}, {y: {<<: *t}}]"), ["a > 1"]),
    ],
)
def test_what_is_taken_for_sql(text, sql, converted):
    rewrite(text)
    assert converted == sql


def test_sql_in_the_project_file(converted):
    text = "name: a\nvars: {a: {b: [date(x)]}, c: US (east), d: \"{{ ref('m') }}\"}\n"
    rewrite(text + "data_tests: {+where: a > 1}", "dbt_project.yml")
    assert converted == ["date(x)", "a > 1"]


def test_a_rewrite_that_moves_the_column_is_left_to_a_person(monkeypatch):
    def wrap(patch, context):
        patch.replace(RULE, 0, len(patch.text), f"f({patch.text})")

    monkeypatch.setattr(embedded_sql, "convert_template", wrap)
    text = column("tests: [{dbt_utils.expression_is_true: {expression: '> 1'}}]")
    repository = rewrite(text)
    assert repository["models/p.yml"] == text
    assert [rule for rule, *_ in repository.findings()] == ["column-test-condition"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("int64", "bigint"),
        ("INTEGER", "BIGINT"),
        ("float", "double"),
        ("'string'", "varchar"),
        ("numeric", "decimal(38,9)"),
        ("array<int64>", "array<bigint>"),
        ("date", "date"),
        ("record", "record"),
    ],
)
def test_data_type(before, after):
    block = f"models:\n- name: m\n  columns:\n  - name: c\n    data_type: {before}\n"
    for text in (block, column(f"data_type: {before}")):
        [model] = read_yaml(rewrite(text)["models/p.yml"])["models"]
        assert [c["data_type"].text for c in model["columns"]] == [after]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("name: a-b", "name: a-b, identifier: a_b"),
        ("name: t, identifier: a b", "name: t, identifier: a_b"),
        ("name: order", "name: order, quoting: {identifier: true}"),
        ("name: 2024_sales", "name: 2024_sales, quoting: {identifier: true}"),
        ("name: order, quoting: {identifier: false}", "name: order, quoting: {identifier: false}"),
        ("name: t, quoting: {dataset: true}", "name: t, quoting: {schema: true}"),
        (
            "name: t, identifier: '{{ target.dataset }}'",
            "name: t, identifier: '{{ target.schema }}'",
        ),
    ],
)
def test_source_tables(before, after):
    assert rewrite(table(before))["models/p.yml"] == table(after)


FRESH = "freshness: {warn_after: {count: 1, period: day}}"


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (table("name: t, identifier: events_*"), ["wildcard-source"]),
        (table("name: t, external: {location: a}"), ["external-source"]),
        (table("name: INFORMATION_SCHEMA.JOBS"), ["metadata-source"]),
        (table("name: ventes_été"), ["source-table-name"]),
        (table("name: t}, {name: u, identifier: T"), ["names-differ-in-case"]),
        (table("name: t}, {name: u", f"{FRESH}, "), ["freshness-from-metadata"]),
        (table(f"name: t, config: {{{FRESH}}}"), ["freshness-from-metadata"]),
        (table("name: t, loaded_at_field: a", f"{FRESH}, "), []),
        (table("name: t, freshness: null", f"{FRESH}, "), []),
        (column("policy_tags: [a]"), ["policy-tags"]),
        (column("policy_tags: []"), []),
        (column("constraints: [{type: not_null}]"), ["not-null-constraint"]),
        (column("constraints: [{type: not_null}], tests: [not_null]"), []),
        (column("constraints: [{type: primary_key}]"), []),
        ("unit_tests: [{given: [{rows: [{a: struct(1 as b)}]}]}]", ["nested-fixture-value"]),
        (
            "models: [{name: m, columns: [{name: a.b}],"
            " config: {materialized: table, persist_docs: {columns: true}}}]",
            ["nested-column-docs"],
        ),
        ("models: [{name: m, columns: [{name: a.b}], config: {materialized: table}}]", []),
    ],
)
def test_what_is_reported(text, rules):
    assert [rule for rule, *_ in rewrite(text).findings()] == rules


def test_edits_that_would_break_the_yaml_are_not_made():
    text = "a: &x 1\nb: *x\n"
    repository = rewrite(text)
    repository.draft.patch("models/p.yml").edit(RULE, 0, len("a: &x 1\n"), "")
    check_yaml(repository.draft)
    assert repository["models/p.yml"] == text
    assert repository.findings() == [("yaml-would-break", "models/p.yml", 1)]


def test_a_tests_sql_knows_the_types_of_its_models_columns(monkeypatch):
    kinds = []

    def ask(patch, context):
        [model] = find_tags(patch.text)
        kinds.append(context.world.relation(model).column("c").type().kind)

    monkeypatch.setattr(embedded_sql, "convert_template", ask)
    rewrite(column("data_type: float64, tests: [{unique: {where: c > 1}}]"))
    assert kinds == ["FLOAT64"]
