"""Converts many repositories, each in a copy, and sums up what remains."""
