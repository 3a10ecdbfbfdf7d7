"""Soda checks as dbt tests."""
