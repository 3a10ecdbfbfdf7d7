"""Jinja text, read without rendering it. Knows no SQL dialect."""
