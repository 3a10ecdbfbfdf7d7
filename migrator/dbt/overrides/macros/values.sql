{# The adapter's int and float have 32 bits, and its numeric six decimals. #}
{% macro clickzetta__type_int() %}bigint{% endmacro %}

{% macro clickzetta__type_float() %}double{% endmacro %}

{% macro clickzetta__type_numeric() %}decimal(38,9){% endmacro %}

{% macro clickzetta__cast(field, type) -%}
    {{ bq2lh_cast('cast', field, type) }}
{%- endmacro %}

{% macro clickzetta__safe_cast(field, type) -%}
    {{ bq2lh_cast('try_cast', field, type) }}
{%- endmacro %}

{# Casts as BigQuery does: numbers are rounded to integers, and text and times keep its forms. #}
{% macro bq2lh_cast(function, field, type) -%}
    {%- set type = bq2lh_type(type) -%}
    {%- if '<' in type -%}
        cast({{ field }} as {{ type }})
    {%- elif type | lower == 'timestamp' and field | trim | lower != 'null' -%}
        if(cast({{ field }} as string) rlike ':[0-9.]+ ?[-+A-Za-z]', {{ function }}({{ field }} as timestamp), {{ bq2lh_instant(bq2lh_datetime(field)) }})
    {%- elif modules.re.fullmatch("(?is)null|-?\\d+|'.*'", field | trim) -%}
        {{ function }}({{ field }} as {{ type }})
    {%- elif type == 'bigint' -%}
        if(typeof({{ field }}) rlike '^(double|float|decimal)', {{ function }}(round(try_cast({{ field }} as decimal(38,18))) as bigint), {{ function }}({{ field }} as bigint))
    {%- elif type == 'string' -%}
        {{ bq2lh_text(field) }}
    {%- elif type in ['date', 'timestamp_ntz'] -%}
        {{ function }}({{ bq2lh_datetime(field) }} as {{ type }})
    {%- else -%}
        {{ function }}({{ field }} as {{ type }})
    {%- endif -%}
{%- endmacro %}

{# The Lakehouse's name for one of BigQuery's types. #}
{% macro bq2lh_type(type) -%}
    {%- set type = modules.re.sub('(?i) not null', '', type | trim) -%}
    {{ {
        'int': 'bigint', 'integer': 'bigint', 'int64': 'bigint', 'bigint': 'bigint',
        'float64': 'double', 'numeric': 'decimal(38,9)', 'decimal': 'decimal(38,9)',
        'bool': 'boolean', 'bytes': 'binary', 'string': 'string', 'varchar': 'string',
        'date': 'date', 'datetime': 'timestamp_ntz',
    }.get(type | lower, type) }}
{%- endmacro %}

{# BigQuery's CAST(value AS STRING), whatever the value's type and the session's zone. #}
{% macro bq2lh_text(value) -%}
    {%- if modules.re.fullmatch("'[^']*'", value | trim) -%}
        {{ value }}
    {%- else -%}
        @AS_TEXT@
    {%- endif -%}
{%- endmacro %}

{% macro clickzetta__hash(field) -%}
    md5({{ bq2lh_text(field) }})
{%- endmacro %}

{% macro clickzetta__concat(fields) -%}
    concat({% for field in fields %}{{ bq2lh_text(field) }}{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}

{# The delimiter is literal text. A negative part is found by BigQuery's own arithmetic. #}
{% macro clickzetta__split_part(string_text, delimiter_text, part_number) -%}
    split_by_string({{ string_text }}, {{ delimiter_text }})[
    {%- if part_number >= 0 -%}
        {{ part_number - 1 }}
    {%- else -%}
        length({{ string_text }}) - length(replace({{ string_text }}, {{ delimiter_text }}, '')) - {{ -1 - part_number }}
    {%- endif -%}
    ]
{%- endmacro %}

{# The adapter's version fails with a limit. #}
{% macro clickzetta__listagg(measure, delimiter_text, order_by_clause, limit_num) -%}
    {%- if not limit_num -%}
        {{ dbt.clickzetta__listagg(measure, delimiter_text, order_by_clause, limit_num) }}
    {%- else -%}
        if(count({{ measure }}) = 0, null, array_join(slice(
        {%- if modules.re.match('(?i)\\s*distinct\\b', measure) -%}
            sort_array(array_agg({{ measure }}), {{ 'false' if modules.re.search('(?i)\\bdesc\\b', order_by_clause or '') else 'true' }})
        {%- else -%}
            array_agg({{ measure }} {{ order_by_clause or '' }})
        {%- endif -%}
        , 1, {{ limit_num }}), {{ delimiter_text }}))
    {%- endif -%}
{%- endmacro %}

{# On BigQuery the value may hold quotes. #}
{% macro clickzetta__string_literal(value) -%}
    '{{ modules.re.sub("(?s)\\\\(.)|(')", '\\\\\\1\\2', value | string) }}'
{%- endmacro %}

{% macro clickzetta__any_value(expression) -%}
    any_value({{ expression }})
{%- endmacro %}

{% macro clickzetta__position(substring_text, string_text) -%}
    instr({{ string_text }}, {{ substring_text }})
{%- endmacro %}

{# An empty array keeps its type. #}
{% macro clickzetta__array_construct(inputs, data_type) -%}
    {%- if inputs -%}
        array({{ inputs | join(', ') }})
    {%- else -%}
        cast(array() as array<{{ bq2lh_type(data_type) }}>)
    {%- endif -%}
{%- endmacro %}
