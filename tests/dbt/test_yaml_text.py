"""Positioned YAML: lookups, edits that keep the layout, and limits."""

import random
import re

import pytest
import yaml

from migrator.changes.findings import Rule
from migrator.changes.patch import Patch
from migrator.dbt import yaml_text as y
from migrator.errors import UnreadableError

RULE = Rule("test", why="A test.")


def remove(*keys):
    return lambda p, root: y.remove_entries(p, RULE, [root["m"][key] for key in keys])


def remove_item(index):
    return lambda p, root: y.remove_entries(p, RULE, [list(root["m"])[index]])


def remove_name(p, root):
    y.remove_entries(p, RULE, [next(iter(root["m"]))["a"]])


def add(value):
    return lambda p, root: y.add_entry(p, RULE, root["m"], "n", value)


def append(value):
    return lambda p, root: y.add_item(p, RULE, root["m"], value)


def assign(value):
    return lambda p, root: y.set_value(p, RULE, root["m"], value)


def swap(new):
    def convert(inner):
        for match in re.finditer("OLD", inner.text):
            inner.replace(RULE, *match.span(), new)

    return lambda p, root: y.convert_scalar(p, root["m"].scalar, convert)


def refill(p, root):
    y.add_entry(p, RULE, root["m"], "n", 1)
    y.remove_entries(p, RULE, [root["m"]["a"]], refilled=True)


CASES = [
    ("é: 😀\nm: 'a' # c\n", assign("b"), "é: 😀\nm: 'b' # c\n"),
    ("m: &x a\nn: *x\n", assign("b"), "m: &x b\nn: *x\n"),
    ("n: &x a\nm: *x\n", assign("b"), "n: &x a\nm: b\n"),
    ("m:\nn: 1\n", assign("true"), 'm: "true"\nn: 1\n'),
    ("{m: a}\n", assign("decimal(38,9)"), '{m: "decimal(38,9)"}\n'),
    ("m:\n  a: 1 # c\n  b: 2\nn: 1\n", assign(["d"]), "m: [d]\n# c\nn: 1\n"),
    ("m: |\n  a\n\nn: 1\n", assign("b"), "m: b\n\nn: 1\n"),
    ("'m': 1\n", lambda p, root: y.rename_key(p, RULE, root["m"], "k"), "'k': 1\n"),
    ("m:\n  a: 1\n  # c\n  b: 2\n", remove("a"), "m:\n  # c\n  b: 2\n"),
    ("m:\n  a: '# no' # c\n  b: 2\n", remove("a"), "m:\n  # c\n  b: 2\n"),
    ("m:\n  a:\n    - 1\n# c\nn: 1\n", remove("a"), "m: {}\n# c\nn: 1\n"),
    ("m: &x\n  a: 1\nn: *x\n", remove("a"), "m: &x {}\nn: *x\n"),
    ("n: &x 1\nm:\n  b: 2\n  a: *x\n", remove("a"), "n: &x 1\nm:\n  b: 2\n"),
    ("n: &x\n  a: 1\n  b: 2\nm:\n  <<: *x\n", remove("a"), "n: &x\n  b: 2\nm:\n  <<: *x\n"),
    ("m: {a: 1, b: 2, c: 3}\n", remove("a", "c"), "m: {b: 2}\n"),
    ("m: {a: 1, b: 2}\n", remove("a", "b"), "m: {}\n"),
    ("m:\n  - a: 1\n    b: 2\n", remove_name, "m:\n  - b: 2\n"),
    ("m:\n- a\n- b: 1\n  c: 2\n", remove_item(1), "m:\n- a\n"),
    ("n: &x a\nm:\n- *x\n- b\n", remove_item(0), "n: &x a\nm:\n- b\n"),
    ("m:\n  a: 1\n", refill, "m:\n  n: 1\n"),
    ("m: {a: 1}\n", refill, "m: {n: 1}\n"),
    ("m:\n   a: 1 # c\nz: 1", add({"k": [1]}), "m:\n   a: 1 # c\n   n:\n     k: [1]\nz: 1"),
    ("m: {a: 1}\n", add("x, y"), 'm: {a: 1, n: "x, y"}\n'),
    ("m:\nz: 1\n", add(1), "m:\n  n: 1\nz: 1\n"),
    ("m:\n- a\n", append({"b": 1, "c": 2}), "m:\n- a\n- b: 1\n  c: 2\n"),
    ("m: []\n", append("a"), "m: [a]\n"),
    ("m: a OLD\n  b OLD\n", swap("x"), "m: a x\n  b x\n"),
    ("m: a OLD\n", swap("x: y"), 'm: "a x: y"\n'),
    ("m: '''a'' OLD'\n", swap("'x'"), "m: '''a'' ''x'''\n"),
    ('m: "\\"\\u00e9\\n OLD"\n', swap("\\d"), 'm: "\\"\\u00e9\\n \\\\d"\n'),
    ("m: | # c\n  a\n  OLD\nn: 1\n", swap("x\ny"), "m: | # c\n  a\n  x\n  y\nn: 1\n"),
    ("m: >-\n  a\n  OLD b\n", swap("x"), "m: >-\n  a\n  x b\n"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("before", "edit", "after"), CASES)
def test_edit(before, edit, after, line_end):
    patch = Patch(before.replace("\n", line_end))
    edit(patch, y.read_yaml(patch.text))
    assert patch.result() == after.replace("\n", line_end)


def test_lookups_follow_merge_keys():
    root = y.read_yaml("a: &a {x: 1, y: no}\nb: &b {x: 2, z: '3'}\nc: {<<: [*a, *b], y: ~}")
    assert root["c"].data == {"x": 1, "y": None, "z": "3"}
    assert not root["c"]["missing"]["deeper"]
    assert root.at(root["c"]["z"].offset).parent.key == "b"


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [1", "malformed"),
        ("a: \0", "malformed"),
        ("a:\n\tb: 1", "malformed"),
        ("[" * 200_000, "nest"),
        ("- " * 200_000, "nest"),
        ("a: &a [*a]", "nest"),
        (BOMB, "aliases"),
    ],
    ids=range(7),
)
def test_bad_yaml_is_refused(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        y.read_yaml(text)


def random_value(rng, depth):
    if depth and rng.random() < 0.4:
        return {f"k{n}": random_value(rng, depth - 1) for n in range(rng.randint(0, 3))}
    if depth and rng.random() < 0.5:
        return [random_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return rng.choice([1, True, "a", "é: # b", "- c", "it's", "two\nlines\n", "long " * 30 + "end"])


def random_edit(rng, patch, node, data):
    """Make one edit to a collection, and the same one to its data."""
    children = node.written()
    going = [index for index in range(len(children)) if rng.random() < 0.5]
    keys = list(data) if node.is_mapping else range(len(data))
    new, choice = random_value(rng, 2), rng.random()
    if choice < 0.3 and children:
        y.set_value(patch, RULE, children[0], new)
        data[keys[0]] = new
        return
    if choice > 0.6 and node.is_mapping:
        y.add_entry(patch, RULE, node, "new", new)
        data["new"] = new
    elif choice > 0.6:
        y.add_item(patch, RULE, node, new)
        data.append(new)
    y.remove_entries(patch, RULE, [children[index] for index in going], refilled=choice > 0.6)
    for index in reversed(going):
        del data[keys[index]]


def test_random_edits_mean_what_they_say_and_keep_comments():
    for seed in range(1500):
        rng = random.Random(seed)
        data = {"a": random_value(rng, 3), "b": random_value(rng, 3)}
        text = yaml.dump(
            data, default_flow_style=rng.choice([True, False, None]), allow_unicode=True
        )
        text = re.sub(r"(?m)(?<=[ :]1)$|(?<=true,)$|(?<=\d:)$", " # note", text)
        patch = Patch(text.replace("\n", rng.choice(["\n", "\r\n"])))
        node, part = y.read_yaml(patch.text), data
        while rng.random() < 0.8:
            parts = part.values() if node.is_mapping else part
            pairs = zip(node.written(), parts, strict=True)
            if inner := [pair for pair in pairs if isinstance(pair[1], dict | list)]:
                node, part = rng.choice(inner)
        random_edit(rng, patch, node, part)
        result = patch.result()
        assert yaml.safe_load(result) == data, (seed, text, result)
        assert result.count("# note") == text.count("# note"), (seed, text, result)
