"""Rows for the tables that a project reads and does not build."""
