{# Dataform's resolve(): a model's table, or a source's, with no dependency on it. #}
{% macro resolve(name, table=none) %}
    {% if not execute %}{{ return(name) }}{% endif %}
    {% if table %}
        {% set node = graph.sources['source.' ~ project_name ~ '.' ~ name ~ '.' ~ table] %}
    {% else %}
        {% set node = graph.nodes['model.' ~ project_name ~ '.' ~ name] %}
    {% endif %}
    {{ return(node.relation_name) }}
{% endmacro %}
