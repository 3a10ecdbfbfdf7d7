- rule: same-aggregate
  same: >-
    BIT_AND BIT_OR BIT_XOR COUNT COVAR_POP COVAR_SAMP GROUPING MAX MIN STDDEV STDDEV_POP STDDEV_SAMP
    SUM VARIANCE VAR_POP VAR_SAMP
  why: These aggregates mean the same on the Lakehouse.
  examples:
    - >-
      WITH t AS (SELECT 1 AS k, 3 AS n UNION ALL SELECT 1, 6 UNION ALL SELECT 2, NULL UNION ALL SELECT 3, -4)
      SELECT k, COUNT(*) AS a, COUNT(DISTINCT n) AS b, SUM(n) AS c, MIN(n > 3) AS d, MAX(n) AS e,
      BIT_AND(n) AS f, BIT_OR(n) AS g, BIT_XOR(n) AS h, STDDEV(n) AS i, STDDEV_POP(n) AS j,
      VARIANCE(n) AS l, VAR_POP(n) AS m, COVAR_POP(n, k) AS o, COVAR_SAMP(n, n) AS p
      FROM t GROUP BY k

- rule: same-window
  same: CUME_DIST DENSE_RANK LAG LEAD NTILE PERCENT_RANK RANK ROW_NUMBER
  why: These window functions mean the same on the Lakehouse.
  examples:
    - >-
      WITH t AS (SELECT 1 AS k, 3 AS n UNION ALL SELECT 2, 3 UNION ALL SELECT 3, NULL)
      SELECT k, CUME_DIST() OVER w AS a, DENSE_RANK() OVER w AS b, PERCENT_RANK() OVER w AS c,
      RANK() OVER w AS d, NTILE(2) OVER (ORDER BY k) AS e, ROW_NUMBER() OVER (ORDER BY n DESC, k) AS f
      FROM t WINDOW w AS (ORDER BY n)
    - >-
      WITH t AS (SELECT 1 AS k, 3 AS n UNION ALL SELECT 2, NULL UNION ALL SELECT 3, 4)
      SELECT k, LAG(n, 1, 0) OVER (ORDER BY k) AS a, LEAD(n, 2) OVER (ORDER BY k) AS b FROM t

- rule: aggregate-name
  rename: {COUNTIF: count_if, LOGICAL_AND: bool_and, LOGICAL_OR: bool_or}
  why: The Lakehouse has another name for this aggregate.
  source: sql_functions/aggregate_functions/count_if.md
  examples:
    - >-
      WITH t AS (SELECT 1 AS k, TRUE AS b UNION ALL SELECT 1, FALSE UNION ALL SELECT 2, NULL)
      SELECT k, COUNTIF(b) AS n, LOGICAL_AND(b) AS every_one, LOGICAL_OR(b) AS any_one FROM t GROUP BY k

- rule: top-values
  match: APPROX_TOP_COUNT(:value, :count)
  write: approx_top_k(:value, :count)
  level: review
  message: The Lakehouse estimates in its own way, may order ties differently, and may not count NULL.
  why: The Lakehouse calls it approx_top_k.
  advice: For exact counts, group by the value in a subquery and rank the groups.
  source: sql_functions/aggregate_functions/approx_top_k.md
  examples:
    - SELECT APPROX_TOP_COUNT(n, 1) AS top FROM (SELECT 1 AS n UNION ALL SELECT 1 UNION ALL SELECT 2)

- rule: top-sums
  manual: APPROX_TOP_SUM
  why: The Lakehouse has no weighted top values.
  advice: Sum the weights for each value in a subquery, then take slice(array_agg(... order by ...), 1, n).
  examples:
    - SELECT APPROX_TOP_SUM(sku, qty, 3) FROM sales.orders

- rule: sketch
  manual: HLL_COUNT.* KLL_QUANTILES.*
  why: The Lakehouse cannot read or write BigQuery's sketches.
  advice: >-
    Count from the rows with approx_count_distinct, or store group_bitmap_state of an integer key,
    which merges exactly. For quantiles use approx_percentile.
  examples:
    - SELECT HLL_COUNT.MERGE(sketch) FROM sales.daily

- rule: geography
  manual: ST_* S2_*
  why: The Lakehouse has no GEOGRAPHY type, and no spatial functions beyond geohashes.
  advice: >-
    Keep points as longitude and latitude columns and shapes as WKT text. A distance can be written
    with the haversine formula; anything else needs an external function.
  source: geospatial_analysis.md
  examples:
    - SELECT ST_DISTANCE(ST_GEOGPOINT(0, 0), ST_GEOGPOINT(1, 1))

- rule: machine-learning
  manual: ML.* AI.*
  why: BigQuery's models and AI functions do not exist on the Lakehouse.
  advice: Export or retrain the model, and call it as an external function or from a Python model.
  examples:
    - SELECT * FROM ML.PREDICT(MODEL sales.churn, TABLE sales.customers)

- rule: federated-query
  manual: EXTERNAL_QUERY EXTERNAL_OBJECT_TRANSFORM OBJ.*
  why: BigQuery's connections to other databases and object stores do not exist on the Lakehouse.
  advice: Bring the data in with a sync task, an external catalog or a volume, and read it as a source.
  examples:
    - SELECT * FROM EXTERNAL_QUERY('eu.shop', 'SELECT 1')

- rule: keyset-encryption
  manual: KEYS.* AEAD.* DETERMINISTIC_ENCRYPT DETERMINISTIC_DECRYPT_* DLP_*
  why: The Lakehouse cannot read BigQuery's keysets, or what was encrypted with them.
  advice: Decrypt on BigQuery while exporting, then use aes_encrypt or a masking policy.
  examples:
    - SELECT KEYS.NEW_KEYSET('AEAD_AES_GCM_256')

- rule: search-function
  manual: SEARCH VECTOR_SEARCH TEXT_ANALYZE BAG_OF_WORDS TF_IDF
  why: The Lakehouse searches through its own indexes, which split and rank text in other ways.
  advice: >-
    For text, create an inverted index and use match_all or match_phrase. For vectors, store them
    as VECTOR and order by cosine_distance or l2_distance.
  examples:
    - SELECT SEARCH('a b', 'a')

- rule: table-function
  forms:
    - manual: APPENDS CHANGES
      message: The Lakehouse gives a table's changes through a table stream.
    - manual: GAP_FILL RANGE_SESSIONIZE
      message: The Lakehouse has no function that fills gaps in a series or merges ranges.
  why: The Lakehouse lacks this table function.
  advice: >-
    For changes, create a table stream. For gaps, left join a series made with sequence and fill it
    with last_value. For ranges, compare each start with a running max of the ends.
  examples:
    - SELECT * FROM APPENDS(TABLE sales.orders, NULL, NULL)
