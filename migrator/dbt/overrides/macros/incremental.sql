{# Incremental models as BigQuery builds them. The adapter's own materialization adds the whole
   history to the old table on --full-refresh, and has no partition grains and no microbatch. #}
{% materialization incremental, adapter='clickzetta' %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_relation(this) %}
    {% set strategy = config.get('incremental_strategy') or 'merge' %}
    {% set partition_by = config.get('partition_by') %}
    {% set rebuild = existing is none or not existing.is_table or should_full_refresh() %}

    {# Configs that BigQuery never had are the adapter's to build. #}
    {% if strategy in ['append', 'delete+insert'] or config.get('buckets') or (partition_by and partition_by is not mapping) %}
        {% if existing and rebuild %}{% do adapter.drop_relation(existing) %}{% endif %}
        {{ return(dbt.materialization_incremental_clickzetta()) }}
    {% elif strategy not in ['merge', 'insert_overwrite', 'microbatch'] %}
        {% do exceptions.raise_compiler_error('Unknown incremental strategy: ' ~ strategy) %}
    {% elif strategy != 'merge' and not partition_by and not rebuild %}
        {% do exceptions.raise_compiler_error('The ' ~ strategy ~ ' strategy needs partition_by.') %}
    {% endif %}

    {% do bq2lh_pin_utc() %}
    {% do clickzetta__use_vcluster(config.get('vcluster')) %}
    {{ run_hooks(pre_hooks) }}
    {% if rebuild %}
        {% do bq2lh_rebuild(relation, existing, compiled_code) %}
    {% else %}
        {% set stage = bq2lh_stage(relation, compiled_code) %}
        {% set columns = bq2lh_columns_to_write(stage, existing) %}
        {% call statement('main') %}
            {% if strategy == 'merge' %}
                {% set predicates = config.get('predicates') or config.get('incremental_predicates') %}
                {{ get_merge_sql(relation, stage, config.get('unique_key'), columns, predicates) }}
            {% else %}
                {{ bq2lh_overwrite_sql(relation, stage, columns) }}
            {% endif %}
        {% endcall %}
        {% call statement('drop_stage') %}drop table if exists {{ stage }}{% endcall %}
    {% endif %}
    {{ run_hooks(post_hooks) }}

    {% do apply_grants(relation, config.get('grants'), should_revoke=should_revoke(existing, rebuild)) %}
    {% do clickzetta__create_indexes(relation) %}
    {% do persist_docs(relation, model) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{# Applies on_schema_change, and gives the table's columns that the new rows must fill. #}
{% macro bq2lh_columns_to_write(stage, relation) %}
    {% set on_change = incremental_validate_on_schema_change(config.get('on_schema_change'), default='ignore') %}
    {% do process_schema_changes(on_change, stage, relation) %}
    {% set staged = bq2lh_columns(stage) %}
    {% set columns = [] %}
    {% for name, type in bq2lh_columns(relation).items() if on_change == 'ignore' or name in staged %}
        {% do columns.append(api.Column(name, type)) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# Unlike the adapter's: predicates are bracketed, and never filter the new rows; keys follow
   the enable_truthy_nulls_equals_macro flag; only the given columns are written. #}
{% macro clickzetta__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) %}
    {%- set columns = dest_columns or adapter.get_columns_in_relation(target) -%}
    {%- set names = columns | map(attribute='quoted') | list -%}
    {%- if unique_key -%}
    {%- set updated = get_merge_update_columns(config.get('merge_update_columns'), config.get('merge_exclude_columns'), columns) -%}
    {%- set equals = '<=>' if adapter.behavior.enable_truthy_nulls_equals_macro.no_warn else '=' -%}
    merge into {{ target }} as DBT_INTERNAL_DEST
    using {{ source }} as DBT_INTERNAL_SOURCE
    on {% for key in ([unique_key] if unique_key is string else unique_key) -%}
        {{ 'and ' if not loop.first }}DBT_INTERNAL_SOURCE.{{ key }} {{ equals }} DBT_INTERNAL_DEST.{{ key }}
    {% endfor -%}
    {% for predicate in incremental_predicates or [] %}and ({{ predicate }})
    {% endfor -%}
    when matched then update set
        {%- for name in updated %} {{ name }} = DBT_INTERNAL_SOURCE.{{ name }}{{ ',' if not loop.last }}{% endfor %}
    when not matched then insert ({{ names | join(', ') }})
        values (DBT_INTERNAL_SOURCE.{{ names | join(', DBT_INTERNAL_SOURCE.') }})
    {%- else -%}
    insert into {{ target }} ({{ names | join(', ') }})
    select {{ names | join(', ') }} from {{ source }}
    {%- endif -%}
{% endmacro %}

{# Replaces BigQuery's partitions: those listed in the partitions config, or else those that
   have new rows. It is one statement, so a failure changes nothing, and it goes by values, so it
   is right however the table is stored. Rows with a NULL partition value are only ever added. #}
{% macro bq2lh_overwrite_sql(relation, stage, columns) %}
    {%- set partition = bq2lh_partition() -%}
    {%- set names = columns | map(attribute='quoted') | list -%}
    {%- set listed = [] -%}
    {%- for value in config.get('partitions') or [] -%}
        {%- set typed = 'cast(' ~ value ~ ' as ' ~ ('bigint' if partition.data_type == 'int64' else 'timestamp') ~ ')' -%}
        {%- do listed.append(bq2lh_partition_of(typed) if partition.copy_partitions else typed) -%}
    {%- endfor -%}
    merge into {{ relation }} as DBT_INTERNAL_DEST
    using (
        select true as bq2lh_is_new, null as bq2lh_partition, {{ names | join(', ') }}
        from {{ stage }}
        {%- if listed and partition.copy_partitions %}
        where {{ bq2lh_partition_of(partition.field) }} in ({{ listed | join(', ') }})
        {%- endif %}
        union all
        select false, bq2lh_partition{{ ', null' * names | length }}
        from (
            {%- if listed %}
            select distinct partition_start as bq2lh_partition
            from (select {{ listed | join(' as partition_start union all select ') }} as partition_start) as listed
            {%- else %}
            select distinct {{ bq2lh_partition_of(partition.field) }} as bq2lh_partition from {{ stage }}
            {%- endif %}
        ) as replaced
    ) as DBT_INTERNAL_SOURCE
    on DBT_INTERNAL_SOURCE.bq2lh_partition = {{ bq2lh_partition_of('DBT_INTERNAL_DEST.' ~ partition.field) }}
    when matched then delete
    when not matched and DBT_INTERNAL_SOURCE.bq2lh_is_new then insert ({{ names | join(', ') }})
        values (DBT_INTERNAL_SOURCE.{{ names | join(', DBT_INTERNAL_SOURCE.') }})
{% endmacro %}

{# The start of the BigQuery partition that a value falls in. #}
{% macro bq2lh_partition_of(value) %}
    {%- set partition = bq2lh_partition() -%}
    {%- if partition.data_type != 'int64' -%}
        date_trunc('{{ partition.granularity }}', {{ value }})
    {%- elif partition.interval == 1 -%}
        {{ value }}
    {%- else -%}
        ({{ value }} - ({{ value }} - ({{ partition.start }})) % {{ partition.interval }})
    {%- endif -%}
{% endmacro %}
