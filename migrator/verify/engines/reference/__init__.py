"""BigQuery's results, from ZetaSQL: Google's reference evaluator, as WebAssembly."""
