"""Splits a script where the Lakehouse's connector does, which runs only the first statement."""

import re

PIN = "set cz.sql.timezone = UTC"

COMMENT = r"(?s)--[^\n]*|/\*.*?\*/"
_TEXT = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|/\*.*?\*/"""
STATEMENT = rf"(?s)(?:{_TEXT}|[^;])+"

_TAG = r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}"
# What is not code in templated BigQuery SQL.
NOT_CODE = re.compile(rf"(?s){_TAG}|'''.*?'''|\"\"\".*?\"\"\"|{_TEXT}|#[^\n]*")


def code_only(template: str) -> str:
    """Blank out comments, and put `?` for each character of a string or a Jinja expression."""

    def blank(match: re.Match[str]) -> str:
        return (" " if match[0].startswith(("--", "/*", "#", "{#", "{%")) else "?") * len(match[0])

    return NOT_CODE.sub(blank, template)


def statement_spans(template: str) -> list[tuple[int, int]]:
    """Give each statement's span, without its `;`. A comment goes with the next one, if any."""
    code = code_only(template)
    spans: list[tuple[int, int]] = []
    start = 0
    for piece in re.finditer(r"[^;]+", code):
        if piece[0].strip():
            text = template[start : piece.end()]
            lead = len(text) - len(text.lstrip("; \t\r\n"))
            spans.append((start + lead, start + len(text.rstrip())))
            start = piece.end()
    return spans


def is_script(template: str) -> bool:
    """Tell whether a text may render as several statements, as one in a loop does."""
    ends = (match.start() for match in re.finditer(";", code_only(template)))
    return len(statement_spans(template)) > 1 or any("endfor" in template[end:] for end in ends)


def split(template: str) -> list[str]:
    """Give the statements. What follows the last `;` stays with the last of them."""
    spans = statement_spans(template)
    pieces = [template[start:end] for start, end in spans]
    if pieces and (rest := template[spans[-1][1] :].strip("; \t\r\n")):
        pieces[-1] += f" {rest}"
    return pieces
