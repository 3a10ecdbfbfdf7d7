{# Dataform's uniqueKey. Unlike dbt's `unique`, it takes two NULLs for a duplicate. #}
{% test unique_key(model, combination_of_columns) %}
select {{ combination_of_columns | join(', ') }}, count(*) as index_row_count
from {{ model }}
group by {{ combination_of_columns | join(', ') }}
having count(*) > 1
{% endtest %}

{# One of Dataform's rowConditions. A row for which it is NULL passes. #}
{% test row_condition(model, condition) %}
select * from {{ model }} where not ({{ condition }})
{% endtest %}

{# For an assertion that other actions wait for: in dbt they can wait only for a model. #}
{% test no_rows(model) %}
select * from {{ model }}
{% endtest %}
