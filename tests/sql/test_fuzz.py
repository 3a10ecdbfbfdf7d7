"""Seeded fuzzing of the template and span code, on the cases with Jinja and comments put in."""

import json
import random
import re
from pathlib import Path

import jinja2
import pytest

from migrator.changes.patch import Patch
from migrator.sql.context import Context
from migrator.sql.convert import convert_template
from migrator.sql.tokens import Tokens, is_name, is_number

CASES = Path(__file__).parent.parent / "differential" / "cases.jsonl"
QUERIES = [json.loads(line)["sql"] for line in CASES.read_text(encoding="utf-8").splitlines()]
ROUNDS = 600
GAPS = ["/* MARK */", "-- MARK\n", "# MARK\n", "{# MARK #}", "{% set MARK = 1 %}", "\r\n\t"]
GAPS += ["{% if MARK %} {% endif %}", "{{ log('MARK') }}"]
JUNK = [*"()[],.'\"`*-<>;#{}", "{{", "{% if a %}", "{% endif %}", "select", "as", "end", "{{ x }}"]


@pytest.fixture(autouse=True)
def as_users_run_it(monkeypatch):
    monkeypatch.delenv("BQ2LH_DEBUG", raising=False)


def tail_tokens(sql):
    """Give the tokens of the last line, which is where a case's subject stands."""
    tokens = Tokens(sql)
    indexes = tokens.between(sql.rfind("\n") + 1, len(sql))
    return [(tokens.starts[i], tokens.ends[i], tokens.words[i]) for i in indexes]


def decorated(sql, chance):
    """Put in comments and tags, each with a mark of its own."""
    tokens = tail_tokens(sql)
    for number, (start, end, word) in reversed(list(enumerate(tokens))):
        mark, roll = f"mark{number}x", chance.random()
        if roll < 0.12:
            sql = f"{sql[:start]} {chance.choice(GAPS).replace('MARK', mark)} {sql[start:]}"
        elif roll < 0.2 and (is_name(word) or is_number(word)):
            sql = f"{sql[:start]}{{{{ {mark} }}}}{sql[end:]}"
        elif roll < 0.25:
            both = (
                f" {{% if {mark} %}} {sql[start:end]} {{% else %}} {sql[start:end]} {{% endif %}} "
            )
            sql = sql[:start] + both + sql[end:]
    return sql


def converted(text):
    patch = Patch(text)
    convert_template(patch, Context())
    return patch


@pytest.mark.parametrize("seed", [1, 2])
def test_no_tag_or_comment_is_lost(seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        text = decorated(chance.choice(QUERIES), chance)
        result = converted(text).result()
        assert set(re.findall(r"mark\d+x", text)) <= set(re.findall(r"mark\d+x", result)), text
        assert "\0" not in result, text
        jinja2.Environment().parse(result)


@pytest.mark.parametrize("seed", [3, 4])
def test_damaged_input_never_crashes_and_loses_no_byte_outside_an_edit(seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        text = chance.choice(QUERIES)
        for start, end, _ in reversed(chance.sample(tail_tokens(text) * 2, 2)):
            text = text[:start] + chance.choice(["", *JUNK]) + text[chance.choice([start, end]) :]
        patch = converted(text)
        result, at = patch.result(), 0
        bounds = [0, *(n for edit in patch.flat() for n in edit[:2]), len(text)]
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            at = result.index(text[start:end], at) + end - start
        assert all(0 <= note.offset <= len(text) for note in patch.notes), text
