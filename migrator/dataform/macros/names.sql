{# Tables are named as Dataform named them: a model's schema replaces the target's, and the two
   vars below take the place of --schema-suffix and --table-prefix. Sources get neither. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ (custom_schema_name or target.schema) | trim }}{{ schema_suffix() }}
{%- endmacro %}

{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
    {{ table_prefix() }}{{ (custom_alias_name or node.name) | trim }}
{%- endmacro %}

{% macro schema_suffix() -%}
    {{ '_' ~ var('schema_suffix') if var('schema_suffix', '') }}
{%- endmacro %}

{% macro table_prefix() -%}
    {{ var('table_prefix') ~ '_' if var('table_prefix', '') }}
{%- endmacro %}
