"""The files of a translated project, each knowing where its lines came from."""

from dataclasses import dataclass, field
from textwrap import indent
from typing import Any, NamedTuple

import yaml

from migrator.dataform.actions import Remark


class Origin(NamedTuple):
    """From a line of a translated file on, its text comes from a line of a Dataform file."""

    start: int
    path: str
    line: int


@dataclass
class Translation:
    """Paths are relative to the dbt project's folder, or to the Dataform project's."""

    files: dict[str, str] = field(default_factory=dict)
    origins: dict[str, list[Origin]] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)

    def add(self, path: str, text: str, source: str = "", line: int = 1) -> None:
        """Add to a file's end."""
        before = self.files.get(path, "")
        if source:
            self.origins.setdefault(path, []).append(Origin(before.count("\n") + 1, source, line))
        self.files[path] = before + text


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        style = "|" if "\n" in text else '"' if "{{" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(value: Any, depth: int = 0) -> str:
    text = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)
    return indent(text.removesuffix("...\n"), "  " * depth)
