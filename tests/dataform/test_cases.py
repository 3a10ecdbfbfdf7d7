"""What each Dataform construct becomes."""

from pathlib import Path

import jinja2
import pytest
import yaml

from tests.dataform.projects import Converted, translated

DATA = yaml.safe_load(Path(__file__).with_name("cases.yml").read_text(encoding="utf-8"))
CASES = DATA["cases"]


def path_of(name):
    return f"definitions/{name}.{'js' if 'js' in CASES[name] else 'sqlx'}"


FILES = DATA["shared"] | {path_of(n): case.get("js") or case["sqlx"] for n, case in CASES.items()}


@pytest.fixture(scope="module")
def translation():
    return translated(FILES)


@pytest.fixture(scope="module")
def converted():
    return Converted(FILES)


def listed(value):
    return [value] if isinstance(value, str) else value


@pytest.mark.parametrize("name", [n for n, case in CASES.items() if {"has", "lacks"} & set(case)])
def test_the_translation(name, translation):
    case = CASES[name]
    text = " ".join(translation[case.get("in", f"models/{name}.sql")].split())
    for expected in listed(case.get("has", [])):
        assert expected in text
    for unwanted in listed(case.get("lacks", [])):
        assert unwanted not in text


@pytest.mark.parametrize("name", CASES)
def test_the_findings(name, converted):
    found = [list(f) for f in converted.open(path_of(name)) if f[0].startswith("dataform-")]
    assert found == CASES[name].get("open", [])


def test_every_file_is_well_formed(converted):
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    for path, text in converted.files.items():
        if path.endswith(".yml"):
            assert yaml.safe_load(text), path
        elif "/macros/" not in path:
            environment.parse(text)
    assert not [finding for finding in converted.findings if finding.rule == "unreadable-file"]
