"""Runs each node on both sides, and says whether they agree."""
