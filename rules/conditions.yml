- rule: same-conditional
  same: COALESCE IFNULL NULLIF IF EXISTS
  why: These mean the same on the Lakehouse.
  examples:
    - SELECT COALESCE(NULL, 2) AS a, IFNULL(NULL, 'x') AS b, NULLIF(1, 1) AS c, IF(NULL, 1, 2) AS d
