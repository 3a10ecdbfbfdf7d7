# What the property tests nest. For each type: its columns' edge values, literals, and constructs.
# <TYPE> is any expression of that type, and <a|b> is one of some words.
INT64:
  columns:
    i: ["7", "-7", "0", "2147483647", "15", "NULL"]
    n: ["2", "3", "1", "0", "NULL", "12"]
  literals: ["0", "1", "-3", "100", "2000000000"]
  constructs:
    - <INT64> <+|-|*> <INT64>
    - -(<INT64>)
    - (<INT64>) <&|^> (<INT64>)
    - <ABS|SIGN|BIT_COUNT|SAFE_NEGATE>(<INT64>)
    - SAFE.<DIV|MOD>(<INT64>, <INT64>)
    - <SAFE_ADD|SAFE_MULTIPLY|GREATEST|LEAST|IFNULL|NULLIF>(<INT64>, <INT64>)
    - IF(<BOOL>, <INT64>, <INT64>)
    - <CAST|SAFE_CAST>(<FLOAT64> AS INT64)
    - CAST(<NUMERIC> AS INT64)
    - CAST(<BOOL> AS INT64)
    - SAFE_CAST(<STRING> AS INT64)
    - <LENGTH|BYTE_LENGTH|UNICODE>(<STRING>)
    - <STRPOS|INSTR>(<STRING>, <STRING>)
    - EXTRACT(<YEAR|QUARTER|WEEK|ISOWEEK|ISOYEAR|DAYOFWEEK|DAYOFYEAR|WEEK(FRIDAY)> FROM <DATE>)
    - EXTRACT(<DAY|HOUR|SECOND|MILLISECOND|DAYOFWEEK> FROM <TIMESTAMP>)
    - EXTRACT(<MONTH|MINUTE|MICROSECOND|WEEK> FROM <DATETIME>)
    - DATE_DIFF(<DATE>, <DATE>, <DAY|WEEK|ISOWEEK|MONTH|QUARTER|YEAR>)
    - DATETIME_DIFF(<DATETIME>, <DATETIME>, <SECOND|HOUR|DAY|WEEK|MONTH>)
    - TIMESTAMP_DIFF(<TIMESTAMP>, <TIMESTAMP>, <MILLISECOND|SECOND|HOUR|DAY>)
    - <UNIX_SECONDS|UNIX_MILLIS|UNIX_MICROS>(<TIMESTAMP>)
    - UNIX_DATE(<DATE>)
    - ARRAY_LENGTH(<INTS>)
    - ARRAY_LENGTH(<WORDS>)
    - (<INTS>)[<SAFE_OFFSET|SAFE_ORDINAL>(<INT64>)]
    - (SELECT <MIN|MAX|COUNT>(e) FROM UNNEST(<INTS>) AS e)
    - (SELECT COUNTIF(e > <INT64>) FROM UNNEST(<INTS>) AS e)
    - STRUCT(<INT64> AS a, <STRING> AS b).a
FLOAT64:
  columns:
    f: ["2.5", "-0.5", "0", "1234.5625", "NULL", "-96"]
  literals: ["0.25", "2.0", "1e3"]
  constructs:
    - <FLOAT64> <+|-|*> <FLOAT64>
    - <INT64> * <FLOAT64>
    - <INT64> / <4|8.0>
    - SAFE_DIVIDE(<INT64>, <INT64>)
    - <SAFE_DIVIDE|GREATEST|LEAST|COALESCE>(<FLOAT64>, <FLOAT64>)
    - <ROUND|TRUNC|FLOOR|CEIL|ABS|SIGN|SAFE.SQRT|SAFE.LN>(<FLOAT64>)
    - ROUND(<FLOAT64>, <1|2|-1>)
    - CASE WHEN <BOOL> THEN <INT64> ELSE <FLOAT64> END
    - CAST(<NUMERIC> AS FLOAT64)
    - SAFE_CAST(<STRING> AS FLOAT64)
NUMERIC:
  columns:
    m: ["'10.255'", "'-2.5'", "'0'", "'0.000000001'", "'123456.789'", "NULL"]
  literals: ["NUMERIC '1.5'", "NUMERIC '-0.07'"]
  constructs:
    - <NUMERIC> * <NUMERIC>
    - <NUMERIC> * <INT64>
    - (<NUMERIC>) <*|/> <3|1.1>
    - <SAFE_DIVIDE|GREATEST|IFNULL|SAFE_ADD>(<NUMERIC>, <NUMERIC>)
    - <ROUND|TRUNC|FLOOR|CEIL|ABS|SIGN>(<NUMERIC>)
    - <ROUND|TRUNC>(<NUMERIC>, 2)
    - IF(<BOOL>, <NUMERIC>, <INT64>)
    - CAST(<INT64> AS NUMERIC)
    - SAFE_CAST(<STRING> AS NUMERIC)
  only_when_typed:
    # docs/limits.md: a sum of untyped NUMERICs may lose its ninth decimal, with no finding.
    - <NUMERIC> <+|-> <NUMERIC>
    - <NUMERIC> + <INT64>
BOOL:
  columns:
    b: ["TRUE", "FALSE", "NULL", "TRUE", "FALSE", "TRUE"]
  literals: ["TRUE", "FALSE"]
  constructs:
    - (<BOOL> <AND|OR> <BOOL>)
    - (NOT <BOOL>)
    - (<BOOL> IS <NOT TRUE|FALSE|NULL>)
    - (<INT64> <=|!=|IS DISTINCT FROM> <INT64>)
    - (<INT64> BETWEEN <INT64> AND <FLOAT64>)
    - (<STRING> <=|!=> <STRING>)
    - (<DATE> BETWEEN <DATE> AND '2024-06-01')
    - (<TIMESTAMP> BETWEEN '2024-01-01' AND <TIMESTAMP>)
    - (<INT64> <IN|NOT IN> UNNEST(<INTS>))
    - (<STRING> <LIKE|NOT LIKE> <'%a%'|'_'|'1%'>)
    - <STARTS_WITH|ENDS_WITH>(<STRING>, <STRING>)
    - REGEXP_CONTAINS(<STRING>, <r'\d'|'^[a-z]'|''>)
    - EXISTS(SELECT 1 FROM UNNEST(<WORDS>) AS w WHERE w = <STRING>)
    - SAFE_CAST(<STRING> AS BOOL)
STRING:
  columns:
    s: ["'a,b,,c'", "' Zoë 東京 '", "''", "'-12'", "'2024-02-29'", "NULL"]
    p: ["','", "'o'", "'1.50'", "NULL", "''", "'true'"]
  literals: ["'a'", "''", '"it''s"', "r'\\d'"]
  constructs:
    - <STRING> || <STRING>
    - <CONCAT|IFNULL|NULLIF|TRIM|LTRIM|GREATEST>(<STRING>, <STRING>)
    - <UPPER|LOWER|TRIM|RTRIM|REVERSE|INITCAP|TO_JSON_STRING>(<STRING>)
    - SUBSTR(<STRING>, <INT64>)
    - SUBSTR(<STRING>, <0|2|-2|-20|n>, <0|3|n>)
    - <LEFT|RIGHT|LPAD|RPAD|REPEAT>(<STRING>, <0|3|n>)
    - REPLACE(<STRING>, <STRING>, <STRING>)
    - REGEXP_EXTRACT(<STRING>, <r'\d+'|r'^(\w*)'|'-(.)'>)
    - REGEXP_REPLACE(<STRING>, r'(\w)\W', <r'\1'|'$'|''>)
    - CAST(<INT64> AS STRING)
    - CAST(<NUMERIC> AS STRING)
    - CAST(<FLOAT64> AS STRING)
    - CAST(<DATE> AS STRING)
    - CAST(<DATETIME> AS STRING)
    - CAST(<TIMESTAMP> AS STRING)
    - CONCAT(<STRING>, <INT64>, <BOOL>)
    - FORMAT(<'%d %s'|'%05d/%3s'>, <INT64>, <STRING>)
    - FORMAT('%.2f', <FLOAT64>)
    - FORMAT_DATE(<'%Y%m%d'|'%G-%V'|'%a %e %b'|'%U'>, <DATE>)
    - FORMAT_TIMESTAMP(<'%F %T'|'%H%Ez'|'%E3S'>, <TIMESTAMP><|, 'Asia/Kolkata'>)
    - <TO_HEX|TO_BASE64>(<MD5|SHA256>(<STRING>))
    - ARRAY_TO_STRING(<WORDS>, '/'<|, '?'>)
    - (<WORDS>)[<SAFE_OFFSET|SAFE_ORDINAL>(<0|1|n>)]
    - (SELECT STRING_AGG(w, '+' ORDER BY w) FROM UNNEST(<WORDS>) AS w)
DATE:
  columns:
    d: ["'2024-01-31'", "'2020-02-29'", "'2023-01-01'", "'1969-12-31'", "NULL", "'2024-12-30'"]
  literals: ["DATE '2021-01-03'"]
  constructs:
    - <DATE_ADD|DATE_SUB>(<DATE>, INTERVAL <1|-13|n> <DAY|WEEK|MONTH|QUARTER|YEAR>)
    - <DATE_TRUNC|LAST_DAY>(<DATE>, <WEEK|WEEK(MONDAY)|ISOWEEK|MONTH|QUARTER|YEAR|ISOYEAR>)
    - DATE(<TIMESTAMP><|, 'America/Denver'>)
    - DATE(<DATETIME>)
    - CAST(<TIMESTAMP> AS DATE)
    - SAFE_CAST(<STRING> AS DATE)
    - SAFE.PARSE_DATE('%Y-%m-%d', <STRING>)
    - <GREATEST|COALESCE>(<DATE>, <DATE>)
  only_when_typed:
    # docs/limits.md: nothing shows that this is not a number.
    - (<DATE> <+|-> <7|n>)
    # The Lakehouse documents that such text becomes a date. Spark makes the date text.
    - IF(<BOOL>, <DATE>, '2000-01-01')
DATETIME:
  columns:
    dt: ["'2024-01-31 23:59:59.999999'", "'2024-03-10 02:30:00'", "NULL", "'2023-01-01'",
         "'1969-12-31 12:00:00.5'", "'2020-02-29 16:00:00'"]
  literals: ["DATETIME '2024-01-01 08:00:00'"]
  constructs:
    - <DATETIME_ADD|DATETIME_SUB>(<DATETIME>, INTERVAL <1|n> <MILLISECOND|HOUR|DAY|MONTH>)
    - DATETIME_TRUNC(<DATETIME>, <SECOND|HOUR|DAY|WEEK|MONTH>)
    - DATETIME(<TIMESTAMP><|, 'Europe/Paris'>)
    - DATETIME(<DATE>)
    - CAST(<TIMESTAMP> AS DATETIME)
    - COALESCE(<DATETIME>, <DATE>)
TIMESTAMP:
  columns:
    ts: ["'2023-12-31 23:59:59.999999'", "'2024-03-10 09:30:00'", "'2024-01-01'", "NULL",
         "'1969-12-31 23:59:58.25'", "'2024-11-03 16:00:00'"]
  literals: ["TIMESTAMP '2024-02-29 20:00:00'"]
  constructs:
    - <TIMESTAMP_ADD|TIMESTAMP_SUB>(<TIMESTAMP>, INTERVAL <90|n> <MICROSECOND|MINUTE|DAY>)
    - TIMESTAMP_TRUNC(<TIMESTAMP>, <MINUTE|HOUR|DAY|WEEK|MONTH><|, 'Asia/Kolkata'>)
    - TIMESTAMP(<DATETIME><|, 'Asia/Tokyo'>)
    - TIMESTAMP(<DATE>)
    - CAST(<DATETIME> AS TIMESTAMP)
    - SAFE_CAST(<STRING> AS TIMESTAMP)
    - <TIMESTAMP_SECONDS|TIMESTAMP_MILLIS>(<INT64>)
    - <LEAST|IFNULL>(<TIMESTAMP>, <TIMESTAMP>)
INTS:
  type: ARRAY<INT64>
  columns:
    xs: ["[3, 1, 3]", "[0]", "[]", "NULL", "[-7, 15]", "[2, 2]"]
  literals: ["[1, 2]"]
  constructs:
    - ARRAY_CONCAT(<INTS>, <INTS>)
    - ARRAY_REVERSE(<INTS>)
    - IF(<BOOL>, <INTS>, [])
    - "[IFNULL(<INT64>, 0), 5]"
    - GENERATE_ARRAY(<1|-2>, n<|, 2>)
    - ARRAY(SELECT <e|DISTINCT e> FROM UNNEST(<INTS>) AS e WHERE e != <INT64> ORDER BY e <ASC|DESC>)
    - ARRAY(SELECT e + o FROM UNNEST(<INTS>) AS e WITH OFFSET AS o ORDER BY o <|LIMIT 2>)
WORDS:
  type: ARRAY<STRING>
  columns:
    ws: ["['b', '', 'a']", "[]", "['é']", "['o', 'o']", "NULL", "['-12']"]
  literals: ["['x', 'a']"]
  constructs:
    - SPLIT(<STRING><|, '-'|, ''|, p>)
    - REGEXP_EXTRACT_ALL(<STRING>, r'\w')
    - (<WORDS> || <WORDS>)
    - ARRAY(SELECT CAST(e AS STRING) FROM UNNEST(<INTS>) AS e ORDER BY e)
    - ARRAY(SELECT UPPER(w) FROM UNNEST(<WORDS>) AS w WHERE <BOOL> ORDER BY LENGTH(w), w)
