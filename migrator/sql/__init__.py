"""BigQuery SQL: parsing, spans, types, the rule engine and the rules that need code."""
