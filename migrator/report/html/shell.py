"""Puts a page's markup, styles, scripts and data into one file that loads nothing else."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

_OPENING = '<script type="application/json" id="{}">'
_CLOSING = "</script>"


def asset(name: str) -> str:
    return (files("migrator.report.html") / "assets" / name).read_text(encoding="utf-8")


def page(
    title: str,
    body: str,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    data: Mapping[str, object] | None = None,
) -> str:
    """Give a page with `base.css` and `dom.js`. `body` is markup, and `data` is JSON by id.

    The page's policy lets only these scripts run, and forbids every request.
    """
    script = "\n".join(["'use strict';", asset("dom.js"), *scripts])
    return Template(asset("shell.html")).substitute(
        title=escape(title),
        style="\n".join([asset("base.css"), *styles]),
        body=body,
        data="\n".join(_block(name, value) for name, value in (data or {}).items()),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def data_in(text: str, name: str) -> object:
    """Read back the data that a page holds, or raise ValueError."""
    start, end = _span(text, name)
    return json.loads(text[start + len(_OPENING.format(name)) : end - len(_CLOSING)])


def with_data(text: str, name: str, value: object) -> str:
    """Give the page with other data under one id, or raise ValueError if it has none there."""
    start, end = _span(text, name)
    return text[:start] + _block(name, value) + text[end:]


def _span(text: str, name: str) -> tuple[int, int]:
    start = text.index(_OPENING.format(name))
    return start, text.index(_CLOSING, start) + len(_CLOSING)


def _block(name: str, value: object) -> str:
    """With no `<` in it, nothing in the data can end the element or be taken for markup."""
    text = json.dumps(value, separators=(",", ":"), check_circular=False)
    return _OPENING.format(name) + text.replace("<", "\\u003c") + _CLOSING
