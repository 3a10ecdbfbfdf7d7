{# dbt's own check needs a method that the adapter lacks. Types are compared by kind, since the
   Lakehouse gives expressions narrower types than BigQuery does, such as int for 1. #}
{% macro clickzetta__get_assert_columns_equivalent(sql) %}
    {%- set view = make_temp_relation(this, '__dbt_contract') -%}
    {%- do run_query(create_temporary_view(view, sql)) -%}
    {%- set actual = bq2lh_columns(view) -%}
    {%- do run_query('drop view if exists ' ~ view) -%}
    {%- set declared = bq2lh_contract_columns() -%}
    {%- set faults = [] -%}
    {%- for name in actual if name not in declared -%}
        {%- do faults.append(name ~ ' is not in the contract') -%}
    {%- endfor -%}
    {%- for name, type in declared.items() -%}
        {%- set wanted, found = bq2lh_type_kind(type), bq2lh_type_kind(actual.get(name, '')) -%}
        {%- if name not in actual -%}
            {%- do faults.append(name ~ ' is missing from the model') -%}
        {%- elif wanted and found and wanted != found and [wanted, found] != ['fraction', 'integer'] -%}
            {%- do faults.append(name ~ ' is ' ~ actual[name] ~ ', not ' ~ type) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- if faults -%}
        {%- do exceptions.raise_compiler_error('This model breaks its contract: ' ~ faults | join('; ') ~ '.') -%}
    {%- endif -%}
{% endmacro %}

{# As on BigQuery, the table has the contract's columns in the contract's order and types. #}
{% macro clickzetta__get_select_subquery(sql) %}
    select
        {%- for name, type in bq2lh_contract_columns().items() %}
        {% if bq2lh_type_kind(type) in ['integer', 'fraction', 'time'] and type not in ['decimal', 'numeric'] -%}
            cast({{ adapter.quote(name) }} as {{ type }}) as {% endif %}{{ adapter.quote(name) }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (
        {{ sql }}
    ) as model_subq
{% endmacro %}

{# The contract's columns and types. A field such as a.b stands for its column. #}
{% macro bq2lh_contract_columns() %}
    {% set columns = {} %}
    {% for column in model['columns'].values() %}
        {% set name, dot, field = (column['name'] | replace('`', '') | lower).partition('.') %}
        {% do columns.update({name: '' if dot else (column.get('data_type') or '') | trim | lower}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{% macro bq2lh_type_kind(type) %}
    {% for kind, pattern in {
        'integer': '(tiny|small|big)?int(eger)?$|decimal\\(\\d+, *0\\)$',
        'fraction': 'decimal|numeric|double$|float$',
        'text': 'string$|varchar|char',
        'time': 'timestamp',
        'date': 'date$',
        'boolean': 'boolean$',
        'array': 'array',
        'struct': 'struct',
    }.items() if modules.re.match(pattern, type | lower) %}
        {{ return(kind) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
