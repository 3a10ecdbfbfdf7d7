"""Runs original and converted SQL locally, and compares the results."""
