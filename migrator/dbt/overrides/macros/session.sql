{# BigQuery works in UTC and the Lakehouse in UTC+8. The setting lasts for the connection. #}
{% macro bq2lh_pin_utc() %}
    {% if execute and target.type == 'clickzetta' %}{% do adapter.execute('@PIN@') %}{% endif %}
{% endmacro %}

{# Data tests run no hooks. #}
{% materialization test, adapter='clickzetta' %}
    {% do bq2lh_pin_utc() %}
    {{ return(materialization_test_default()) }}
{% endmaterialization %}

{# Unit tests run no hooks. #}
{% materialization unit, adapter='clickzetta' %}
    {% do bq2lh_pin_utc() %}
    {{ return(materialization_unit_default()) }}
{% endmaterialization %}

{# Freshness checks run no hooks. #}
{% macro clickzetta__collect_freshness(source, loaded_at_field, filter) %}
    {% do bq2lh_pin_utc() %}
    {{ return(dbt.default__collect_freshness(source, loaded_at_field, filter)) }}
{% endmacro %}

{% macro clickzetta__collect_freshness_custom_sql(source, loaded_at_query) %}
    {% do bq2lh_pin_utc() %}
    {{ return(dbt.default__collect_freshness_custom_sql(source, loaded_at_query)) }}
{% endmacro %}

{# Queries that macros run come before any hook, and the connector discards all but the first
   statement of a script. As on BigQuery, the result is that of the last statement. #}
{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') -%}
    {%- if execute -%}
        {%- set script = caller() -%}
        {%- set pieces = bq2lh_statements(script) if ';' in script and target.type == 'clickzetta' else [] -%}
        {%- do bq2lh_pin_utc() -%}
        {%- for piece in pieces[:-1] -%}
            {%- do adapter.execute(piece) -%}
        {%- endfor -%}
        {%- call dbt.statement(name, fetch_result, auto_begin, language) -%}
            {{ pieces[-1] if pieces else script }}
        {%- endcall -%}
    {%- endif -%}
{%- endmacro %}

{# The statements of a script, less those that hold only comments. #}
{% macro bq2lh_statements(script) %}
    {% set pieces = [] %}
    {% for piece in modules.re.findall(@STATEMENT@, script) %}
        {% if modules.re.sub(@COMMENT@, '', piece) | trim %}{% do pieces.append(piece) %}{% endif %}
    {% endfor %}
    {{ return(pieces) }}
{% endmacro %}
