{# BigQuery's EXTRACT: in UTC, with weeks that start on Sunday and count from 0. #}
{% macro clickzetta__date_part(datepart, date) -%}
    {%- set part = bq2lh_date_part(datepart) -%}
    {%- set datetime = bq2lh_datetime(date) -%}
    {%- if part == 'date' -%}
        cast({{ datetime }} as date)
    {%- elif part.startswith('week') -%}
        {%- set start = bq2lh_truncate(part, datetime) -%}
        cast(if(year({{ start }}) < year({{ datetime }}), 0, (dayofyear({{ start }}) + 6) div 7) as bigint)
    {%- elif part in ['millisecond', 'microsecond'] -%}
        cast(date_format({{ datetime }}, '{{ 'SSS' if part == 'millisecond' else 'SSSSSS' }}') as bigint)
    {%- else -%}
        cast({{ {'isoweek': 'weekofyear', 'isoyear': 'yearofweek'}.get(part, part) }}({{ datetime }}) as bigint)
    {%- endif -%}
{%- endmacro %}

{% macro clickzetta__day_of_week(date, isoweek=true) -%}
    cast({{ 'dayofweek_iso' if isoweek else 'dayofweek' }}({{ bq2lh_datetime(date) }}) as bigint)
{%- endmacro %}

{% macro clickzetta__day_name(date, short, language='default') -%}
    {%- if language == 'default' -%}
        date_format({{ bq2lh_datetime(date) }}, '{{ 'EEE' if short else 'EEEE' }}')
    {%- else -%}
        {{ dbt_date.day_name_localized(date, short, language) }}
    {%- endif -%}
{%- endmacro %}

{% macro clickzetta__month_name(date, short, language='default') -%}
    {%- if language == 'default' -%}
        date_format({{ bq2lh_datetime(date) }}, '{{ 'MMM' if short else 'MMMM' }}')
    {%- else -%}
        {{ dbt_date.month_name_localized(date, short, language) }}
    {%- endif -%}
{%- endmacro %}

{% macro clickzetta__week_start(date) -%}
    cast({{ bq2lh_truncate('week', bq2lh_datetime(date)) }} as date)
{%- endmacro %}

{% macro clickzetta__iso_week_start(date) -%}
    cast({{ bq2lh_truncate('isoweek', bq2lh_datetime(date)) }} as date)
{%- endmacro %}

{# As on BigQuery: the instant whose time in UTC is the time in the target zone. #}
{% macro clickzetta__convert_timezone(column, target_tz, source_tz=none) -%}
    {{ bq2lh_instant(bq2lh_local_time(column, target_tz)) }}
{%- endmacro %}

{% macro clickzetta__today(tz=none) -%}
    cast({{ bq2lh_local_time('current_timestamp()', tz or var('dbt_date:time_zone')) }} as date)
{%- endmacro %}

{% macro bq2lh_local_time(instant, zone) -%}
    cast(convert_timezone('UTC', '{{ zone }}', {{ bq2lh_datetime(instant) }}) as timestamp_ntz)
{%- endmacro %}

{% macro clickzetta__from_unixtimestamp(epochs, format='seconds') -%}
    {%- set units = {'seconds': 'seconds', 'milliseconds': 'millis', 'microseconds': 'micros'} -%}
    {%- if format not in units -%}
        {%- do exceptions.raise_compiler_error('from_unixtimestamp has no format ' ~ format) -%}
    {%- endif -%}
    timestamp_{{ units[format] }}({{ epochs }})
{%- endmacro %}

{% macro clickzetta__to_unixtimestamp(timestamp) -%}
    unix_timestamp({{ bq2lh_instant(bq2lh_datetime(timestamp)) }})
{%- endmacro %}

{# Each period's start, as an instant in UTC. #}
{% macro clickzetta__get_base_dates(start_date, end_date, n_dateparts, datepart) -%}
    {%- if start_date and end_date -%}
        {%- set start, end = bq2lh_datetime("'" ~ start_date ~ "'"), bq2lh_datetime("'" ~ end_date ~ "'") -%}
    {%- else -%}
        {%- set today = clickzetta__today() -%}
        {%- set start, end = dbt.dateadd(datepart, -n_dateparts, today), dbt.dateadd('day', 1, today) -%}
    {%- endif -%}
    select {{ bq2lh_instant('spine.date_' ~ datepart) }} as date_{{ datepart }}
    from (
        {{ dbt.date_spine(datepart, start, end) }}
    ) as spine
{%- endmacro %}
