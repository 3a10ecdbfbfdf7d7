"""Arrays, structs and UNNEST."""
