"""Airflow DAGs. They are parsed and patched, and never imported."""
