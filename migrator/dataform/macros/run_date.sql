{# A date as text, counted in UTC from the day on which the run started. With `month`, it is counted
   from the first day of this month (0), of the last (-1), and so on. #}
{% macro run_date(format, month=none, days=0) %}
    {% set day = run_started_at %}
    {% if month is not none %}
        {% set months = day.year * 12 + day.month - 1 + month %}
        {% set day = day.replace(year=months // 12, month=months % 12 + 1, day=1) %}
    {% endif %}
    {{ return((day + modules.datetime.timedelta(days=days)).strftime(format)) }}
{% endmacro %}
