"""String literals, bytes literals and comments."""

import re
from collections.abc import Iterator

from migrator.sql.calls import Call
from migrator.sql.literals import bytes_of, escape, legible, quote, spelling_of
from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rule import Answer, Outcome, review, rewrite, rule
from migrator.sql.spans import Gap, Span

# One quote mark and only the escapes that both sides read alike, or a raw literal with no quote.
_PORTABLE = re.compile(r"""'(?:[^'\\]|\\[\\'"`?bnrt])*'|"(?:[^"\\]|\\[\\'"`?bnrt])*"|[rR]'[^']*'""")
_TRIMS = re.compile(r"\{[{%#]-|-[}%#]\}")
_COMMENT_MARK = re.compile(r"#|/\*|\\\r?\n")
# Where a block comment would nest there, or be taken for a hint.
_MISREAD_IN_BLOCK = re.compile(r"(?<=./)(?=\*)|(?<=\A/\*)(?=\+)", re.DOTALL)


def _is_portable(literal: Node) -> bool:
    spellings = map(literal.query.tokens.spelling, range(literal.first, literal.last + 1))
    return all(map(_PORTABLE.fullmatch, spellings))


def is_raw(literal: Node) -> bool:
    return literal.words[0][0] == "R"


def written(pieces: list[str | Span], raw: bool, mark: str = "'") -> str:
    """Write a literal with Jinja in it. It stays raw or not, as a tag may render a backslash."""
    if raw and all(quote(f"\\{p} ")[0] == "r" for p in pieces if isinstance(p, str)):
        body = "".join(map(str, pieces))
        if not any(isinstance(p, str) and p[-1] == "{" for p in pieces[:-1]):
            return f"r'{body}'"
    if raw:
        parts = [quote(p) if isinstance(p, str) else f"r'{p}'" for p in pieces]
        return f"concat({', '.join(parts)})"
    body = ""
    for piece in pieces:
        apart = f"{mark} {mark}" * body.endswith("{")
        body += escape(piece, mark) if isinstance(piece, str) else f"{apart}{piece}"
    return mark + body + mark


@rule(
    "string-literal",
    on="string",
    why="The Lakehouse has no triple quotes, raw strings in double quotes, or escapes by code: it "
    "drops the backslash of those.",
    advice="Check the string that the model compiles to, and escape any quote mark in it.",
    source="STRING.md",
    examples=[
        r"""SELECT '\x41\101\u00e9\U0001F600' AS a, "\a\f\v-\u00a0" AS b, '\00012' AS c""",
        r"""SELECT r"\d+'s" AS a, R"\w" AS b, r'it\'s' AS c, 'a' "b" AS d""",
        "SELECT '''it's \"a\"\n\\ttest''' AS a, r\"\"\"\\d\n\"x\" \"\"\" AS b, '''''' AS c",
        r"SELECT '\x7b\x7b a }} \x7b% b \x7b# c' AS a",
    ],
)
def string_literal(literal: Node) -> Answer:
    if _is_portable(literal):
        return None
    parent = literal.parent
    if parent and parent.call("EXTERNAL_QUERY"):
        return None  # Another database's SQL, which a person must move as it stands.
    pieces, spelling = literal.pieces, spelling_of(literal.query.tokens.spelling(literal.first))
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    mark = '"' if "'" in text and '"' not in text else "'"
    if all(isinstance(piece, str) for piece in pieces):
        if isinstance(parent, Call) and parent.head.words == parent.words[:-1]:
            return mark + escape(text, mark) + mark  # After JSON or DATE only a literal can stand.
        return legible(text, mark)
    if not spelling.raw and len(spelling.mark) == 1:
        return written(pieces, raw=False, mark=spelling.mark)
    result = written(pieces, spelling.raw, mark)
    if "\n" in text and _TRIMS.search(literal.text):
        return review("Jinja no longer strips the line breaks beside the tags here.", result)
    if len(spelling.mark) == 1 or tags_avoid(literal, "'\""):
        return result
    return review("A quote mark that Jinja renders in this string would now end it.", result)


def tags_avoid(span: Span, characters: str) -> bool:
    """Say whether the Jinja in a span is known to render none of some characters."""
    world = span.query.world
    texts = [world.renderings(tag) for tag in span.tags if tag.kind != "comment"]
    return all(found and set(characters).isdisjoint("".join(found)) for found in texts)


@rule(
    "bytes-literal",
    on="bytes",
    why="The Lakehouse writes bytes in hexadecimal.",
    source="BINARY.md",
    examples=[r"""SELECT b'ab\x00\xff' AS a, B"é\101\n" AS b, rb'\x41' AS c, b'' AS d"""],
)
def bytes_literal(literal: Node) -> Answer:
    tokens = literal.query.tokens
    spellings = [spelling_of(tokens.spelling(i)) for i in range(literal.first, literal.last + 1)]
    if literal.tags:
        return f"cast({written(literal.pieces, spellings[0].raw)} as binary)"
    return f"X'{b''.join(bytes_of(s.body, s.raw) for s in spellings).hex().upper()}'"


@rule(
    "comment-marks",
    on="text",
    why="The Lakehouse has no # comments, and its block comments nest.",
    source="sql-comments.md",
    examples=[
        "#standardSQL\nSELECT 2 -# it's /* odd\n 1 AS a # end",
        "/* reads raw/*.csv /*/ SELECT /*+ no hint */ 1 AS a -- C:\\\n, '# /*' AS b",
    ],
)
def comment_marks(query: Query) -> Iterator[Outcome]:
    tokens = query.tokens
    if not tokens.count and query.variant.region.tag:
        return  # Such as a colour in a `set` block.
    for start, end in _marked_comments(query):
        text = tokens.text[start - tokens.base : end - tokens.base]
        edits = []
        if text[0] == "#":
            edits.append((start, start + 1, " --" if query.source[start - 1] == "-" else "--"))
        if text[0] == "/":
            places = (start + match.start() for match in _MISREAD_IN_BLOCK.finditer(text))
            edits += [(at - 1, at, f"{query.source[at - 1]} ") for at in places]
        elif text[-1] == "\\":  # Spark's grammar would join the next line to the comment.
            edits.append((end - 1, end, "\\ --"))
        # A finding's place must hold a token, which a comment alone does not.
        for low, high, new in edits:
            yield rewrite((Gap(query, low, high), new), at=Gap(query, low, tokens.ends[-1]))


def _marked_comments(query: Query) -> Iterator[tuple[int, int]]:
    """Give the comments of each gap between tokens that holds a doubtful mark."""
    tokens, at = query.tokens, 0
    while match := _COMMENT_MARK.search(tokens.text, at):
        following = tokens.between(tokens.base, tokens.base + match.start() + 1).stop
        start = tokens.ends[following - 1] if following else tokens.base
        if start <= tokens.base + match.start():
            yield from tokens.comments(start, tokens.starts[following])
        at = max(tokens.starts[following] - tokens.base, match.end())
