{# The adapter would take the keys of BigQuery's partition_by dictionary for column names. #}
{% macro clickzetta__partition_cols(label, required=false) %}
    {%- if config.get('partition_by') is not mapping -%}
        {{ dbt.clickzetta__partition_cols(label, required) }}
    {%- endif -%}
{% endmacro %}

{# The adapter calls this for a table with partition_by. Its own version moves the partition
   column to the end, and knows neither grains nor ranges. #}
{% macro clickzetta__create_partitioned_table_as(relation, compiled_code) %}
    {% if config.get('partition_by') is mapping %}
        {% do bq2lh_copy_partitioned(bq2lh_stage(relation, compiled_code), relation) %}
    {% else %}
        {% do dbt.clickzetta__create_partitioned_table_as(relation, compiled_code) %}
    {% endif %}
{% endmacro %}

{# Runs a query once, into a table beside the relation. #}
{% macro bq2lh_stage(relation, query) %}
    {% set stage = make_temp_relation(relation).incorporate(type='table') %}
    {% do adapter.drop_relation(stage) %}
    {% call statement('main') %}{{ create_table_as(false, stage, query) }}{% endcall %}
    {{ return(stage) }}
{% endmacro %}

{# Moves staged rows into a new partitioned table with the same columns in the same order. #}
{% macro bq2lh_copy_partitioned(stage, relation) %}
    {% set columns = bq2lh_columns(stage) %}
    {% set partition = bq2lh_partition_transform(stage) %}
    {% call statement('create_table') %}
        create table {{ relation }} (
            {%- for name, type in columns.items() %}
            {{ adapter.quote(name) }} {{ type }}{{ ',' if not loop.last }}
            {%- endfor %}
        )
        {% if partition %}partitioned by ({{ partition }}){% endif %}
        {{ comment_clause() }}
    {% endcall %}
    {% call statement('load_table') %}insert into {{ relation }} select * from {{ stage }}{% endcall %}
    {% call statement('drop_stage') %}drop table if exists {{ stage }}{% endcall %}
{% endmacro %}

{# What to partition by, for speed alone: no result depends on it. One job writes at most 2,048
   partitions, so a longer history gets the next coarser grain. #}
{% macro bq2lh_partition_transform(stage) %}
    {% set partition = bq2lh_partition() %}
    {% set grains = ['hour', 'day', 'month', 'year'] %}
    {% set choices = {} %}
    {% if partition.data_type in ['date', 'datetime', 'timestamp'] %}
        {% for grain in grains[grains.index(partition.granularity):] %}
            {% do choices.update({grain ~ 's(' ~ partition.field ~ ')': "date_trunc('" ~ grain ~ "', " ~ partition.field ~ ')'}) %}
        {% endfor %}
    {% elif partition.data_type == 'int64' and partition.interval == 1 %}
        {% do choices.update({partition.field: partition.field}) %}
    {% endif %}
    {% for transform, key in choices.items() %}
        {% set counted = run_query('select count(distinct ' ~ key ~ ') as partition_count from ' ~ stage) %}
        {% if not counted.rows or counted.rows[0][0] < 2048 %}{{ return(transform) }}{% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{# The node's partition_by, with BigQuery's defaults filled in. #}
{% macro bq2lh_partition() %}
    {% set given = config.get('partition_by') %}
    {% set bounds = given.get('range') or {} %}
    {{ return({
        'field': adapter.quote(given['field'] | trim('` ')),
        'data_type': (given.get('data_type') or 'date') | lower,
        'granularity': (given.get('granularity') or 'day') | lower,
        'start': bounds.get('start', 0) | int,
        'interval': bounds.get('interval', 1) | int,
        'copy_partitions': given.get('copy_partitions'),
    }) }}
{% endmacro %}

{# A relation's columns and their types. The adapter's own list hides names that start with __. #}
{% macro bq2lh_columns(relation) %}
    {% set columns = {} %}
    {% for row in get_columns_in_relation_raw(relation) if not row['column_name'].startswith('#') %}
        {% do columns.update({row['column_name'] | lower: modules.re.sub('(?i) not null', '', row['data_type'])}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# BigQuery passes over documented columns that the table lacks, and fields such as a.b. #}
{% macro clickzetta__alter_column_comment(relation, column_dict) %}
    {% set present = bq2lh_columns(relation) %}
    {% for name, column in column_dict.items() if name | trim('`') | lower in present %}
        {% set description = column['description'] | replace('\\', '\\\\') %}
        {% do dbt.clickzetta__alter_column_comment(relation, {name | trim('`'): {'description': description, 'quote': true}}) %}
    {% endfor %}
{% endmacro %}

{# The adapter joins the grants of one privilege with ; and only the first of them would run. #}
{% macro clickzetta__support_multiple_grantees_per_dcl_statement() %}
    {{ return(false) }}
{% endmacro %}

{# BigQuery's copy: the rows of each ref() and source(), in place of the table's or after them. #}
{% materialization copy, adapter='clickzetta' %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_relation(this) %}
    {% set inputs = [] %}
    {% for input in model.refs %}
        {% do inputs.append(ref(*([input.package, input.name] | select), version=input.get('version'))) %}
    {% endfor %}
    {% for input in model.sources %}{% do inputs.append(source(*input)) %}{% endfor %}
    {% set query = 'select * from ' ~ inputs | join(' union all select * from ') %}

    {{ run_hooks(pre_hooks) }}
    {% if existing and config.get('copy_materialization') == 'incremental' %}
        {% call statement('main') %}insert into {{ relation }} {{ query }}{% endcall %}
    {% else %}
        {% do bq2lh_rebuild(relation, existing, query) %}
    {% endif %}
    {{ run_hooks(post_hooks) }}
    {% do apply_grants(relation, config.get('grants'), should_revoke=existing is not none) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{# Builds a table anew. The old one stays until the query has succeeded. #}
{% macro bq2lh_rebuild(relation, existing, query) %}
    {% set partitioned = config.get('partition_by') is mapping %}
    {% if existing or partitioned %}
        {% set stage = bq2lh_stage(relation, query) %}
        {% if existing %}{% do adapter.drop_relation(existing) %}{% endif %}
        {% do bq2lh_copy_partitioned(stage, relation) if partitioned else adapter.rename_relation(stage, relation) %}
    {% else %}
        {% call statement('main') %}{{ create_table_as(false, relation, query) }}{% endcall %}
    {% endif %}
{% endmacro %}
