"""The SQL and Jinja in a project's `.sql` files."""
