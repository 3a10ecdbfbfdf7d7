"""Plain texts that a template could render to, at the template's own offsets.

A variant needs no source map: an expression becomes a name of the same length, made of HOLE, and
block tags and untaken branches become spaces.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from migrator.errors import UnreadableError
from migrator.template.blocks import INLINE, Block, Branch, Template
from migrator.template.tags import Tag

HOLE = "ǂ"
MOST_VARIANTS = 500

# Says whether a condition is known to hold. What it rules out is in no variant.
Decide = Callable[[Tag], bool | None]

_SILENT = re.compile(r"(config|log|print|return|exceptions\.\w+|debug)$")
_SILENT_CALL = re.compile(r"call\s*(statement|set_sql_header|noop_statement)\b")
_SEPARATOR = re.compile(r"\s*(,|\+|\*|\|\||and|or|union\s+(all|distinct))?\s*", re.IGNORECASE)
_EQUALITY = re.compile(r"([\w.]+)==('[^']*'|\d+)")
_NAME_PART = re.compile(r"(?:[\w.]|\{\{.*?\}\})*")


@dataclass(eq=False)
class Variant:
    template: Template
    region: Branch
    text: str = ""  # The region's text; offset 0 is `region.start` in the template.
    taken: set[Branch] = field(default_factory=set)
    blocks: list[Block] = field(default_factory=list)  # The `if` and `for` blocks that it meets.

    def tags(self, start: int, end: int) -> list[Tag]:
        """Give the tags that begin in a span of the template, in untaken branches too."""
        starts = self.template.starts
        return self.template.tags[bisect_left(starts, start) : bisect_left(starts, end)]


class Variants:
    """Takes each branch of a region at least once, in few variants."""

    def __init__(self, template: Template, region: Branch, decide: Decide) -> None:
        self.template = template
        self.region = region
        self.decide = decide
        self.options: dict[Block, list[Branch | None]] = {}
        self.apart: list[Block] = []  # The macros, `set` blocks and so on that can be reached.
        self.paths: dict[Branch, list[Branch]] = {region: []}
        self._survey(region)

    def covering(self) -> Iterator[Variant]:
        """Give variants that take as many new branches together as their conditions allow."""
        waiting = dict.fromkeys(self.paths)
        if (
            sum(len(options) - 2 for options in self.options.values() if options[2:])
            > MOST_VARIANTS
        ):
            message = f"This Jinja has over {MOST_VARIANTS} `elif` branches."
            raise UnreadableError(message, self.region.start)
        while waiting:
            first = next(iter(waiting))
            wanted = {step for branch in waiting for step in self.paths[branch]}
            variant = _Builder(self, set(self.paths[first]), wanted, sparse=False).build()
            waiting = {b: None for b in waiting if b not in variant.taken and b is not first}
            yield variant

    def alone(self, branch: Branch) -> Variant:
        """Give the variant that takes one branch and as little else as it can."""
        return _Builder(self, set(self.paths[branch]), set(), sparse=True).build()

    def _survey(self, branch: Branch) -> None:
        for block in branch.children:
            if not isinstance(block, Block):
                continue
            if block.name not in INLINE:
                self.apart.append(block)
            elif not self._is_name_part(block):
                self.options[block] = self._options(block)
                for inner in filter(None, self.options[block]):
                    if not self._is_separator(block, inner):
                        self.paths[inner] = [*self.paths[branch], inner]
                        self._survey(inner)

    def _options(self, block: Block) -> list[Branch | None]:
        """List the branches that can be taken. None stands for taking none."""
        if block.name != "if":
            return list(block.branches)
        options: list[Branch | None] = []
        for branch in block.branches:
            assert branch.tag
            holds = branch.tag.name == "else" or self.decide(branch.tag)
            if holds is not False:
                options.append(branch)
            if holds:
                return options
        return [*options, None]

    def _is_separator(self, block: Block, branch: Branch) -> bool:
        text = self.template.text
        in_loop = "loop." in block.tag.code and block.name == "if"
        return in_loop and bool(_SEPARATOR.fullmatch(text, branch.start, branch.end))

    def _is_name_part(self, block: Block) -> bool:
        text = self.template.text
        around = text[block.start - 1 : block.start] + text[block.end : block.end + 1]
        return bool(re.search(r"[\w.]", around)) and all(
            _NAME_PART.fullmatch(text, branch.start, branch.end) for branch in block.branches
        )


class _Builder:
    def __init__(self, of: Variants, forced: set[Branch], wanted: set[Branch], sparse: bool):
        self.of = of
        self.forced = forced
        self.wanted = wanted
        self.sparse = sparse
        self.variant = Variant(of.template, of.region)
        self.parts: list[str] = []
        self.known: dict[str, bool | str] = {}

    def build(self) -> Variant:
        for block, options in self.of.options.items():
            for branch in self.forced.intersection(options):
                self._assume(block, branch)
        self._write(self.of.region)
        self.variant.text = "".join(self.parts)
        return self.variant

    def _write(self, branch: Branch) -> None:
        self.variant.taken.add(branch)
        text, at = self.of.template.text, branch.start
        for child in branch.children:
            self.parts.append(text[at : child.start])
            at = child.end
            if isinstance(child, Block) and child in self.of.options:
                self._write_block(child)
            else:
                self.parts.append((HOLE if _renders(child) else " ") * (at - child.start))
        self.parts.append(text[at : branch.end])

    def _write_block(self, block: Block) -> None:
        self.variant.blocks.append(block)
        branch = self._choose(block)
        self._assume(block, branch)
        if branch is None or branch not in self.of.paths:
            self.parts.append(" " * (block.end - block.start))
            return
        self.parts.append(" " * (branch.start - block.start))
        self._write(branch)
        self.parts.append(" " * (block.end - branch.end))

    def _choose(self, block: Block) -> Branch | None:
        fitting = set(self._fitting(block))

        def rank(branch: Branch | None) -> tuple[bool, ...]:
            absent = branch not in self.of.paths
            wanted = branch in self.wanted
            return branch in self.forced, branch in fitting, wanted, absent == self.sparse

        return max(self.of.options[block], key=rank)

    def _fitting(self, block: Block) -> Iterator[Branch | None]:
        """Give the choices that agree with the conditions already taken for true or false."""
        for branch in block.branches:
            condition, negated = _condition(branch)
            if not condition or self._fits(condition, not negated):
                yield branch
            if condition and not self._fits(condition, negated):
                return
        yield None

    def _fits(self, condition: str, holds: bool) -> bool:
        equality = _EQUALITY.fullmatch(condition)
        if equality and equality[1] in self.known:
            return (self.known[equality[1]] == equality[2]) == holds
        return self.known.get(condition, holds) == holds

    def _assume(self, block: Block, taken: Branch | None) -> None:
        """Note what taking a branch implies: each earlier condition is false, and its own true."""
        for branch in block.branches:
            condition, negated = _condition(branch)
            holds = (branch is taken) != negated
            self.known.setdefault(condition, holds)
            if holds and (equality := _EQUALITY.fullmatch(condition)):
                self.known.setdefault(equality[1], equality[2])
            if branch is taken:
                return


def _condition(branch: Branch) -> tuple[str, bool]:
    """Give a branch's test in one spelling, or "" if it has none, and whether it is negated."""
    tag = branch.tag
    if tag is None or tag.name not in ("if", "elif"):
        return "", False
    words = tag.code[len(tag.name) :].replace('"', "'").split()
    negated = len(words) == 2 and words[0] == "not"
    return "".join(words[negated:]), negated


def _renders(child: Tag | Block) -> bool:
    if isinstance(child, Block):
        return child.name in INLINE or (
            child.name == "call" and not _SILENT_CALL.match(child.tag.code)
        )
    return child.kind == "expression" and not _SILENT.match(child.name)
