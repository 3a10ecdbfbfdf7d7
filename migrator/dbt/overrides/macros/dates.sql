{# Counts the boundaries crossed, as BigQuery does: 31 January to 1 February is one month. #}
{% macro clickzetta__datediff(first_date, second_date, datepart) -%}
    {%- set part = bq2lh_date_part(datepart) -%}
    {%- set first, second = bq2lh_datetime(first_date), bq2lh_datetime(second_date) -%}
    {%- if part == 'isoyear' -%}
        cast(yearofweek({{ second }}) - yearofweek({{ first }}) as bigint)
    {%- elif 'week' in part -%}
        cast(datediff({{ bq2lh_truncate(part, second) }}, {{ bq2lh_truncate(part, first) }}) / 7 as bigint)
    {%- else -%}
        cast(timestampdiff({{ part }}, {{ bq2lh_truncate(part, first) }}, {{ bq2lh_truncate(part, second) }}) as bigint)
    {%- endif -%}
{%- endmacro %}

{# Gives a wall-clock time in UTC, like BigQuery's DATETIME. #}
{% macro clickzetta__dateadd(datepart, interval, from_date_or_timestamp) -%}
    cast({{ bq2lh_datetime(from_date_or_timestamp) }} + interval ({{ interval }}) {{ bq2lh_date_part(datepart) }} as timestamp_ntz)
{%- endmacro %}

{# Truncates in UTC, and weeks start on Sunday. #}
{% macro clickzetta__date_trunc(datepart, date) -%}
    {{ bq2lh_instant(bq2lh_truncate(bq2lh_date_part(datepart), bq2lh_datetime(date))) }}
{%- endmacro %}

{% macro clickzetta__last_day(date, datepart) -%}
    {%- set start = bq2lh_truncate(bq2lh_date_part(datepart), bq2lh_datetime(date)) -%}
    cast({{ dbt.dateadd('day', -1, dbt.dateadd(datepart, 1, start)) }} as date)
{%- endmacro %}

{% macro clickzetta__date(year, month, day) -%}
    make_date({{ year }}, {{ month }}, {{ day }})
{%- endmacro %}

{% macro bq2lh_date_part(datepart) -%}
    {{ modules.re.sub('\\s', '', datepart | lower) }}
{%- endmacro %}

{# BigQuery's CAST(value AS DATETIME), in any session zone. #}
{% macro bq2lh_datetime(value) -%}
    {%- set value = value | trim -%}
    {%- if value.startswith('cast(') and value.endswith(' as timestamp_ntz)') -%}
        {{ value }}
    {%- elif value.startswith("'") or (value.startswith('cast(') and value.endswith(' as date)')) -%}
        cast({{ value }} as timestamp_ntz)
    {%- else -%}
        cast(if(typeof({{ value }}) in ('timestamp', 'timestamp_ltz'), cast(convert_timezone('UTC', cast({{ value }} as timestamp)) as timestamp_ntz), cast({{ value }} as timestamp_ntz)) as timestamp_ntz)
    {%- endif -%}
{%- endmacro %}

{# The instant of a wall-clock time in UTC, in any session zone. #}
{% macro bq2lh_instant(datetime) -%}
    cast(convert_timezone('UTC', current_timezone(), {{ datetime }}) as timestamp)
{%- endmacro %}

{# BigQuery's DATETIME_TRUNC. The Lakehouse's weeks start on Monday, so others are shifted. #}
{% macro bq2lh_truncate(part, datetime) -%}
    {%- set shift = {
        'isoweek': 0, 'week(monday)': 0, 'week': 1, 'week(sunday)': 1, 'week(saturday)': 2,
        'week(friday)': 3, 'week(thursday)': 4, 'week(wednesday)': 5, 'week(tuesday)': 6,
    }.get(part) -%}
    {%- if shift is not none -%}
        cast(date_sub(trunc(date_add(cast({{ datetime }} as date), {{ shift }}), 'WEEK'), {{ shift }}) as timestamp_ntz)
    {%- elif part == 'isoyear' -%}
        cast(trunc(make_date(yearofweek({{ datetime }}), 1, 4), 'WEEK') as timestamp_ntz)
    {%- else -%}
        cast(date_trunc('{{ part | upper }}', {{ datetime }}) as timestamp_ntz)
    {%- endif -%}
{%- endmacro %}
