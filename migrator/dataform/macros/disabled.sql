{# A disabled action that others depend on. It keeps its place in the graph and builds nothing, so
   its readers find the table as it was last built. Give it its real materialization to enable it. #}
{% materialization disabled, default %}
    {% call noop_statement('main', 'Disabled', 'SKIP', 0) %}{% endcall %}
    {{ return({'relations': []}) }}
{% endmaterialization %}
