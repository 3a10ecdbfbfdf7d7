- rule: text-measures
  same: LENGTH CHAR_LENGTH CHARACTER_LENGTH OCTET_LENGTH
  why: These count the same on the Lakehouse.
  source: sql_functions/scalar_functions/string_functions/length.md
  examples:
    - >-
      SELECT LENGTH(s) AS a, CHAR_LENGTH(s) AS b, CHARACTER_LENGTH(s) AS c, OCTET_LENGTH(s) AS d
      FROM (SELECT 'é東😀 ' AS s UNION ALL SELECT '' UNION ALL SELECT NULL)

- rule: text-function-name
  rename:
    BYTE_LENGTH: octet_length
    ENDS_WITH: endswith
    REGEXP_CONTAINS: rlike
    STARTS_WITH: startswith
    UNICODE: ascii
  why: The Lakehouse has this function under another name.
  source: sql_functions/scalar_functions/string_functions/rlike.md
  examples:
    - >-
      SELECT BYTE_LENGTH(s) AS a, STARTS_WITH(s, 'é') AS b, ENDS_WITH(s, '') AS c, UNICODE(s) AS d,
      NOT REGEXP_CONTAINS(s, r'(?i)^.\d+X$') AS e FROM UNNEST(['é12x', '東', '', NULL]) AS s

- rule: edit-distance
  manual: EDIT_DISTANCE
  why: The Lakehouse has no Levenshtein distance, and no loop to work one out in an expression.
  advice: Create it as an external Python or Java function, or work it out in a Python model.
  source: migration-spark-sql.md
  examples:
    - SELECT EDIT_DISTANCE('kitten', 'sitting') AS n

- rule: collation
  forms:
    - match: COLLATE(:text, '')
      write: ":text"
    - manual: COLLATE
  why: The Lakehouse has no collations, so it compares text by code point.
  advice: >-
    Put lower() on both sides of each comparison, join and grouping that this value reaches, and
    sort by collation_sort_key(value, locale).
  source: sql_functions/scalar_functions/string_functions/collation_sort_key.md
  examples:
    - SELECT COLLATE('a', 'und:ci') = 'A' AS same
