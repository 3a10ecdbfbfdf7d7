"""Text that Jinja code puts together from strings and other values, seen as a small template."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from migrator.changes.patch import Patch, keep
from migrator.template.code import Value, as_one, quote
from migrator.template.tags import Tag

_OPERAND = re.compile(r"\{\{ operand_(\d+) \}\}")
_JOINS = ("~", "+")
# What ends a run of joined values.
_LOOSER = frozenset("= == != < > <= >= , if else and or not in is set do for return".split())


@dataclass
class Joined:
    """Strings that stand side by side, or are joined to other values by `~` or `+`."""

    patch: Patch
    parts: list[Value]

    @property
    def operands(self) -> list[Value]:
        """The joined values, with each run of anything but strings as one."""
        runs: list[list[Value]] = [[]]
        for part in self.parts:
            if part.kind == "operator" and part.text in _JOINS:
                runs.append([])
            else:
                runs[-1].append(part)
        plain = (run if _is_text(run) else [as_one(run)] for run in runs)
        return [operand for run in plain for operand in run]

    @property
    def value(self) -> str:
        return "".join(
            operand.string if operand.kind == "string" else f"{{{{ operand_{index} }}}}"
            for index, operand in enumerate(self.operands)
        )

    @property
    def tags(self) -> dict[str, Tag]:
        """For the code of each tag in `value`, the operand that it stands for, as a tag."""
        source = self.patch.text
        return {
            f"operand_{index}": Tag(
                "expression",
                each.start,
                each.end,
                source[each.start : each.end],
                each.start,
                each.text,
            )
            for index, each in enumerate(self.operands)
            if each.kind in ("name", "call")
        }

    @property
    def offset(self) -> int:
        return self.parts[0].start

    def convert(self, convert: Callable[[Patch], None]) -> None:
        inner = Patch(self.value)
        convert(inner)
        self.patch.adopt(inner, self.offset, self.parts[-1].end, self.written(inner.result()))

    def written(self, template: str) -> str:
        """Write a text as Jinja code, with the quotes and the operands that this one has."""
        operands, source = self.operands, self.patch.text
        mark = next(operand.text[0] for operand in operands if operand.kind == "string")
        if source.startswith(mark * 3, self.offset) and mark not in template and len(operands) == 3:
            return mark * 2 + quote(template, mark) + mark * 2
        pieces = [
            keep(operands[int(piece)].start, operands[int(piece)].end)
            if index % 2
            else quote(piece, mark)
            for index, piece in enumerate(_OPERAND.split(template))
            if piece
        ]
        return " ~ ".join(pieces) or mark * 2


def joined_strings(
    patch: Patch, values: list[Value], enters: Callable[[Value], bool]
) -> Iterator[Joined]:
    """Give each string in some code, with what it is joined to, and those in calls it `enters`."""
    runs: list[list[Value]] = [[]]
    for value in values:
        if value.kind in ("name", "operator") and value.text in _LOOSER:
            runs.append([])
        else:
            runs[-1].append(value)
    for run in filter(None, runs):
        joined = Joined(patch, run)
        if any(operand.kind == "string" for operand in joined.operands):
            yield joined
        else:  # Such as `'..{x}..'.format(x=1)` or `'..' | trim`.
            yield from (Joined(patch, [value]) for value in run[:1] if value.kind == "string")
        for value in run:
            if value.kind == "compound":
                yield from joined_strings(patch, value.items, enters)
            elif value.kind != "call" or enters(value):
                for item in value.items:
                    yield from joined_strings(patch, [item], enters)


def _is_text(run: list[Value]) -> bool:
    return all(part.kind == "string" for part in run)
