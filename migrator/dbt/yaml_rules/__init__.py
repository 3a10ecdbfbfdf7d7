"""The rewriters of property files and `dbt_project.yml`."""
