version: 1
string_type: varchar
workspaces:
  acme-prod: prod
schemas:
  raw: landing
rule_packs: []
skip_rules: []
accept:
  - rule: toy-unsure
    path: models/c.sql
    contains: maybe
    reason: The column is a date.
