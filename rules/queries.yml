- rule: same-aggregate
  same: >-
    COUNT SUM MIN MAX AVG BIT_AND BIT_OR BIT_XOR CORR COVAR_POP COVAR_SAMP STDDEV STDDEV_POP
    STDDEV_SAMP VARIANCE VAR_POP VAR_SAMP GROUPING ROW_NUMBER RANK DENSE_RANK PERCENT_RANK CUME_DIST NTILE
    LAG LEAD STAR
  why: These mean the same on the Lakehouse.
  examples:
    - SELECT COUNT(*) AS n, SUM(1) AS s

- rule: aggregate-name
  rename: {COUNTIF: count_if, LOGICAL_AND: bool_and, LOGICAL_OR: bool_or}
  why: The Lakehouse has another name for this aggregate.
  examples:
    - SELECT COUNTIF(TRUE) AS n
