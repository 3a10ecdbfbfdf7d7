- rule: same-date-function
  same: CURRENT_TIMESTAMP TIMESTAMP_SECONDS TIMESTAMP_MILLIS TIMESTAMP_MICROS WEEK
  why: These give the same instant there, in any time zone. WEEK(MONDAY) is a date part.
  source: sql_functions/scalar_functions/datetime_functions/timestamp_seconds.md
  examples:
    - >-
      SELECT TIMESTAMP_SECONDS(n) AS a, TIMESTAMP_MILLIS(n) AS b, TIMESTAMP_MICROS(n) AS c
      FROM (SELECT 1704067199 AS n UNION ALL SELECT -1 UNION ALL SELECT NULL)

- rule: unix-time
  forms:
    - match: UNIX_SECONDS(:moment)
      write: unix_timestamp(date_trunc('SECOND', :moment))
    - rename: {UNIX_MILLIS: to_unix_timestamp_ms, UNIX_MICROS: to_unix_timestamp_us}
    - match: UNIX_DATE(:day)
      write: datediff(:day, date '1970-01-01')
    - match: DATE_FROM_UNIX_DATE(:days)
      write: date '1970-01-01' + interval :days day
  why: The counts since 1970 have other names there. BigQuery rounds them down, before 1970 too.
  source: sql_functions/scalar_functions/datetime_functions/unix_timestamp.md
  examples:
    - >-
      SELECT UNIX_SECONDS(ts) AS a, UNIX_MILLIS(ts) AS b, UNIX_MICROS(ts) AS c,
      UNIX_DATE(DATE(ts)) AS d, DATE_FROM_UNIX_DATE(UNIX_DATE(DATE(ts)) + 1) AS e
      FROM (SELECT TIMESTAMP '2024-02-29 23:59:59.999999' AS ts
      UNION ALL SELECT '1969-12-31 23:59:59.4995' UNION ALL SELECT NULL)

- rule: justify-interval
  manual: JUSTIFY_DAYS JUSTIFY_HOURS JUSTIFY_INTERVAL
  why: One interval cannot hold both months and days there, and hours always carry into days.
  advice: Work with a number instead, such as `timestampdiff(second, b, a)`, and divide it.
  source: INTERVAL.md
  examples:
    - SELECT JUSTIFY_DAYS(INTERVAL 45 DAY) AS i

- rule: range-type
  manual: >-
    RANGE RANGE_LITERAL RANGE_START RANGE_END RANGE_CONTAINS RANGE_OVERLAPS RANGE_INTERSECT
    RANGE_SESSIONIZE GENERATE_RANGE_ARRAY
  why: The Lakehouse has no RANGE type.
  advice: >-
    Keep the start and the end in two columns. A range holds `x` if `lo <= x and x < hi`, and two
    overlap if each starts before the other ends; NULL stands for UNBOUNDED.
  source: data-type.md
  examples:
    - SELECT RANGE_CONTAINS(RANGE(DATE '2024-01-01', DATE '2024-02-01'), DATE '2024-01-15') AS b
