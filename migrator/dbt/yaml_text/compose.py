"""Composes YAML with libyaml, within limits."""

import operator
import re
from typing import Any

import yaml
from yaml import ScalarNode

from migrator.dbt.yaml_text.nodes import DEEPEST, MISSING, TOO_DEEP, Node
from migrator.errors import UnreadableError
from migrator.workers import collector_paused

MOST_VALUES = 1_000_000  # Counted with every alias expanded.
_SAFE_DEPTH = 1500  # The C composer recurses, and overflows the stack far beyond this.
_MAY_ALIAS = re.compile(r"&[\w-]")


class _Composer(yaml.CBaseLoader):
    # These three run for every node, to find tags that we never read. Built-ins that take as
    # many arguments make composing a third faster.
    descend_resolver: Any = operator.is_
    ascend_resolver: Any = tuple
    resolve: Any = slice


def read_yaml(text: str) -> Node:
    """Compose a document, or raise UnreadableError. An empty one gives a missing node."""
    if "\r" in text:  # A lone CR ends a line too. Every offset stays.
        text = re.sub(r"\r(?!\n)", "\n", text)
    try:
        with collector_paused():
            _check_depth(text)
            raw = yaml.compose(text, _Composer)
    except yaml.MarkedYAMLError as error:
        cause = " ".join(filter(None, [error.context, error.problem]))
        offset, line = (mark.index, mark.line) if (mark := error.problem_mark) else (0, 0)
        message = f"This YAML is malformed at line {line + 1}: {cause}."
        raise UnreadableError(message, offset) from None
    except yaml.YAMLError as error:
        raise UnreadableError(f"This YAML is malformed: {str(error).splitlines()[0]}.") from None
    if raw is not None and "*" in text and _MAY_ALIAS.search(text):
        _expanded_size(raw, {}, 0)
    return Node(text, MISSING.raw if raw is None else raw, None)


def _check_depth(text: str) -> None:
    if len(text) < _SAFE_DEPTH:
        return
    # Each level needs a bracket, or stands further to the right than the one before.
    if text.count("[") + text.count("{") + max(map(len, text.split("\n"))) < _SAFE_DEPTH:
        return
    depth = 0
    for event in yaml.parse(text, _Composer):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST:
            raise UnreadableError(TOO_DEEP, event.start_mark.index if event.start_mark else 0)


def _expanded_size(raw: Any, sizes: dict[int, int], depth: int) -> int:
    if type(raw) is ScalarNode:
        return 1
    if id(raw) not in sizes:
        if depth > DEEPEST:
            raise UnreadableError(TOO_DEEP, raw.start_mark.index)
        size = 1
        for item in raw.value:
            size += _expanded_size(item[1] if type(item) is tuple else item, sizes, depth + 1)
        if size > MOST_VALUES:
            message = f"With its aliases expanded, this YAML has over {MOST_VALUES:,} values."
            raise UnreadableError(message, raw.start_mark.index)
        sizes[id(raw)] = size
    return sizes[id(raw)]
