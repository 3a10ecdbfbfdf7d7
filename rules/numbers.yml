- rule: same-math
  same: ABS ASINH ATAN ATAN2 CBRT COS RAND SIN TAN TANH
  why: These mean the same on the Lakehouse.
  examples:
    - >-
      SELECT ABS(x) AS a, ASINH(x) AS b, ATAN(x) AS c, ATAN2(x, -1) AS d, CBRT(x) AS e, COS(x) AS f,
      SIN(x) AS g, TAN(x) AS h, TANH(x) AS i FROM (SELECT -8 AS x UNION ALL SELECT NULL)
    - SELECT RAND() AS a

- rule: safe-negate
  forms:
    - {match: "SAFE_NEGATE(:x)", when: {x: FLOAT64 NUMERIC BIGNUMERIC}, write: "-:x"}
    - {match: "SAFE_NEGATE(:x)", write: "-nullif(bigint(:x), -9223372036854775808)", when: {x: INT64}}
    - {match: "SAFE_NEGATE(:x)", write: "-nullif(:x, -9223372036854775808)"}
  why: Only the lowest INT64 has no negative.
  examples:
    - >-
      SELECT SAFE_NEGATE(n) AS a, SAFE_NEGATE(n / 2) AS b
      FROM UNNEST([-9223372036854775808, 3, NULL]) AS n

- rule: ieee-float
  forms:
    - match: IEEE_DIVIDE(:a, :b)
      write: if(:b = 0, :a * pow(:b, -1), double(:a) / :b)
    - match: IS_NAN(:x)
      write: if(:x is null, null, isnan(:x))
    - match: IS_INF(:x)
      write: abs(:x) = double('Infinity')
  why: Dividing by zero gives NULL there, isnan is false for NULL, and there is no IS_INF.
  source: DOUBLE.md
  examples:
    - >-
      SELECT IEEE_DIVIDE(n, 0) AS a, IEEE_DIVIDE(1, n) AS b, IS_NAN(IEEE_DIVIDE(n, 0)) AS c,
      IS_INF(IEEE_DIVIDE(n, 0)) AS d FROM UNNEST([-3, 0, 1, NULL]) AS n

- rule: range-bucket
  match: RANGE_BUCKET(:point, :bounds)
  write: if(:point is null or :bounds is null, null, size(filter(:bounds, @bound -> @bound <= :point)))
  why: The Lakehouse has no RANGE_BUCKET. The bucket is the number of bounds up to the point.
  examples:
    - SELECT RANGE_BUCKET(n, [0, 10, 10, 100]) AS a FROM UNNEST([-1, 0, 10, 500, NULL]) AS n

- rule: bit-count
  forms:
    - match: BIT_COUNT(:x)
      when: {x: BYTES}
      level: manual
      message: The Lakehouse counts the bits only of integers.
    - {match: "BIT_COUNT(:x)", write: "bit_count(bigint(:x))"}
  why: bit_count counts within its argument's width, which may be 32 bits there.
  advice: Turn up to seven bytes into an integer with bigint(conv(hex(x), 16, 10)) first.
  source: sql_functions/scalar_functions/bitwise_functions/bit_count.md
  examples:
    - SELECT BIT_COUNT(n) AS a FROM UNNEST([-1, 0, 5, NULL]) AS n

- rule: parse-numeric
  forms:
    - match: PARSE_NUMERIC(:text)
      write: cast(regexp_replace(regexp_replace(:text, r'[\s,]', ''), '^(.*)([-+])$', '$2$1') as decimal(38,9))
    - match: PARSE_BIGNUMERIC(:text)
      write: cast(regexp_replace(regexp_replace(:text, r'[\s,]', ''), '^(.*)([-+])$', '$2$1') as decimal(38,18))
      level: review
      message: "The Lakehouse has no BIGNUMERIC: past 20 digits this is NULL, and 18 decimals stay."
  why: A cast reads the number once its spaces and commas are gone and its sign comes first.
  advice: Choose a decimal(38,s) that holds the values, or keep them as text.
  examples:
    - SELECT PARSE_NUMERIC(s) AS a FROM UNNEST([' - 1,234.5 ', '12.5-', '1.2e-3', NULL]) AS s

- rule: vector-distance
  manual: COSINE_DISTANCE EUCLIDEAN_DISTANCE
  why: The Lakehouse measures distances between VECTOR values, which hold 32-bit floats.
  advice: Cast both arrays to vector(float, n), and call cosine_distance or l2_distance.
  examples:
    - SELECT COSINE_DISTANCE([1.0, 2.0], [3.0, 4.0]) AS a
