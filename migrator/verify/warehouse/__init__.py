"""A warehouse's statements, carried out on an engine that only answers queries."""
