{# The same keys as on BigQuery, where timestamps and numbers are written differently as text. #}
{% macro clickzetta__generate_surrogate_key(field_list) -%}
    {{ bq2lh_key(field_list, '' if var('surrogate_key_treat_nulls_as_empty_strings', false) else '_dbt_utils_surrogate_key_null_') }}
{%- endmacro %}

{# The key of dbt_utils before 1.0, which also took its fields one by one. #}
{% macro clickzetta__surrogate_key(field_list) -%}
    {{ bq2lh_key(([field_list] if field_list is string else field_list | list) + varargs | list, '') }}
{%- endmacro %}

{% macro bq2lh_key(fields, null_text) -%}
    md5(concat({% for field in fields %}coalesce({{ bq2lh_text(field) }}, '{{ null_text }}'){{ ", '-', " if not loop.last }}{% endfor %}))
{%- endmacro %}

{# The package's default drops every row that holds a NULL. #}
{% macro clickzetta__deduplicate(relation, partition_by, order_by) -%}
    select * except (bq2lh_row_number)
    from (
        select *, row_number() over (partition by {{ partition_by }} order by {{ order_by }}) as bq2lh_row_number
        from {{ relation }} as original
    ) as numbered
    where bq2lh_row_number = 1
{%- endmacro %}

{# The Lakehouse's information schema has its own names for the kinds of relation. #}
{% macro clickzetta__get_table_types_sql() -%}
    case
        when upper(table_type) like '%MATERIALIZED%' then 'materialized_view'
        when upper(table_type) like '%VIEW%' then 'view'
        else 'table'
    end as table_type
{%- endmacro %}

{# The Lakehouse's least() passes over NULL, which would put NULL in the last bucket. #}
{% macro clickzetta__width_bucket(expr, min_value, max_value, num_buckets) -%}
    {%- set width = 'cast((' ~ max_value ~ ' - ' ~ min_value ~ ') / ' ~ num_buckets ~ ' as double)' -%}
    {%- set on_edge = 'cast(' ~ expr ~ ' as decimal(38,9)) % cast(' ~ width ~ ' as decimal(38,9)) = 0' -%}
    (case when {{ on_edge }} then 1 when not ({{ on_edge }}) then 0 end
        + least(ceil((cast({{ expr }} as double) - {{ min_value }}) / {{ width }}), {{ num_buckets }} + 1))
{%- endmacro %}
