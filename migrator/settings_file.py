"""Reads `bq2lh.yml`."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from migrator.changes.files import decode
from migrator.errors import CannotRunError, UnreadableError
from migrator.settings import SETTINGS_FILE, Acceptance, Settings

FORMAT = 1
KEYS = ("version", "string_type", "workspaces", "schemas", "rule_packs", "skip_rules", "accept")
ACCEPT_KEYS = ("rule", "path", "contains", "reason")
STRING_TYPES = ("varchar", "string")
_NAME = re.compile(r"[^\W\d]\w*")


class _MistakeError(Exception):
    """Something in the file is not allowed. The caller adds the file's name."""


def find_settings(folder: Path, config: Path | None = None) -> Settings:
    """Give the settings in `config`, else those in the folder, else the defaults."""
    file = config or settings_file_in(folder)
    return load_settings(file) if file else Settings()


def settings_file_in(folder: Path) -> Path | None:
    for file in (folder / SETTINGS_FILE, (folder / SETTINGS_FILE).with_suffix(".yaml")):
        if file.is_symlink() and not file.resolve().is_relative_to(folder.resolve()):
            raise CannotRunError(f"{file.name} links out of the project; name it with --config.")
        if file.exists():
            return file
    return None


def files_of(file: Path) -> dict[str, bytes]:
    """Give a valid settings file and its rule packs, under the names they have in a project."""
    packs = _texts(_mapping(yaml.load(_read(file), _Loader), "the file"), "rule_packs")
    found = {Path(name).as_posix(): (file.parent / name).read_bytes() for name in packs}
    return {SETTINGS_FILE: file.read_bytes(), **found}


def load_settings(file: Path) -> Settings:
    try:
        return _settings(yaml.load(_read(file), _Loader), file.parent)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CannotRunError(f"{file.name}, line {line}: {error.problem}.") from None
    except (_MistakeError, yaml.YAMLError, RecursionError) as error:
        raise CannotRunError(f"{file.name}: {' '.join(str(error).split())}") from None


def check_rule_names(names: Iterable[str], valid: Collection[str]) -> None:
    for name in sorted(set(names) - set(valid)):
        raise CannotRunError(f"{SETTINGS_FILE}: {unknown_rule(name, valid)}")


def unknown_rule(name: str, valid: Collection[str]) -> str:
    nearest = ", ".join(get_close_matches(name, valid, n=5, cutoff=0))
    return f"there is no rule {name!r}. The nearest are {nearest}; `bq2lh rules` lists them all."


class _Loader(yaml.SafeLoader):
    """Keeps `no` and `2024` as the names that they are, and refuses a key given twice."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                problem = f"the key {key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value if isinstance(key, yaml.ScalarNode) else "")
        return node


for _kind in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)


def _read(file: Path) -> str:
    try:
        return decode(file.read_bytes())
    except OSError as error:
        raise _MistakeError(f"{file} cannot be read: {error.strerror}.") from None
    except UnreadableError as error:
        raise _MistakeError(error.message) from None


def _settings(document: object, folder: Path) -> Settings:
    given = _mapping(document, "the file", KEYS)
    if _text(given.get("version") or str(FORMAT), "version") != str(FORMAT):
        raise _MistakeError(f"this release of bq2lh reads only version {FORMAT} of the file.")
    string_type = _text(given.get("string_type") or "varchar", "string_type").lower()
    if string_type not in STRING_TYPES:
        raise _MistakeError(f"string_type must be varchar or string, not {string_type!r}.")
    return Settings(
        string_type=string_type,
        workspaces=_names(given, "workspaces"),
        schemas=_names(given, "schemas"),
        rule_packs=tuple(_pack(folder, name) for name in _texts(given, "rule_packs")),
        skip_rules=frozenset(_texts(given, "skip_rules")),
        accept=tuple(_acceptance(item) for item in _items(given, "accept")),
    )


def _mapping(value: object, what: str, keys: Collection[str] = ()) -> dict[str, object]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise _MistakeError(f"{what} must be a mapping of keys to values.")
    for key in value:
        if keys and key not in keys:
            raise _MistakeError(f"unknown key {key!r}. The valid keys are {', '.join(keys)}.")
    return value


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise _MistakeError(f"{what} must be a single piece of text.")
    return value.strip()


def _items(given: dict[str, object], key: str) -> list[object]:
    value = given.get(key) or []
    return value if isinstance(value, list) else [value]


def _texts(given: dict[str, object], key: str) -> list[str]:
    return [_text(item, f"each item of {key}") for item in _items(given, key)]


def _names(given: dict[str, object], key: str) -> dict[str, str]:
    names = {
        _text(old, f"each key of {key}"): _text(new, f"{key}.{old}")
        for old, new in _mapping(given.get(key), key).items()
    }
    for old, new in names.items():
        if not _NAME.fullmatch(new):
            raise _MistakeError(
                f"{key}.{old} is {new!r}, but a Lakehouse name holds only letters, digits and "
                "underscores, and does not start with a digit."
            )
    return names


def _pack(folder: Path, name: str) -> str:
    file = folder / name
    if not file.resolve().is_relative_to(folder.resolve()):
        raise _MistakeError(f"the rule pack {name} lies outside this file's folder.")
    return _read(file).replace("\r\n", "\n")


def _acceptance(item: object) -> Acceptance:
    if isinstance(item, str):
        return Acceptance(item)
    given = _mapping(item, "each item of accept", ACCEPT_KEYS)
    if not given.get("rule"):
        raise _MistakeError("each item of accept needs a rule.")
    return Acceptance(**{key: _text(value or "", key) for key, value in given.items()})
