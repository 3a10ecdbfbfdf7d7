"""Seeds: the types that they had on BigQuery, and how they keep them."""
