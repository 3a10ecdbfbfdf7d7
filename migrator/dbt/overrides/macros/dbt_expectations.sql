{# The package's default passes arguments that the Lakehouse lacks, and ignores is_raw and flags. #}
{% macro clickzetta__regexp_instr(source_value, regexp, position, occurrence, is_raw=false, flags='') -%}
    {%- if position | string != '1' or occurrence | string != '1' -%}
        {%- do exceptions.raise_compiler_error("The Lakehouse's regexp_instr takes no position or occurrence.") -%}
    {%- endif -%}
    regexp_instr({{ source_value }}, {{ 'r' if is_raw }}'{{ '(?' ~ flags ~ ')' if flags }}{{ regexp }}')
{%- endmacro %}

{% macro clickzetta__quantile(field, quantile, partition) -%}
    percentile({{ field }}, {{ quantile }}) over ({{ 'partition by ' ~ partition if partition }})
{%- endmacro %}

{% macro clickzetta__type_datetime() %}timestamp_ntz{% endmacro %}
