import pytest

from migrator.template.code import NotConstantError, quote, read_code
from migrator.template.tags import find_tags
from migrator.template.values import dotted, expression, possible, truth


def test_arguments_know_their_place_and_value():
    text = "é\r\n{{ config(\r\n  a='it\\'s', b={'c': [1, -2.5, true]}, d=x ~ 'y') }}"
    (call,) = read_code(find_tags(text)[0])
    assert [text[item.start : item.end] for item in call.items[::2]] == ["'it\\'s'", "x ~ 'y'"]
    assert call.get("a").constant() == "it's"
    assert call.get("b").constant() == {"c": [1, -2.5, True]}
    with pytest.raises(NotConstantError):
        call.get("d").constant()


@pytest.mark.parametrize("text", ["plain", "it's", "\\d \"x\" 'y'", "é\nb"])
def test_a_quoted_text_reads_back(text):
    (value,) = read_code(find_tags(f"{{{{ {quote(text)} }}}}")[0])
    assert value.string == text


def lookup(node):
    return {"part": ["day", "week"], "row": [{"type": "int64"}]}.get(dotted(node))


@pytest.mark.parametrize(
    ("code", "values"),
    [
        ("part | upper ~ 'S'", ["DAYS", "WEEKS"]),
        ("row.type", ["int64"]),
        ("'a' if unknown else 'b'", ["a", "b"]),
        ("row.missing", None),
        ("unknown ~ 'a'", None),
        ("'a' * 10000000000", None),
        ("'a' | center(10000000000)", None),
    ],
)
def test_possible_values(code, values):
    assert possible(expression(code), lookup) == values


@pytest.mark.parametrize(
    ("code", "expected"),
    [("part == 'year' and unknown", False), ("not part or unknown", None), ("part != 'x'", True)],
)
def test_a_condition_is_decided_by_the_parts_that_are_known(code, expected):
    assert truth(expression(code), lookup) is expected
