"""Rounding a float by its exact binary value, as BigQuery does: 2.675 lies below the tie."""

from decimal import Decimal

from migrator.sql.nodes import Node
from migrator.sql.rules.numbers.origins import decimals, origins, written_value

MOST_EXACT_DECIMALS = 9


def rounded_exactly(value: Node, places: int, function: str) -> str:
    """Round to some places, with `round` or `bround` for a true tie.

    Scaling can land on a tie by rounding. Taking the scale off again, one power of two at a
    time, is exact and shows on which side the value lay.
    """
    name, scale = value.query.fresh("f"), 10**places
    scaled = f"{name} * {scale}"
    first, *rest = [f"{name} * {1 << n}" for n in reversed(range(32)) if scale >> n & 1]
    error = " + ".join([f"{first} - {scaled}", *rest])
    nudged = f"{scaled} + if(abs({scaled} % 1) = 0.5, sign({error}) / 4, 0)" if places else name
    rounded = f"sign({name}) * {function}(abs({nudged}))" + f" / {scale}" * bool(places)
    return f"transform(array(double({value})), {name} -> {rounded})[0]"


def shows_false_tie(value: Node, places: int) -> bool:
    """Say whether the query shows a float that reads as a tie in decimal, and lies below it."""
    return any(_may_be_false_tie(origin, places) for origin in origins(value))


def _may_be_false_tie(origin: Node, places: int) -> bool:
    if origin.call("ROUND", "TRUNC"):
        return decimals(origin) == places + 1
    if origin.kind == "*":  # A whole number times 1.075 is a tie at two places every other time.
        return any(
            side.kind == "number" and decimals(side) == places + 1 for side in origin.operands
        )
    number = abs(written_value(origin) or Decimal(0))
    scaled = number.scaleb(places)
    return scaled - int(scaled) == Decimal("0.5") and Decimal(float(number)) < number
