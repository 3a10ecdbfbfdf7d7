"""CSV files that a DAG loaded, as seeds or as COPY statements."""
