"""The Lakehouse's documented facts, and the check of SQL against them."""
