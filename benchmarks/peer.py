"""Translates a project's Jinja-masked SQL with another transpiler, and prints the seconds taken.

Usage: peer.py {fork|sqlglot|sqlglot-typed|polyglot} QUERIES.json

It needs only that transpiler, as the vendor's fork installs as `sqlglot` and so lives in an
environment of its own. The time leaves out start-up, imports and reading.
"""

import json
import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path


def translator(name: str) -> Callable[[str], object]:
    if name == "polyglot":
        import polyglot_sql

        return lambda sql: polyglot_sql.transpile(sql, read="bigquery", write="spark")
    import sqlglot

    if name != "sqlglot-typed":
        target = "clickzetta" if name == "fork" else "spark"
        return lambda sql: sqlglot.transpile(sql, read="bigquery", write=target)
    from sqlglot.optimizer.annotate_types import annotate_types
    from sqlglot.optimizer.qualify import qualify

    def typed(sql: str) -> str:
        tree = sqlglot.parse_one(sql, read="bigquery")
        tree = qualify(tree, dialect="bigquery", validate_qualify_columns=False)
        return annotate_types(tree, dialect="bigquery").sql("spark")

    return typed


def main() -> None:
    logging.disable()
    translate = translator(sys.argv[1])
    queries = json.loads(Path(sys.argv[2]).read_text(encoding="utf-8"))
    failed, start = 0, time.perf_counter()
    for sql in queries:
        try:
            translate(sql)
        except Exception:
            failed += 1
    print(json.dumps({"seconds": time.perf_counter() - start, "failed": failed}))


if __name__ == "__main__":
    main()
