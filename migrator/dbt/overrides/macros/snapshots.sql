{# dbt's own snapshots. The adapter's version knows no composite unique_key, grants,
   snapshot_meta_column_names or dbt_valid_to_current. #}
{% materialization snapshot, adapter='clickzetta' %}
    {{ return(materialization_snapshot_default()) }}
{% endmaterialization %}

{# It only warns, and needs a method that the adapter lacks. #}
{% macro check_time_data_types(sql) %}
    {% if target.type != 'clickzetta' %}{% do dbt.check_time_data_types(sql) %}{% endif %}
{% endmacro %}

{# dbt's own merge, with the inserted values named by their table. #}
{% macro clickzetta__snapshot_merge_sql(target, source, insert_cols) %}
    {{ dbt.default__snapshot_merge_sql(target, source, insert_cols) | replace(
        'values (' ~ insert_cols | join(', '),
        'values (DBT_INTERNAL_SOURCE.' ~ insert_cols | join(', DBT_INTERNAL_SOURCE.')
    ) }}
{% endmacro %}

{# The same dbt_scd_id as on BigQuery. #}
{% macro clickzetta__snapshot_hash_arguments(args) -%}
    md5(concat({% for arg in args %}coalesce({{ bq2lh_text(arg) }}, ''){{ ", '|', " if not loop.last }}{% endfor %}))
{%- endmacro %}
