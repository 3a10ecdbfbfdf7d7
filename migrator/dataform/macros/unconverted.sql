{# Stands for JavaScript that could not be evaluated. Put the SQL that it gave in its place. #}
{% macro unconverted(javascript) %}
    {% if execute %}{% do exceptions.raise_compiler_error('Not converted: ' ~ javascript) %}{% endif %}
{% endmacro %}
