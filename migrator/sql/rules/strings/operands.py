"""What the string rules need to know of their arguments."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Outcome, manual

_LENGTHS = "LENGTH CHAR_LENGTH CHARACTER_LENGTH STRPOS INSTR REGEXP_INSTR ABS".split()


def is_bytes(node: Node) -> bool:
    return node.kind != "string" and node.type.kind == "BYTES"


def refusal(call: Call, *counts: int) -> Outcome | None:
    """Refuse a call on BYTES, or one whose arguments are not all in sight."""
    if len(call.args) not in counts or call.spread:
        message = f"The arguments of {call.function} cannot be told apart here."
        return manual(message, "Write them out, so that Jinja fills in only values.")
    if any(arg.kind == "bytes" for arg in call.args) or is_bytes(call.args[0]):
        return manual(
            f"The Lakehouse documents {call.function} only for text, and this is BYTES.",
            "Work on hex(value), two digits a byte, and turn the result back with unhex.",
        )
    return None


def never_negative(node: Node) -> bool:
    node = node.bare
    if node.integer is not None:
        return node.integer >= 0
    if node.kind in ("+", "*"):
        return all(map(never_negative, node.operands))
    if greatest := node.call("GREATEST"):
        return any(map(never_negative, greatest.args))
    return node.call(*_LENGTHS) is not None


def null_if_negative(call: Call, count: Node, text: str) -> str:
    """Give the NULL that `SAFE.` makes of a negative length, where the Lakehouse gives ''."""
    return f"if({count} < 0, null, {text})" if call.safe and not never_negative(count) else text


def plus(node: Node, amount: int) -> str:
    if node.integer is not None:
        return str(node.integer + amount)
    return f"{node} {'+' if amount > 0 else '-'} {abs(amount)}"


def null_with_any(values: list[Node], result: str) -> str:
    """Make a result NULL when any of some values is."""
    tests = [f"{value} is null" for value in values if value.kind != "string" and not value.integer]
    return f"if({' or '.join(dict.fromkeys(tests))}, null, {result})" if tests else result
