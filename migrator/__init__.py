"""Migrate dbt projects from BigQuery to Singdata (ClickZetta) Lakehouse."""
