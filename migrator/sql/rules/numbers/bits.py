"""Shifts and the other bit operators."""

from collections.abc import Iterator
from itertools import groupby

from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Outcome, manual, rewrite, rule
from migrator.sql.rules.numbers.widths import widened

_SHIFTS = {"<<": "shiftleft", ">>": "shiftrightunsigned"}
_CHAINED = ("&", "|", "^", *_SHIFTS)
_WIDTH = 64


@rule(
    "bits-of-bytes",
    on=" ".join([*_CHAINED, "~"]),
    why="The Lakehouse's bit operators take only integers.",
    advice="Turn up to seven bytes into an integer with bigint(conv(hex(x), 16, 10)) first.",
    examples=["SELECT FROM_HEX('ff') & FROM_HEX('0f') AS a"],
)
def bits_of_bytes(node: Node) -> Answer:
    return manual() if "BYTES" in (node.left.type.kind, node.right.type.kind) else None


@rule(
    "bit-shift",
    on=" ".join(_CHAINED),
    why="Shifts are functions there. BigQuery's work on 64 bits, fill with zeros, and give 0 "
    "for a count of 64 or more.",
    source="sql_functions/scalar_functions/math_functions/shiftleft.md",
    examples=[
        "SELECT 1 << n AS a, -8 >> n AS b, n << 40 AS c, 255 & n << 2 | 1 AS d, "
        "1 | n + 1 << 4 >> 1 & 60 AS e, n >> 64 AS f FROM UNNEST([1, 33, 64, NULL]) AS n"
    ],
)
def bit_shift(node: Node) -> Iterator[Outcome]:
    """Shifts bind tighter than & ^ |, but the parser reads such a chain from left to right."""
    if node.parent and node.parent.kind in _CHAINED:
        return
    links = [node]
    while links[0].left.kind in _CHAINED:
        links.insert(0, links[0].left)
    for is_shift, group in groupby(links, lambda link: link.kind in _SHIFTS):
        run = list(group)
        first = run[0].left if run[0] is links[0] else run[0].left.right
        if is_shift and first.type.kind != "BYTES":
            yield rewrite((first.to(run[-1]), _shifted(first, run)), at=first)


def _shifted(first: Node, shifts: list[Node]) -> str:
    text = widened(first)
    for shift in shifts:
        count = shift.right
        text = f"{_SHIFTS[shift.kind]}({text}, {count})"
        if count.integer is None or count.integer >= _WIDTH:
            text = f"({text} * if({count} < {_WIDTH}, 1, 0))"
    return text
