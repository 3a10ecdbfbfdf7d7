"""From tokens to sqlglot's tree, for whole statements and for fragments with Jinja in them."""
