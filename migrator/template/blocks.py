"""The block structure of a Jinja text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from migrator.errors import UnreadableError
from migrator.lazy import lazy
from migrator.template.tags import Tag, find_tags

DEEPEST_BLOCK = 100
# Their text stays where it is when the template renders. Any other block's body is a text apart.
INLINE = frozenset({"if", "for", "raw", "filter", "with"})
APART = frozenset({"macro", "set", "call", "test", "snapshot", "materialization", "docs"})


@dataclass(eq=False)
class Branch:
    """The text from one tag of a block to the next."""

    tag: Tag | None  # None for the text as a whole.
    start: int
    end: int = 0
    children: "list[Tag | Block]" = field(default_factory=list)

    def blocks(self, apart: bool = False) -> "Iterator[Block]":
        """Give the nested blocks in order; with `apart`, those in macros and the like as well."""
        for child in self.children:
            if isinstance(child, Block):
                yield child
                if apart or child.name in INLINE:
                    for branch in child.branches:
                        yield from branch.blocks(apart)


@dataclass(eq=False)
class Block:
    tag: Tag
    branches: list[Branch]
    end: int = 0

    @property
    def name(self) -> str:
        return self.tag.name

    @property
    def start(self) -> int:
        return self.tag.start


@dataclass(eq=False)
class Template:
    text: str
    tags: list[Tag]
    root: Branch
    jinja: bool = True

    @lazy
    def starts(self) -> list[int]:
        return [tag.start for tag in self.tags]


def plain(text: str) -> Template:
    """Give a text in which braces mean nothing."""
    return Template(text, [], Branch(None, 0, len(text)), jinja=False)


def read_template(text: str) -> Template:
    """Nest the tags of a text, or raise UnreadableError."""
    tags = find_tags(text)
    root = branch = Branch(None, 0, len(text))
    stack: list[tuple[Block, Branch]] = []
    for tag in tags:
        if tag.kind != "block":
            branch.children.append(tag)
        elif _opens(tag):
            if len(stack) == DEEPEST_BLOCK:
                raise UnreadableError(f"Jinja blocks nest over {DEEPEST_BLOCK} deep.", tag.start)
            block = Block(tag, [Branch(tag, tag.end)])
            branch.children.append(block)
            stack.append((block, branch))
            branch = block.branches[0]
        elif tag.name in ("elif", "else") or tag.name.startswith("end"):
            closes = tag.name.startswith("end")
            if not stack or (closes and tag.name != f"end{stack[-1][0].name}"):
                raise UnreadableError(f"This Jinja `{tag.name}` matches no open block.", tag.start)
            branch.end = tag.start
            if closes:
                block, branch = stack.pop()
                block.end = tag.end
            else:
                branch = Branch(tag, tag.end)
                stack[-1][0].branches.append(branch)
        else:
            branch.children.append(tag)
    if stack:
        tag = stack[-1][0].tag
        raise UnreadableError(f"This Jinja `{tag.name}` block is never closed.", tag.start)
    return Template(text, tags, root)


def _opens(tag: Tag) -> bool:
    if tag.name == "set":
        return "=" not in tag.code.partition("|")[0]
    return tag.name in INLINE or tag.name in APART
