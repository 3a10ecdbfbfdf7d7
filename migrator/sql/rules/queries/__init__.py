"""Aggregates, windows, names, statements and the shape of queries."""
