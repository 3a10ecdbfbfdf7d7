- rule: same-conditional
  same: COALESCE IFNULL NULLIF IF EXISTS
  why: These mean the same on the Lakehouse.
  examples:
    - SELECT COALESCE(NULL, 2) AS a, IFNULL(NULL, 'x') AS b, NULLIF(1, 1) AS c, IF(NULL, 1, 2) AS d

- rule: zero-for-null
  forms:
    - {match: "ZEROIFNULL(:x)", write: "coalesce(:x, 0)"}
    - {match: "NULLIFZERO(:x)", write: "nullif(:x, 0)"}
  why: The Lakehouse has only the general forms.
  examples:
    - SELECT ZEROIFNULL(n) AS a, NULLIFZERO(n) AS b FROM UNNEST([0, 1, NULL]) AS n

- rule: raise-error
  rename: {ERROR: raise_error}
  why: ERROR is raise_error there.
  examples:
    - SELECT IF(n > 0, n, ERROR('not positive')) AS a FROM UNNEST([1, 2]) AS n

- rule: catch-error
  manual: IFERROR ISERROR NULLIFERROR
  why: The Lakehouse cannot catch an error inside a query.
  advice: A failed cast or a division by zero gives NULL there, so coalesce or IS NULL may do.
  examples:
    - SELECT IFERROR(1 / 0, -1) AS a

- rule: session-user
  match: SESSION_USER()
  write: current_user()
  level: review
  why: This gives the Lakehouse's user name, where BigQuery gave an email address.
  advice: Update whatever the name is compared with.
  examples:
    - SELECT SESSION_USER() AS a

- rule: generate-uuid
  rename: {GENERATE_UUID: uuid}
  why: GENERATE_UUID is uuid there.
  source: sql_functions/scalar_functions/string_functions/uuid.md
  examples:
    - SELECT LENGTH(GENERATE_UUID()) AS a

- rule: type-as-text
  same: TYPEOF
  level: review
  why: typeof gives the Lakehouse's names in lower case, such as bigint for INT64.
  advice: Update whatever the name is compared with.
  examples:
    - SELECT TYPEOF(1) AS a
