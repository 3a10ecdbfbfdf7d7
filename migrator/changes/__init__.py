"""Edits and findings, and the plan that they add up to."""
