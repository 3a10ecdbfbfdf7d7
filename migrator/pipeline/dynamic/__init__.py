"""Dynamic tables: which models may become one, and the config that makes them so."""
