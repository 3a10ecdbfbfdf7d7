"""Dataform projects, translated to dbt and then converted like any other."""
