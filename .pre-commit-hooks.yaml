- id: bq2lh
  name: bq2lh
  description: Fail on BigQuery SQL that is not converted, and on findings that are not accepted.
  entry: bq2lh convert --check
  args: [--strict, .]
  language: python
  pass_filenames: false
  files: (?i)(\.(sql|sqlx|ya?ml|py|js)|bq2lh\.lock)$
