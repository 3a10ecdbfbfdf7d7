"""Studio tasks that refresh the dynamic tables."""
