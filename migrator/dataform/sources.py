"""Reads a Dataform project's settings and files."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from migrator.changes.draft import Draft
from migrator.changes.layout import DATAFORM_MARKS, name_of
from migrator.dataform.sqlx import Sqlx, read_sqlx
from migrator.dbt.yaml_text import read_yaml
from migrator.errors import UnreadableError

LARGEST_EXTRA = 2_000_000  # Of a file outside definitions/ and includes/ that a script may require.

LINE_END = re.compile(r"\r\n?|\n")

# The names that scripts see, which are those of dataform.json.
_OLD_NAMES = {
    "defaultProject": "defaultDatabase",
    "defaultDataset": "defaultSchema",
    "defaultAssertionDataset": "assertionSchema",
    "projectSuffix": "databaseSuffix",
    "datasetSuffix": "schemaSuffix",
    "namePrefix": "tablePrefix",
}
_EXPORTED_AS = {"sql": "query", "md": "contents"}
_SECRET = re.compile(r"(?i)(?:password|passwd|secret|token|(?:api|private|access|secret)_?key)\Z")
_CODE = (".js", ".sqlx")
_DATA = (".json", ".yaml", ".yml", ".sql", ".md")


@dataclass
class Sources:
    """Paths are relative to the project's folder, `root`, and line ends are `\\n`."""

    root: str
    settings_path: str
    config: dict[str, Any]
    texts: dict[str, str] = field(default_factory=dict)
    sqlx: dict[str, Sqlx] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)

    @property
    def vars(self) -> dict[str, str]:
        return dict(self.config["vars"])

    @property
    def defaults(self) -> dict[str, str]:
        return {
            "database": self.setting("defaultDatabase"),
            "schema": self.setting("defaultSchema"),
        }

    @property
    def secrets(self) -> dict[str, str]:
        found = self.vars.items()
        return {name: value for name, value in found if _SECRET.search(name) and len(value) > 5}

    def setting(self, name: str) -> str:
        return str(self.config.get(name) or "")

    def code(self) -> dict[str, str]:
        return {path: text for path, text in self.texts.items() if path.endswith(_CODE)}

    def for_engine(self) -> dict[str, Any]:
        definitions = [path for path in self.modules if path.startswith("definitions/")]
        return {
            "modules": self.modules,
            "includes": [p for p in self.modules if re.fullmatch(r"includes/[^/]+\.js", p)],
            "definitions": [path for path in definitions if path.endswith(_CODE)],
            "listings": [path for path in definitions if name_of(path) == "actions.yaml"],
        }


def settings_path(draft: Draft, root: str) -> str:
    return next(root + name for name in DATAFORM_MARKS if root + name in draft.files.paths)


def read_sources(draft: Draft, root: str) -> Sources:
    settings = settings_path(draft, root)
    text = draft.files.text(settings)
    sources = Sources(root, settings.removeprefix(root), _config(settings, text))
    sources.texts[sources.settings_path] = text
    inside = [path.removeprefix(root) for path in draft.files.paths if path.startswith(root)]
    # Hidden files hold credentials.
    visible = [path for path in inside if "/." not in f"/{path}"]
    for path in (path for path in visible if _is_own(path)):
        with draft.guard(root + path):
            _read(draft, sources, path)
    mentioned = set(re.findall(r"[\w-]+", "\n".join(sources.texts.values())))
    for path in visible:
        named = path.endswith(_DATA) and name_of(path).partition(".")[0] in mentioned
        wanted = path not in sources.modules and (named or path.endswith(".js"))
        if wanted and not _is_own(path) and draft.size(root + path) < LARGEST_EXTRA:
            try:
                _read(draft, sources, path)
            except UnreadableError:
                continue  # A script that requires it fails, and is reported.
    return sources


def _is_own(path: str) -> bool:
    is_source = path.endswith((*_CODE, ".sql", "/actions.yaml"))
    return is_source and path.startswith(("definitions/", "includes/"))


def _config(path: str, text: str) -> dict[str, Any]:
    given = _data(path, text)
    if not isinstance(given, dict) or not isinstance(given.get("vars") or {}, dict):
        raise UnreadableError("Dataform's settings, and their vars, must be mappings.")
    config: dict[str, Any] = {"warehouse": "bigquery", "defaultSchema": "dataform"}
    config |= {_OLD_NAMES.get(key, str(key)): value for key, value in given.items() if value}
    if config["warehouse"] != "bigquery":
        raise UnreadableError(f"This project runs on {config['warehouse']}, not on BigQuery.")
    found = (given.get("vars") or {}).items()
    return {**config, "vars": {k: v if isinstance(v, str) else json.dumps(v) for k, v in found}}


def _data(path: str, text: str) -> Any:
    if not path.endswith(".json"):
        return json.loads(json.dumps(read_yaml(text).data, default=str))
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"This is not JSON: {error.msg}.", error.pos) from None


def _read(draft: Draft, sources: Sources, path: str) -> None:
    original = draft.files.text(sources.root + path)
    text = LINE_END.sub("\n", original)
    kind = path.rpartition(".")[2]
    if kind == "sqlx":
        try:
            sources.sqlx[path] = read_sqlx(text)
        except UnreadableError as error:
            returns = text.count("\n", 0, error.offset) if "\r\n" in original else 0
            raise UnreadableError(error.message, error.offset + returns) from None
        except RecursionError:
            raise UnreadableError("The JavaScript in this file nests too deeply.") from None
        module = sources.sqlx[path].module()
    elif kind == "js":
        module = text
    elif kind in _EXPORTED_AS:
        module = f"exports.{_EXPORTED_AS[kind]} = {json.dumps(text)}"
    else:
        owner = "module.exports" if kind == "json" else "exports.asJson"
        module = f"{owner} = {json.dumps(_data(path, original))}"
    sources.texts[path], sources.modules[path] = text, module
