{# Dataform's operations: statements that run in their place in the graph. dbt makes no table for
   the model, so one that others read must create `this` itself. #}
{% materialization script, default %}
    {{ run_hooks(pre_hooks) }}
    {% if modules.re.sub('(?s)--[^\n]*|/\\*.*?\\*/', '', sql) | trim %}
        {% call statement('main') %}{{ config.get('sql_header') or '' }}{{ sql }}{% endcall %}
    {% else %}
        {% call noop_statement('main', 'Nothing to run', 'SKIP', 0) %}{% endcall %}
    {% endif %}
    {{ run_hooks(post_hooks) }}
    {{ return({'relations': []}) }}
{% endmaterialization %}
