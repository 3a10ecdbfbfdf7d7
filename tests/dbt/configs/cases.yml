# `path` is models/m.sql unless given. With no `after`, the text must stay as it is.
# `open` lists the findings that leave work: line, level and rule.

tuning keys go with one comma each:
  before: |
    {{ config(
        cluster_by=["a", "b"],
        materialized="table",
        labels={"team": "x"},
        tags="daily",
        require_partition_filter=true,
    ) }}
  after: |
    {{ config(
        materialized="table",
        tags="daily",
    ) }}
leading commas:
  before: |
    {{ config(alias='a'
      , cluster_by='b'
      , tags='c') }}
  after: |
    {{ config(alias='a'
      , tags='c') }}
an emptied call goes:
  before: "{{\n  config(cluster_by='a')\n}}\n\nselect 1\n"
  after: "select 1\n"
an emptied call within other code stays valid:
  before: "{{ config(cluster_by='a') if big }}"
  after: "{{ config({}) if big }}"
a dictionary as the argument:
  before: "{{ config({'dataset': 'a', 'labels': {'b': 'c'}}) }}"
  after: "{{ config({'schema': 'a'}) }}"
a config that Jinja reads stays:
  before: "{{ config(labels={'a': 'b'}) }} select '{{ config.get('labels') }}'"
a config that a selector reads stays:
  beside: {selectors.yml: "selectors: [{name: s, definition: 'config.labels.a:b'}]"}
  before: "{{ config(labels={'a': 'b'}) }}"
other calls and comments are no configs:
  before: "{# {{ config(cluster_by='a') }} #} {{ my_config(cluster_by='a', project='p') }}"
meta is the user's:
  before: "{{ config(meta={'labels': 1, 'project': 'p'}, cluster_by='a') }}"
  after: "{{ config(meta={'labels': 1, 'project': 'p'}) }}"
what the generated macros read stays:
  before: >
    {{ config(materialized='incremental', incremental_strategy='insert_overwrite',
    partition_by={'field': 'ts', 'data_type': 'timestamp', 'granularity': 'month'},
    unique_key=['a', 'b'], contract={'enforced': true}) }}
ingestion time:
  before: "{{ config(partition_by={'field': 'd', 'time_ingestion_partitioning': true}) }}"
  open: [1 review ingestion-time-partitions]
no ingestion time:
  before: "{{ config(partition_by={'field': 'd', 'time_ingestion_partitioning': false}) }}"
protection and expiry:
  before: |
    {{ config(
      hours_to_expiration=6,
      partition_expiration_days=none,
      grant_access_to=[{'project': 'p', 'dataset': 'd'}],
      kms_key_name='key',
      grants={'roles/bigquery.dataViewer': ['group:a@example.com']},
      enable_change_history=true,
    ) }}
  open:
    - 2 manual expiry-config
    - 4 manual protection-config
    - 5 manual protection-config
    - 6 manual iam-grant
    - 7 review bigquery-storage-config
a materialized view:
  before: "{{ config(materialized='materialized_view', enable_refresh=true, max_staleness='x') }}"
  after: "{{ config(materialized='view') }}"
  open: [1 review materialized-view]
the only project drops out:
  before: "{{ config(project='my-project', dataset='d') }}"
  after: "{{ config(schema='d') }}"
the target's names:
  before: "{{ config(project=target.project) }}"
  after: "{{ config(database=target.database) }}"
a table's name:
  before: "{{ config(alias='daily-sales') }}"
  after: "{{ config(alias='daily_sales') }}"
a file name that is no table name:
  path: models/daily-sales.sql
  before: select 1
  open: [1 manual model-table-name]
other warehouses keep their configs:
  before: |
    {{ config(cluster_by='a') }}
    {% if target.type == 'snowflake' %}{{ config(sql_header='alter session') }}
    {% elif target.type == 'bigquery' %}{{ config(hours_to_expiration=1) }}
    {% else %}{{ config(dataset='d') }}{% endif %}
  open: [3 manual expiry-config]
other warehouses get no pin:
  path: dbt_project.yml
  beside: {profiles.yml: "shop: {outputs: {a: {type: bigquery}, b: {type: duckdb}}}"}
  before: "name: shop\nprofile: shop\nmodels:\n"
  after: |
    name: shop
    profile: shop
    models:
      +pre-hook: "{{ 'set cz.sql.timezone = UTC' if target.type == 'clickzetta' else '' }}"
a dictionary that is spread:
  before: "{% set more = {'dataset': 'd', 'labels': {}, 'kms_key_name': 'k'} %}{{ config(**more) }}"
  after: "{% set more = {'schema': 'd', 'labels': {}, 'kms_key_name': 'k'} %}{{ config(**more) }}"
  open: [1 manual protection-config]
a config macro keeps its arguments:
  before: "{{ config(**mine(dataset='d', cluster_by='a', hours_to_expiration=1)) }}"
  open: [1 manual expiry-config]
a config macro's dictionary:
  path: macros/mine.sql
  beside: {models/m.sql: "{{ config(**mine()) }}"}
  before: |
    {% macro mine() %}{{ return({'dataset': 'd'}) }}{% endmacro %}
    {% macro other() %}{{ return({'dataset': 'd'}) }}{% endmacro %}
  after: |
    {% macro mine() %}{{ return({'schema': 'd'}) }}{% endmacro %}
    {% macro other() %}{{ return({'dataset': 'd'}) }}{% endmacro %}

the SQL of predicates:
  before: >
    {{ config(incremental_predicates=["DBT_INTERNAL_DEST.a > cast(b as float64)"]) }}
  after: >
    {{ config(incremental_predicates=["DBT_INTERNAL_DEST.a > cast(b as double)"]) }}
a hook that Jinja joins and chooses:
  before: >
    {{ config(post_hook='select cast(' ~ var('a') ~ ' as float64)' if big else []) }}
  after: >
    {{ config(post_hook='select cast(' ~ var('a') ~ ' as double)' if big else []) }}
a script becomes a list:
  before: >
    {{ config(pre_hook="delete from a where s = ';'; delete from {{ this }} where true;") }}
  after: >
    {{ config(pre_hook=["delete from a where s = ';'", "delete from {{ this }} where true"]) }}
a script within a list:
  before: |
    {{ config(post_hook=[
        'select 1; select 2; -- why',
        'select 3;',
    ]) }}
  after: |
    {{ config(post_hook=[
        'select 1',
        'select 2 -- why',
        'select 3;',
    ]) }}
a script that Jinja shapes is split when it runs:
  before: >
    {{ config(post_hook="{% if big %}select 1; select 2{% endif %}") }}
row access policies:
  before: |
    {{ config(
      pre_hook="DROP ALL ROW ACCESS POLICIES ON {{ this }}",
      post_hook=['CREATE ROW ACCESS POLICY p ON {{ this }} FILTER USING (TRUE)',
                 'GRANT `roles/bigquery.dataViewer` ON TABLE {{ this }} TO "allUsers"'],
    ) }}
  after: |
    {{ config(
      post_hook=['CREATE ROW ACCESS POLICY p ON {{ this }} FILTER USING (TRUE)',
                 'GRANT `roles/bigquery.dataViewer` ON TABLE {{ this }} TO "allUsers"'],
    ) }}
  open: [3 manual row-access-policy, 4 manual iam-grant]
dropping policies among other hooks:
  before: "{{ config(pre_hook=['drop all row access policies on a.b', 'select 1']) }}"
  after: "{{ config(pre_hook=['select 1']) }}"

temporary functions:
  before: |
    {{ config(sql_header="CREATE TEMP FUNCTION half(x FLOAT64, s struct<a bool, b bool>) AS (x);
      CREATE TEMP FUNCTION again() RETURNS FLOAT64 AS (half(1, NULL));") }}
    select HALF(a, b), t.half, 'half(1)' -- half(2)
  after: |
    {{ config(pre_hook=["CREATE OR REPLACE FUNCTION {{ this.schema }}.{{ this.name }}__half(x DOUBLE, s struct<a:boolean, b:boolean>) RETURN (x)", "CREATE OR REPLACE FUNCTION {{ this.schema }}.{{ this.name }}__again() RETURNS DOUBLE RETURN ({{ this.schema }}.{{ this.name }}__half(1, NULL))"]) }}
    select {{ this.schema }}.{{ this.name }}__HALF(a, b), t.half, 'half(1)' -- half(2)
a header beside a pre-hook:
  before: >
    {{ config(sql_header='create temp function one() as (1);', pre_hook='select 2') }}
  after: >
    {{ config(pre_hook=['create or replace function {{ this.schema }}.{{ this.name }}__one() return (1)', 'select 2']) }}
a header in the project file renames the calls in its models:
  beside:
    dbt_project.yml: "name: shop\nmodels:\n  +sql_header: create temp function one() as (1);\n"
  before: select one()
  after: select {{ this.schema }}.{{ this.name }}__one()
a JavaScript function:
  before: |
    {% call set_sql_header(config) %}
    create temp function f(x string) returns string language js as """return x;""";
    {% endcall %}
    select f('a')
  open: [1 manual sql-header]
a function of any type:
  before: "{{ config(sql_header='create temp function f(x any type) as (x);') }} select f(1)"
  open: [1 manual sql-header]
a variable:
  before: "{{ config(sql_header='declare n int64 default 1;') }}"
  open: [1 manual sql-header]
a header that a macro writes:
  before: "{{ config(sql_header=my_header()) }}"
  open: [1 manual sql-header]
a header that reads the model's variable:
  before: "{% call set_sql_header(config) %}create temp function f() as ({{ n }});{% endcall %}"
  open: [1 manual sql-header]

the greatest partition:
  before: |
    {{ config(partition_by={'field': 'd'}) }}
    select 1 from t where d > _dbt_max_partition -- _dbt_max_partition
    {{ since("d > _dbt_max_partition") | trim }}
  after: |
    {{ config(partition_by={'field': 'd'}) }}
    select 1 from t where d > (select max(d) from {{ this }}) -- _dbt_max_partition
    {{ since(("d > (select max(d) from " ~ this ~ ")")) | trim }}
the greatest partition in a macro:
  path: macros/since.sql
  before: "{% macro since() %}d > _dbt_max_partition{% endmacro %}"
  after: >-
    {% macro since() %}d > (select max({{ config.get('partition_by').field }}) from
    {{ this }}){% endmacro %}
the greatest partition in a join:
  before: select 1 from a join b on a.d > _dbt_max_partition
  open: [1 manual max-partition]
a table that reads itself:
  before: "{{ config(materialized='table') }} select * from {{ this }}"
  open: [1 manual table-reads-itself]
a materialization for BigQuery:
  path: macros/own.sql
  before: "{% materialization own, adapter='bigquery' %}{% endmaterialization %}"
  open: [1 manual bigquery-materialization]
relations' names as values:
  before: |
    {{ dbt_utils.union_relations([a, b], source_column_name=None) }}
    {{ dbt_utils.union_relations([a, b]) }}
  open: [2 review relation-names-as-values]
event time that may be a date:
  path: models/input.sql
  beside:
    models/m.sql: >
      {{ config(materialized='incremental', incremental_strategy='microbatch') }}
      select * from {{ ref('input') }}
  before: "{{ config(event_time='at') }}"
  open: [1 review microbatch-event-time]

the pin goes first, and only where there are nodes:
  path: dbt_project.yml
  beside: {seeds/s.csv: "a\n1\n"}
  before: |
    name: shop
    models:  # all
        shop:
            +labels:  # for billing
                team: x
            +dataset: d
            labels:
                +materialized: table
            meta: {project: p}
  after: |
    name: shop
    models:  # all
        +pre-hook: set cz.sql.timezone = UTC
        shop:
            # for billing
            +schema: d
            labels:
                +materialized: table
            meta: {project: p}
    seeds:
      +pre-hook: set cz.sql.timezone = UTC
the pin in an empty section:
  path: dbt_project.yml
  before: "name: shop\nmodels:\n"
  after: "name: shop\nmodels:\n  +pre-hook: set cz.sql.timezone = UTC\n"
the pin in a flow section:
  path: dbt_project.yml
  before: "name: shop\nmodels: {+labels: {a: b}}\n"
  after: "name: shop\nmodels: {+pre-hook: set cz.sql.timezone = UTC}\n"
the pin in place of the only config:
  path: dbt_project.yml
  before: "name: shop\nmodels:\n  +cluster_by: a\n"
  after: "name: shop\nmodels:\n  +pre-hook: set cz.sql.timezone = UTC\n"
the pin before other hooks:
  path: dbt_project.yml
  before: |
    name: shop
    models:
      +pre_hook:
        - "{{ first() }}"  # why
        - select 2
  after: |
    name: shop
    models:
      +pre_hook:
        - "set cz.sql.timezone = UTC"
        - "{{ first() }}"  # why
        - select 2
the pin in place of no hooks:
  path: dbt_project.yml
  before: "name: shop\nmodels:\n  +pre-hook: []\n"
  after: "name: shop\nmodels:\n  +pre-hook: [set cz.sql.timezone = UTC]\n"
the search order and the run's hooks:
  path: dbt_project.yml
  beside:
    macros/many.sql: "{% macro many() %}select 1; select 2{% endmacro %}"
  before: |
    name: shop
    dispatch:
      - macro_namespace: dbt_utils
        search_order: ['spark_utils', 'dbt_utils']
      - macro_namespace: dbt
        search_order:
          - dbt
      - {macro_namespace: dbt_date, search_order: [shop, dbt_date]}
      - {macro_namespace: other, search_order: [other]}
    on-run-end:
      - select 1; select 2
      - "{{ many() }}"
    models:
      +tags: a
  after: |
    name: shop
    dispatch:
      - macro_namespace: dbt_utils
        search_order: ['spark_utils', 'shop', 'dbt_utils']
      - macro_namespace: dbt
        search_order:
          - shop
          - dbt
      - {macro_namespace: dbt_date, search_order: [shop, dbt_date]}
      - {macro_namespace: other, search_order: [other]}
    on-run-end:
      - select 1
      - select 2
      - "{{ many() }}"
    models:
      +pre-hook: set cz.sql.timezone = UTC
      +tags: a
  open: [12 manual multi-statement-hook]
a loop in the run's hooks:
  path: dbt_project.yml
  before: |
    name: shop
    on-run-start: "{% for s in schemas %}select 1;{% endfor %}"
    models:
  after: |
    name: shop
    on-run-start: "{% for s in schemas %}select 1;{% endfor %}"
    models:
      +pre-hook: set cz.sql.timezone = UTC
  open: [2 manual multi-statement-hook]
properties, with a shared anchor:
  path: models/schema.yaml
  beside: {models/n.sql: select 2}
  before: |
    models:
      - name: m
        config: &shared
          cluster_by: [a]
          post-hook: {sql: "select cast(1 as float64)", transaction: true}
          hours_to_expiration: 1
      - name: n
        config:
          <<: *shared
          dataset: d
  after: |
    models:
      - name: m
        config: &shared
          post-hook: {sql: "select cast(1 as double)", transaction: true}
          hours_to_expiration: 1
      - name: n
        config:
          <<: *shared
          schema: d
  open: [6 manual expiry-config]
packages:
  path: packages.yml
  before: |
    packages:
      - package: dbt-labs/dbt_utils
      - package: elementary-data/elementary
      - package: fivetran/stripe
      - git: https://example.com/team/dbt-extras.git
  open: [3 manual unconverted-package, 4 manual unconverted-package, 5 review unconverted-package]
