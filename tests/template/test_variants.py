import pytest

from migrator.errors import UnreadableError
from migrator.template.blocks import read_template
from migrator.template.variants import HOLE, Variants


def variants(text, decide=lambda tag: None):
    template = read_template(text)
    found = [variant.text for variant in Variants(template, template.root, decide).covering()]
    assert {len(variant) for variant in found} == {len(text)}
    return [" ".join(re_hole(variant).split()) for variant in found]


def re_hole(text):
    while HOLE * 2 in text:
        text = text.replace(HOLE * 2, HOLE)
    return text.replace(HOLE, "?")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a {{ x }} b{{ y }}", ["a ? b?"]),
        ("{{ config(p={'a': {'b': '}}'}}) }} a {# c #}", ["a"]),
        ("{% if p %} a {% elif q %} b {% else %} c {% endif %}", ["a", "b", "c"]),
        ("{% if p %} a {% endif %} {% if not p %} b {% endif %}", ["a", "b"]),
        ("{% if k == 'x' %} a {% endif %} {% if k == \"y\" %} b {% endif %}", ["a", "b"]),
        ("{% if p %} {% if q %} a {% else %} b {% endif %} {% endif %}", ["a", "b"]),
        ("{% for c in l %} {{ c }} {% if not loop.last %},{% endif %} {% endfor %}", ["?"]),
        ("col_{% if p %}a{% else %}b{% endif %}", ["col_?"]),
        ("{% raw %} '{{ a }}' {% endraw %}", ["'{{ a }}'"]),
        ("{% set q %} select 1 {% endset %} a {% set n = 1 %}", ["a"]),
        ("a\r\n{%- if p -%}\r\nb{%+ endif %}", ["a b"]),
    ],
)
def test_every_branch_is_in_a_variant(text, expected):
    assert variants(text) == expected


def test_variants_grow_with_branches_and_not_with_their_combinations():
    text = " ".join(f"{{% if p{n} %}} a{n} {{% else %}} b{n} {{% endif %}}" for n in range(60))
    assert len(variants(text)) == 2


def test_a_branch_that_is_ruled_out_is_in_no_variant():
    text = "{% if no %} a {% elif yes %} b {% else %} c {% endif %}"
    assert variants(text, lambda tag: "yes" in tag.code) == ["b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ a", "never closed"),
        ("{% if a %}", "`if` block is never closed"),
        ("{% for a in b %}{% endif %}", "matches no open block"),
        ("{% if a %}" * 101, "nest over 100"),
    ],
)
def test_malformed_jinja_names_its_cause(text, message):
    with pytest.raises(UnreadableError, match=message):
        read_template(text)
