"""Reading a dbt project, and the rewriters for each kind of file in it."""
