"""Local engines: ZetaSQL for BigQuery's results, and Spark standing in for the Lakehouse."""
