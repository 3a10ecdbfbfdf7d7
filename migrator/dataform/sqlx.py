"""Cuts a SQLX file into its blocks, and writes the JavaScript that evaluates them."""

import json
import re
from dataclasses import dataclass, field

from migrator.dataform.text import BREAK, has_code
from migrator.errors import UnreadableError

_BLOCK = (
    r"(?P<block>config|js|pre_operations|post_operations|incremental_where"
    r'|input\s+"[^"\n]+"(?:\s*,\s*"[^"\n]+")*)[ \t]*\{'
)
# Dataform knows no `#` comments, and evaluates the placeholders in them.
_SQL = r"(?P<separator>[ \t]*---[ \t]*$)|--.*|/\*[\s\S]*?\*/|\$\{|'''|\"\"\"|['\"]"
_OUTSIDE = re.compile(rf"(?m)\b{_BLOCK}|{_SQL}")
_INSIDE = re.compile(rf"(?m)\}}|{_SQL}")
_IN_STRING = re.compile(r"""\\[\\'"]|\$\{|'''|\"\"\"|['"]""")
_JS_COMMENT = r"//.*|/\*[\s\S]*?\*/"
_JS = re.compile(rf"""{_JS_COMMENT}|'(?:\\.|[^\n'\\])*'|"(?:\\.|[^\n"\\])*"|[`{{}}]""")
_IN_TEMPLATE = re.compile(r"\\[\s\S]|\$\{|`")
_LEADING_COMMENTS = re.compile(rf"(?:\s*(?:{_JS_COMMENT}))*")
_BLANK_LINES = re.compile(r"[ \t]*(?:\n|\Z)(?:[ \t]*\n)*|")
_SLOTS = {"pre_operations": "pre", "post_operations": "post", "incremental_where": "where"}
_CONTEXT = "{ref, resolve, self, name, schema, database, when, incremental}"


@dataclass
class Sqlx:
    head: str = ""  # The SQL comments above the config block.
    config: str = "{}"
    js: str = ""
    comments: list[str] = field(default_factory=list)  # Those of the config and js blocks.
    # Each block's pieces, as JavaScript. An input's name is a list in JSON.
    blocks: dict[str, list[str]] = field(default_factory=dict)

    def module(self) -> str:
        blocks = ",\n".join(
            f"{json.dumps(slot)}: (ctx, {_CONTEXT}) => {{{{ {self.js}\n; "
            f"return [{', '.join(pieces)}] }}}}"
            for slot, pieces in self.blocks.items()
        )
        return f"bq2lh.sqlx({self.config}, {{{blocks}}})"


def read_sqlx(text: str) -> Sqlx:
    reader = _Reader(text)
    reader.sqlx.blocks["query"], _ = reader.sql(0, inside=False)
    return reader.sqlx


def leading_comments(javascript: str) -> list[str]:
    match = _LEADING_COMMENTS.match(javascript)
    return re.findall(_JS_COMMENT, match[0] if match else "")


def js_code(javascript: str) -> str:
    """Leave out the comments and the text of strings, but not their placeholders."""
    reader = _Reader(javascript + "\n}")
    reader.js_end(0)
    return " ".join(reader.code)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.sqlx = Sqlx()
        self.comments: list[str] = []
        self.code: list[str] = []

    def sql(self, start: int, inside: bool) -> tuple[list[str], int]:
        """Read SQL to the end of the file, or of the block that it is inside."""
        text, tokens = self.text, _INSIDE if inside else _OUTSIDE
        pieces: list[str] = []
        opening, at, quote = start, start, ""
        while token := (_IN_STRING if quote else tokens).search(text, at):
            before, at = text[start : token.start()], token.end()
            if token[0] == "${":
                start = at = self.js_end(at)
                pieces += [json.dumps(before), self._placeholder(token.end(), at - 1)]
            elif quote:
                if token[0].startswith(quote):
                    at, quote = token.start() + len(quote), ""
            elif token[0][0] in "'\"":
                quote = token[0]
            elif token[0] == "}":
                return [*pieces, json.dumps(before)], at
            elif token.lastgroup == "separator":
                pieces.append(json.dumps(before + BREAK))
                start = at
            elif token.lastgroup == "block":
                if not pieces and not has_code(before):
                    self.sqlx.head += before
                else:
                    pieces.append(json.dumps(before))
                blank = _BLANK_LINES.match(text, self._block(token["block"], at))
                assert blank
                start = at = blank.end()
        if inside:
            raise UnreadableError("This block is never closed.", opening - 1)
        return [*pieces, json.dumps(text[start:])], len(text)

    def _block(self, name: str, start: int) -> int:
        if name not in ("config", "js"):
            slot = _SLOTS.get(name) or json.dumps(re.findall(r'"([^"]+)"', name))
            self.sqlx.blocks[slot], end = self.sql(start, inside=True)
            return end
        self.comments = []
        end = self.js_end(start)
        self.sqlx.comments += self.comments
        if name == "config":
            self.sqlx.config = self.text[start - 1 : end]
        else:
            self.sqlx.js += self.text[start : end - 1] + "\n"
        return end

    def _placeholder(self, start: int, end: int) -> str:
        code, line = self.text[start:end], self.text.count("\n", 0, start) + 1
        return f"[() => ({code}\n), {json.dumps(code.strip())}, {line}]"

    def js_end(self, start: int) -> int:
        """Find the end of the braces that open just before `start`."""
        depth, at = 1, start
        while token := _JS.search(self.text, at):
            self.code.append(self.text[at : token.start()])
            at = self._template_end(token.end()) if token[0] == "`" else token.end()
            if token[0][0] == "/":
                self.comments.append(token[0])
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                return at
        raise UnreadableError("This brace is never closed.", start - 1)

    def _template_end(self, start: int) -> int:
        at = start
        while token := _IN_TEMPLATE.search(self.text, at):
            if token[0] == "`":
                return token.end()
            at = self.js_end(token.end()) if token[0] == "${" else token.end()
        raise UnreadableError("This JavaScript string is never closed.", start - 1)
