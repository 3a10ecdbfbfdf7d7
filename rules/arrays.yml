- rule: array-function-name
  rename: {ARRAY_LENGTH: array_size, ARRAY_CONCAT: concat, ARRAY_REVERSE: reverse}
  why: The Lakehouse has these under other names.
  source: ARRAY.md
  examples:
    - >-
      SELECT ARRAY_LENGTH(a) AS n, ARRAY_CONCAT(a, [9], a) AS b, ARRAY_REVERSE(a) AS c
      FROM (SELECT [1, 2] AS a UNION ALL SELECT [] UNION ALL SELECT NULL)

- rule: array-first-last
  forms:
    - {match: "ARRAY_FIRST(:array)", write: ":array[0]"}
    - {match: "ARRAY_LAST(:array)", write: "try_element_at(:array, -1)"}
  why: The Lakehouse reads an array's ends by position.
  source: sql_functions/scalar_functions/high_order_functions/element_at.md
  examples:
    - SELECT ARRAY_FIRST(a) AS b, ARRAY_LAST(a) AS c FROM (SELECT [1, 2] AS a UNION ALL SELECT NULL)
