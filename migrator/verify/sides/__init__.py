"""Real dbt, with each adapter's real macros, on a local warehouse."""
