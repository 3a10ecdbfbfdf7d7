# Cases whose stored rows come from a fault in the WebAssembly build of ZetaSQL, and are not
# BigQuery's. Each is judged against the result of a spelling that Google documents as equal:
# docs/format-elements.md in github.com/google/zetasql. The converter still gets the original.
datetime/safe-parse-timestamp:
  reason: >-
    This build parses no text with %F, not even PARSE_DATE('%F', '2000-12-30'), which is an example
    in Google's reference. %F is defined as %Y-%m-%d, so the first row is a timestamp, not NULL.
  written: "'%F %T'"
  equal: "'%Y-%m-%d %T'"
datetime/format-composites:
  reason: >-
    This build prints nothing for %l and %P, which are defined as the hour of the 12-hour clock
    padded with a space, and as am or pm.
  written: FORMAT_TIMESTAMP('%D %l%P %%', ts)
  equal: >-
    FORMAT_TIMESTAMP('%D ', ts) || REGEXP_REPLACE(LOWER(FORMAT_TIMESTAMP('%I%p %%', ts)), '^0', ' ')
