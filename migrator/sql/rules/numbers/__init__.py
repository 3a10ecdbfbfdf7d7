"""Rules for casts, numbers, conditionals and hashes."""
