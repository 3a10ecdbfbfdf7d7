{# Gives the rows that meet a condition. #}
{% test soda_rows(model, condition, column_name=none) %}
    select * from {{ model }} where {{ condition }}
{% endtest %}

{# Gives each combination of values that occurs twice. Rows with a NULL in it do not count. #}
{% test soda_duplicates(model, columns) %}
    select {{ columns | join(', ') }}, count(*) as frequency
    from {{ model }}
    where {{ columns | join(' is not null and ') }} is not null
    group by {{ columns | join(', ') }}
    having count(*) > 1
{% endtest %}

{# Gives the aggregate if it is out of bounds. One that is NULL is not judged. #}
{% test soda_metric(model, metric, fails_when, column_name=none) %}
    select measured
    from (select {{ metric }} as measured from {{ model }}) metrics
    where {{ fails_when }}
{% endtest %}

{# Gives the rows whose values are missing from another table, or with `forbidden` are in it. #}
{% test soda_reference(model, columns, to, fields, forbidden=false) %}
    select child.*
    from (select {{ columns | join(', ') }} from {{ model }}) child
    left join {{ to }} parent
        on {% for column in columns %}{{ ' and ' if not loop.first }}child.{{ column }} = parent.{{ fields[loop.index0] }}{% endfor %}
    where parent.{{ fields[0] }} is {{ 'not ' if forbidden }}null
        and (child.{{ columns | join(' is not null or child.') }} is not null)
{% endtest %}

{# Gives the newest value if it is too old or there is none. A date counts to its day's end. #}
{% test soda_freshness(model, column_name, minutes) %}
    select newest
    from (select max({{ column_name }}) as newest from {{ model }}) metrics
    where newest is null
        or unix_timestamp(current_timestamp()) - unix_timestamp(cast(newest as timestamp))
            - case when typeof(newest) = 'date' then 86400 else 0 end > {{ minutes * 60 }}
{% endtest %}

{# Gives a row for each column that is missing, forbidden, misplaced or of another type. #}
{% test soda_schema(model, required=[], forbidden=[], types={}, positions={}) %}
    {% set families = {
        'varchar': 'string', 'char': 'string', 'timestamp_ltz': 'timestamp',
        'int': 'bigint', 'smallint': 'bigint', 'tinyint': 'bigint', 'float': 'double',
    } %}
    {% set found = {} %}
    {% for column in (adapter.get_columns_in_relation(model) if execute else []) %}
        {% set type = modules.re.match('\\w+', column.dtype | lower).group() %}
        {% do found.update({column.name | lower: families.get(type, type)}) %}
    {% endfor %}
    {% set faults = [] %}
    {% for name in (required + types | list + positions | list) | unique if name | lower not in found %}
        {% do faults.append(name ~ ' is missing') %}
    {% endfor %}
    {% for name, type in types.items() if found.get(name | lower, type) != type %}
        {% do faults.append(name ~ ' is ' ~ found[name | lower] ~ ', not ' ~ type) %}
    {% endfor %}
    {% for name in found %}
        {% set position = loop.index0 %}
        {% for pattern in forbidden if modules.re.match(modules.re.sub('[%*]', '.*', pattern | lower), name) %}
            {% do faults.append(name ~ ' is forbidden') %}
        {% endfor %}
        {% for other, wanted in positions.items() if other | lower == name and wanted != position %}
            {% do faults.append(name ~ ' is at ' ~ position ~ ', not at ' ~ wanted) %}
        {% endfor %}
    {% endfor %}
    select fault from (
        select cast(null as string) as fault
        {%- for fault in faults %}
        union all select '{{ modules.re.sub('[^\\w ,]', '?', fault) }}'
        {%- endfor %}
    ) faults
    where fault is not null
{% endtest %}
