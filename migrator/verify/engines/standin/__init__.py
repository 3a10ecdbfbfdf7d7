"""Lets Spark stand in for the Lakehouse, as far as the vendor's documents describe it.

Only the Lakehouse is modelled: BigQuery's syntax is left for Spark to refuse. The respelling sees
tokens, not types, so these keep Spark's behaviour: text mixed with numbers, element_at out of
range, x::int, subscripts on JSON, UNNEST of nested arrays, and patterns that are not literals.
"""
