unchanged:
  - date(a)
  - date('{{ ds }}')
  - timestamp(a)
  - cast(a as date)
  - cast('2024-01-01 10:00:00 UTC' as timestamp)
  - extract(year from a)
  - last_day(a)
  - current_date
  - a + 1
  - a - b
  - a >= '2024-01-01'
  - a > current_timestamp - interval 1 day
  - a > current_date - interval {{ span }}
  - current_date - a > interval 3 day
  - coalesce(a, '2024-01-01')

unchanged in views:
  - code = '2024-01'
  - name = '{{ name }}'
  - a >= '2024-01-01 00:00:00+00'
  - upper(a) = '2024-01-01'
  - date '2024-01-01' > '2023-01-01'
  - timestamp_seconds(a)

converted:
  - - format_timestamp('%Y-%m-%d %H:%M:%S', a)
    - date_format(a, 'yyyy-MM-dd HH:mm:ss')
  - - format_date('%Y-%m-%dT', a)
    - date_format(a, "yyyy-MM-dd'T'")
  - - EXTRACT(DAYOFWEEK FROM TIMESTAMP(a))
    - DAYOFWEEK(TIMESTAMP(a))
  - - date_add({{ x }}, interval {{ n }} {{ unit }})
    - ({{ x }}) + interval {{ n }} {{ unit }}
  - - date_sub(current_date, interval {{ span }})
    - current_date - interval {{ span }}
  - - date_sub('{{ ds }}', interval 7 day)
    - date '{{ ds }}' - interval 7 day
  - - date_sub({{ start }}, interval 7 day)
    - cast({{ start }} as date) - interval 7 day
  - - date_add(null, interval 1 day)
    - cast(null as date) + interval 1 day
  - - date_add({% if f %}'2020-01-01'{% else %}a{% endif %}, interval 1 day)
    - ({% if f %}date '2020-01-01'{% else %}a{% endif %}) + interval 1 day
  - - a + 1 < current_date
    - a + interval 1 day < current_date
  - - date_diff(current_date, a, day)
    - datediff(current_date, a)
  - - date_diff(a, b, day)
    - if(typeof(a) in ('timestamp', 'timestamp_ltz'), timestampdiff(day, b, a), datediff(a, b))
  - - date_trunc(a, month)
    - coalesce(trunc(date(a), 'MONTH'), a)
  - - date_trunc(a, month) = current_date
    - trunc(date(a), 'MONTH') = current_date
  - - date(timestamp_trunc(a, isoweek))
    - trunc(date(a), 'WEEK')
  - - date(a, '{{ var("zone") }}')
    - date(from_utc_timestamp(a, '{{ var("zone") }}'))
  - - safe.timestamp(date(a), 'Asia/Tokyo')
    - to_utc_timestamp(timestamp(date(a)), 'Asia/Tokyo')
  - - safe.date(y, m, 1)
    - make_date(y, m, 1)
  - - parse_date('%Y%m%d', a)
    - to_date(btrim(a, ' \t\r\n'), 'yyyyMMdd')
  - - generate_date_array({% if f %}a, b{% else %}c, d{% endif %})
    - >-
      transform(array(array({% if f %}a, b{% else %}c, d{% endif %})), bounds ->
      if(bounds[0] > bounds[1], array(), cast(sequence(timestamp(bounds[0]), timestamp(bounds[1]),
      interval 1 day) as array<date>)))[0]

converted in views:
  - - current_date
    - date(convert_timezone('UTC', current_timestamp()))
  - - timestamp '2024-01-01'
    - timestamp '2024-01-01 00:00:00Z'
  - - extract(year from a)
    - >-
      extract(year from if(typeof(a) in ('timestamp', 'timestamp_ltz'),
      convert_timezone('UTC', a), a))
  - - a >= '2024-01-01'
    - a >= if(typeof(a) in ('timestamp', 'timestamp_ltz'), '2024-01-01 00:00:00Z', '2024-01-01')
  - - timestamp('{{ ds }} 00:00:00')
    - convert_timezone('UTC', current_timezone(), timestamp('{{ ds }} 00:00:00'))

flagged in views:
  - ["a > '{{ ds }}'", review, text-as-date]
  - ["date_trunc(a, month)", review, date-trunc]
  - ["timestamp_diff(max(a), min(b), hour)", review, date-diff]
  - ["a + interval 1 day", review, date-operator]
  - ["current_date - a", review, date-operator]
  - ["extract(day from a - b)", review, extract-part]
  - ["current_date - date '2024-01-01'", review, date-minus-date]
  - ["interval 1 day", review, interval-value]
  - ["generate_date_array((select min(a) from u), b, interval 1 month)", review, date-array]
  - ["date_trunc(a, {{ part }})", manual, date-trunc]
  - ["format_date(pattern, a)", manual, format-date]
  - ["parse_date('%G-%V', a)", manual, parse-date]
  - ["a + interval '1-2 3' year to day", manual, interval-value]
