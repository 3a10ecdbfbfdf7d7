# All cases are files of one project, with `shared`. `has` and `lacks` are looked for, with white
# space collapsed, in the file `in` (by default the case's model) before its SQL is converted.
# `open` lists the Dataform rules that leave work in the case's file, each with its level and line.
shared:
  workflow_settings.yaml: |
    defaultProject: acme-prod
    defaultDataset: shop
    defaultAssertionDataset: checks
    vars: {env: prod, region: eu, days: "3", strict: "false"}
  includes/util.js: |
    const env = dataform.projectConfig.vars.env;
    const LIMIT = 100;
    const PAID = "status IN ('paid', 'sent')";
    const net = (gross, taxRate) => `${gross} - ${gross} * ${taxRate}`;
    const whole = (column) => `TIMESTAMP_DIFF(${column}, t, HOUR)`;
    const loud = (word) => `'${word.toUpperCase()}'`;
    const either = (column) => column === "a" ? "1" : `${column}`;
    const sample = env === "dev" ? "AND id < 10" : "";
    const day = (back) => new Date(Date.now() - back * 864e5).toISOString().slice(0, 10);
    module.exports = {LIMIT, PAID, net, whole, loud, either, sample, day};
  includes/deep/names.js: 'module.exports = {column: require("../../columns.json").first}'
  columns.json: '{"first": "from_json_file"}'
  definitions/orders.sqlx: |
    config { type: "table", assertions: { nonNull: ["id"] } }
    SELECT 1 AS id
  definitions/sources.js: |
    declare({schema: "raw", name: "events"});
    declare({schema: "raw_us", name: "events"});
    declare({schema: "raw", name: "users"});
    declare({schema: "raw", name: "users"});

cases:
  every_form_of_ref:
    sqlx: |
      config { type: "view" }
      SELECT * FROM ${ref("orders")}, ${ref("raw", "events")}, ${ref(["raw_us", "events"])},
      ${ref({name: "users", dataset: "raw"})}, ${ref("acme-prod", "shop", "orders")}
    has: >-
      FROM {{ ref('orders') }}, {{ source('raw', 'events') }}, {{ source('raw_us', 'events') }},
      {{ source('raw', 'users') }}, {{ ref('orders') }}
    lacks: depends_on
  resolve_adds_no_edge:
    sqlx: |
      config { type: "view" }
      SELECT '${name()}' FROM ${resolve("orders")}, ${resolve("users")}
    has: "'{{ this.name }}' FROM {{ resolve('orders') }}, {{ resolve('raw', 'users') }}"
    lacks: [ref(, source(]
  dependencies_are_hints:
    sqlx: 'config { type: "view", dependencies: ["shop.orders"] } SELECT 1'
    has: "-- depends_on: {{ ref('orders') }}"
  ref_in_a_branch_is_hinted:
    sqlx: |
      config { type: "incremental" }
      SELECT 1 ${when(incremental(), `FROM ${ref("orders")}`)}
    has: ["-- depends_on: {{ ref('orders') }}", "1 {% if is_incremental() %}FROM"]
  ambiguous_ref:
    sqlx: |
      config { type: "view" }
      SELECT * FROM ${ref("events")}
    open: [[dataform-javascript, manual, 1], [dataform-javascript, manual, 2]]
  unknown_ref_becomes_a_source:
    sqlx: |
      config { type: "view" }
      SELECT * FROM ${ref("elsewhere", "nobody")}
    has: "{{ source('elsewhere', 'nobody') }}"
    open: [[dataform-missing-action, manual, 2]]
  comments_stay_and_are_not_evaluated:
    sqlx: |
      /* Licence */
      config { type: "view" /* why } */ }
      -- ${ref("gone")} isn't read
      SELECT 1 /* ${gone} */
    has: ["/* Licence */ {# why } #} {{ config(", "-- ${ref(\"gone\")} isn't read", "/* ${gone} */"]
  braces_are_not_jinja:
    sqlx: |
      config { type: "view" }
      SELECT '{{ x }}', r'\d{2}', "config { }", '{${dataform.projectConfig.vars.region}}'
    has: >-
      '{% raw %}{{{% endraw %} x }}', r'\d{2}', "config { }",
      '{% raw %}{{% endraw %}{{ var('region') }}}'
  names:
    sqlx: 'config { type: "table", name: "my-name", schema: "other", tags: ["a"] } SELECT 1'
    in: models/my_name.sql
    has: "config(materialized='table', schema='other', alias='my-name', tags=['a'])"
  keyword_as_a_name:
    js: 'publish("order", "SELECT 1")'
    in: dbt_project.yml
    has: "quoting: identifier: true"
  namesakes:
    js: 'for (const schema of ["sales_eu", "sales_us"]) publish("twin", {schema}).query("SELECT 1")'
    in: models/us__twin.sql
    has: "schema='sales_us', alias='twin'"
  duplicate_action:
    js: |
      publish("again").query("SELECT 1");
      publish("again").query("SELECT 2");
    open: [[dataform-unconverted-action, manual, 2]]
  disabled_and_unused:
    sqlx: 'config { type: "table", disabled: true } SELECT 1'
    has: "materialized='table', enabled=false"
  disabled_but_read:
    js: |
      publish("disabled_but_read", {type: "table"}).disabled().query("SELECT 1");
      publish("its_reader", (ctx) => `SELECT * FROM ${ctx.ref("disabled_but_read")}`);
    has: materialized='disabled'
    lacks: enabled=
  incremental_settings:
    sqlx: |
      config { type: "incremental", uniqueKey: ["id"], protected: true, onSchemaChange: "EXTEND",
        bigquery: { partitionBy: "TIMESTAMP_TRUNC(at, HOUR)",
          updatePartitionFilter: `n > ${dataform.projectConfig.vars.days}` } }
      SELECT 1
    has:
      - "partition_by={'field': 'at', 'data_type': 'timestamp', 'granularity': 'hour'}"
      - "unique_key=['id'], on_schema_change='append_new_columns', full_refresh=false"
      - incremental_predicates=["DBT_INTERNAL_DEST.n > " ~ var('days')]
  filter_without_a_key_does_nothing:
    sqlx: 'config { type: "incremental", bigquery: { updatePartitionFilter: "n > 1" } } SELECT 1'
    lacks: [predicates, full_refresh]
  overwrite:
    sqlx: |
      config { type: "incremental", incrementalStrategy: "INSERT_OVERWRITE",
        bigquery: { partitionBy: "RANGE_BUCKET(n, GENERATE_ARRAY(0, 100, 10))" } }
      SELECT 1
    has: ["'range': {'start': 0, 'end': 100, 'interval': 10}", strategy='insert_overwrite']
  lost_settings:
    sqlx: |
      config { type: "table", bigquery: {
        additionalOptions: { expiration_timestamp: "x", friendly_name: "y" },
        iceberg: { bucketName: "b" } } }
      SELECT 1
    open: [[dataform-setting, manual, 2], [dataform-setting, manual, 3]]
  branches_keep_brackets_whole:
    sqlx: |
      config { type: "incremental" }
      SELECT ${!incremental() ? "f(a, 1)" : "g(b, 1)"} AS x, ${when(!incremental(), "y")}
    has: "{% if is_incremental() %}g(b, 1) AS x, {% else %}f(a, 1) AS x, y{% endif %}"
  incremental_where:
    js: 'publish("incremental_where").type("incremental").query("SELECT 1 AS n").where("n > 0")'
    has: "SELECT * FROM ( SELECT 1 AS n ) AS subquery {% if is_incremental() %}WHERE n > 0"

  hooks:
    sqlx: |
      config { type: "incremental" }
      pre_operations { ${when(incremental(), `DELETE FROM ${self()} WHERE a = ';'`)} }
      SELECT 1
      post_operations {
        UPDATE ${self()} SET a = "x" WHERE TRUE;
        DELETE FROM ${self()} WHERE b
        ---
        SELECT 2
      }
    has:
      - pre_hook=[ "{% if is_incremental() %}DELETE FROM {{ this }} WHERE a = ';'{% endif %}", ]
      - post_hook=[ 'UPDATE {{ this }} SET a = "x" WHERE TRUE', "DELETE FROM {{ this }} WHERE b", "SELECT 2", ]
  checkpoint_is_inlined:
    sqlx: |
      config { type: "incremental" }
      pre_operations {
        DECLARE since DEFAULT (${when(incremental(), `SELECT MAX(at) FROM ${self()}`, "SELECT 0")})
      }
      SELECT since, 'since' AS label
      FROM t WHERE at IS DISTINCT FROM since
    has: ["{% if is_incremental() %}MAX(at) FROM {{ this }}", ") AS since, 'since' AS label", "DISTINCT FROM (SELECT"]
    lacks: [DECLARE, hook]
  checkpoint_before_a_delete_is_stored:
    sqlx: |
      config { type: "incremental" }
      pre_operations {
        DECLARE since DEFAULT (SELECT MAX(at) FROM ${self()});
        DELETE FROM ${self()} WHERE at >= since
      }
      SELECT * FROM t WHERE at >= since
    has:
      - "{{ this.name }}__since AS SELECT (SELECT MAX(at) FROM {{ this }}) AS since"
      - FROM t WHERE at >= (SELECT since FROM {{ this.schema }}.{{ this.name }}__since)
      - post_hook=[ "DROP TABLE IF EXISTS {{ this.schema }}.{{ this.name }}__since", ]
  constants_are_inlined:
    sqlx: |
      BEGIN
      DECLARE a, b INT64 DEFAULT 2;
      DECLARE rate FLOAT64 DEFAULT 1;
      DECLARE unset STRING;
      SET b = a + 1;
      DELETE FROM t WHERE x > b * RATE;
      INSERT INTO t SELECT f(a, 1), unset FROM u LIMIT a;
      END;
    has: >-
      }} DELETE FROM t WHERE x > CAST(2 + 1 AS INT64) * CAST(1 AS FLOAT64);
      INSERT INTO t SELECT f(2, 1), CAST(NULL AS STRING) AS unset FROM u LIMIT 2;
    lacks: [BEGIN, END]
  constant_is_no_position:
    sqlx: 'DECLARE n DEFAULT 2; SELECT a, b FROM t ORDER BY n LIMIT n'
    has: ORDER BY CAST(2 AS INT64) LIMIT 2
  variable_in_a_vars_branch:
    sqlx: |
      DECLARE n DEFAULT 2;
      DELETE FROM t WHERE ${dataform.projectConfig.vars.env === "prod" ? "a > n" : "TRUE"}
    has: WHERE a > 2
    open: [[dataform-fixed-input, review, 2]]
  insert_columns_are_not_variables:
    sqlx: |
      DECLARE day DEFAULT DATE '2024-01-01';
      INSERT INTO t (id, day) VALUES (1, day);
      SELECT DATE_ADD(d, INTERVAL 1 DAY), DATE_DIFF(a, b, DAY), EXTRACT(DAY FROM day);
    has:
      - INSERT INTO t (id, day) VALUES (1, DATE '2024-01-01')
      - INTERVAL 1 DAY), DATE_DIFF(a, b, DAY), EXTRACT(DAY FROM DATE '2024-01-01')
    open: [[dataform-variable, review, 1]]
  variable_named_like_a_column:
    sqlx: |
      DECLARE total DEFAULT 1;
      SELECT x AS y FROM (SELECT 2 AS total) WHERE total > 1;
    open: [[dataform-variable, review, 1]]
  variable_in_a_merge_condition:
    sqlx: |
      config { type: "incremental", uniqueKey: ["id"],
        bigquery: { updatePartitionFilter: "at >= since" } }
      pre_operations { DECLARE since DEFAULT (SELECT MAX(at) FROM ${self()}) }
      SELECT 1 AS id
    open: [[dataform-variable, manual, 2]]
  temp_table:
    sqlx: |
      CREATE TEMP TABLE fresh AS SELECT 1 AS id;
      INSERT INTO t SELECT fresh.id, 'FROM fresh' FROM fresh JOIN fresh f USING (id);
    has:
      - CREATE TABLE {{ this.schema }}.{{ this.name }}__fresh AS SELECT 1
      - >-
        SELECT fresh.id, 'FROM fresh' FROM {{ this.schema }}.{{ this.name }}__fresh AS fresh
        JOIN {{ this.schema }}.{{ this.name }}__fresh f USING (id); DROP TABLE IF EXISTS
  temp_function:
    sqlx: |
      config { type: "table" }
      pre_operations { CREATE TEMP FUNCTION twice(x INT64) AS (x * 2); }
      SELECT twice(1) AS n
    has: sql_header='CREATE TEMP FUNCTION twice(x INT64) AS (x * 2);'
    lacks: pre_hook
  control_flow_is_left:
    sqlx: |
      DECLARE n DEFAULT 1;
      IF n > 0 THEN DELETE FROM t WHERE TRUE; END IF;
    has: DECLARE n DEFAULT 1; IF n > 0 THEN DELETE FROM t WHERE TRUE; END IF;
    open: [[dataform-control-flow, manual, 2]]

  assertions:
    sqlx: |
      config { type: "view", description: "Has {{ braces }}", columns: {a: {columns: {b: "Inner"}}},
        assertions: { uniqueKeys: [["id"], ["may_be_null"]], nonNull: ["id", "a.b"] } }
      SELECT 1
    in: models/_properties.yml
    has:
      - "- name: id data_tests: - unique - not_null"
      - "- unique_key: arguments: combination_of_columns: - may_be_null"
      - "condition: a.b IS NOT NULL"
      - "- name: a.b description: Inner"
      - Has {% raw %}{{{% endraw %} braces }}
  assertion_file:
    sqlx: 'config { type: "assertion", tags: ["qa"] } SELECT * FROM ${ref("orders")}'
    in: tests/assertion_file.sql
    has: "{{ config(tags=['qa']) }} SELECT * FROM {{ ref('orders') }}"
  waits_for_assertions:
    js: |
      declare({name: "watched"});
      assert("watchman", (ctx) => `SELECT * FROM ${ctx.ref("watched")}`);
      publish("waits_for_assertions", {dependOnDependencyAssertions: true})
        .query((ctx) => `SELECT * FROM ${ctx.ref("watched")}`);
    has: "-- depends_on: {{ ref('watchman') }}"
  waits_for_a_tables_own_assertion:
    sqlx: 'config { type: "view", dependencies: ["shop_orders_assertions_rowConditions"] } SELECT 1'
    has: "-- depends_on: {{ ref('orders') }}"
  unit_test:
    js: |
      publish("tested", {dependencies: ["users"]}).query((ctx) => `SELECT id FROM ${ctx.ref("orders")}`);
      test("one row").dataset("tested").input("orders", "SELECT 7 AS id").expect("SELECT 7 AS id");
    in: models/_properties.yml
    has:
      - "- name: one_row model: tested"
      - "- input: ref('orders') format: sql rows: | SELECT 7 AS id"
      - "- input: source('raw', 'users') format: sql"
  unit_test_with_no_input:
    sqlx: 'config { type: "test", dataset: "tested" } SELECT 1'
    open: [[dataform-unconverted-action, manual, 1]]

  helpers:
    sqlx: |
      config { type: "view" }
      SELECT ${util.net("price", 2)} FROM t WHERE ${util.PAID} LIMIT ${util.LIMIT}
    has: SELECT {{ util_net("price", 2) }} FROM t WHERE {{ util_paid() }} LIMIT {{ var('limit') }}
    lacks: Expanded
  macro_text:
    sqlx: 'config { type: "view" } SELECT ${util.net("a", "b")}'
    in: macros/util.sql
    has: "{% macro util_net(gross, tax_rate) -%} {{ gross }} - {{ gross }} * {{ tax_rate }}"
  helpers_that_are_expanded:
    sqlx: |
      config { type: "view" }
      SELECT ${util.loud("a")}, ${util.either("b")}, ${util.whole("c")}, ${util.net("d / 2", 1)}
    has:
      - SELECT 'A', b, TIMESTAMP_DIFF(c, t, HOUR), d / 2 - d / 2 * 1
      - "helpers_that_are_expanded.sqlx: util.loud(), util.either(), util.whole(), util.net()."
  required_files:
    sqlx: |
      config { type: "view" }
      js { const { column } = require("includes/deep/names"); }
      SELECT ${column}
    has: SELECT from_json_file
  vars:
    js: |
      const { vars } = dataform.projectConfig;
      publish("vars", {schema: `mart_${vars.region}`})
        .query(`SELECT 'eu', '${vars.region}' FROM t WHERE TRUE ${util.sample}`);
    has:
      - schema='mart_' ~ var('region')
      - "'eu', '{{ var('region') }}' FROM t WHERE TRUE {% if var('env') == 'dev' %}AND id < 10{% endif %}"
  var_chooses_a_schema:
    sqlx: |
      config { type: "view", schema: dataform.projectConfig.vars.env == "prod" ? "live" : "scratch" }
      SELECT ${when(dataform.projectConfig.vars.strict === "true", 1, 0)}
    has:
      - schema=('scratch' if var('env') != 'prod' else 'live')
      - "{% if var('strict') | lower == 'true' %}1{% else %}0{% endif %}"
  var_in_arithmetic:
    sqlx: |
      config { type: "view" }
      SELECT ${dataform.projectConfig.vars.days * 24}
    has: SELECT 72
    open: [[dataform-fixed-input, review, 2]]
  var_disables:
    sqlx: 'config { type: "view", disabled: dataform.projectConfig.vars.env === "dev" } SELECT 1'
    open: [[dataform-fixed-input, review, 1]]
  var_adds_an_action:
    js: 'if (dataform.projectConfig.vars.env === "dev") publish("only_in_dev").query("SELECT 1")'
    open: [[dataform-fixed-input, review, 1]]
  schema_in_text:
    js: 'publish("schema_in_text", (ctx) => `SELECT * FROM ${ctx.schema()}.other`)'
    has: FROM shop{{ schema_suffix() }}.other
  dates:
    sqlx: |
      config { type: "view" }
      SELECT '${util.day(3)}', '${util.day(0).slice(0, 8)}01', '${util.day(0).replaceAll("-", "")}', '2024-02-29'
    has: >-
      '{{ run_date('%Y-%m-%d', days=-3) }}', '{{ run_date('%Y-%m') }}-01',
      '{{ run_date('%Y%m%d') }}', '2024-02-29'
  clock_with_no_formula:
    sqlx: |
      config { type: "view" }
      SELECT ${util.day(0) && Date["now"]()},
      ${Math["random"]()}
    open: [[dataform-fixed-time, manual, 2], [dataform-fixed-time, manual, 3]]
  failed_placeholder:
    sqlx: |
      config { type: "view" }
      SELECT 1,
      ${nothing.here("x")}
    has: "SELECT 1, {{ unconverted('nothing.here(\"x\")') }}"
    open: [[dataform-javascript, manual, 3]]
  package:
    js: |
      // Not installed.
      require("some-package")({});
    open: [[dataform-javascript, manual, 2]]
  notebook:
    js: 'notebook({filename: "report.ipynb"})'
    open: [[dataform-unconverted-action, manual, 1]]
  no_query:
    sqlx: 'config { type: "table" }'
    open: [[dataform-unconverted-action, manual, 1]]
