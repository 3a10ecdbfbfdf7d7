"""The pipeline around dbt: Airflow, Soda, file loads, dynamic tables and Studio tasks."""
