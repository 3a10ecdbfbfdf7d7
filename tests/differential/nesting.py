"""Seeded, well-typed BigQuery expressions, and the table of edge values that they read."""

import random
import re
from pathlib import Path

import yaml

TYPES = yaml.safe_load(Path(__file__).with_name("constructs.yml").read_text(encoding="utf-8"))
_SLOT = re.compile(r"<([^<>]*)>")
_LITERAL_SHARE = 0.2


def edge_table():
    """Write `WITH t AS (...)`. Each value is cast, so that `t` has a stored table's types."""
    columns = [
        [f"CAST({value} AS {entry.get('type', kind)}) AS {name}" for value in values]
        for kind, entry in TYPES.items()
        for name, values in entry["columns"].items()
    ]
    rows = enumerate(zip(*columns, strict=True))
    selects = (f"SELECT {number} AS id, {', '.join(row)}" for number, row in rows)
    return f"WITH t AS ({' UNION ALL '.join(selects)}) "


def expressions(seed, count, typed):
    chance = random.Random(seed)
    kinds = chance.choices([*TYPES], k=count)
    return [_nested(chance, kind, chance.randint(1, 3), typed) for kind in kinds]


def _nested(chance, kind, depth, typed):
    entry = TYPES[kind]
    if depth == 0:
        is_literal = chance.random() < _LITERAL_SHARE
        return chance.choice(entry["literals"] if is_literal else [*entry["columns"]])

    def fill(slot):
        if slot[1] not in TYPES:
            return chance.choice(slot[1].split("|"))
        return _nested(chance, slot[1], chance.choice([depth - 1, chance.randrange(depth)]), typed)

    constructs = entry["constructs"] + (entry.get("only_when_typed", []) if typed else [])
    return _SLOT.sub(fill, chance.choice(constructs))
