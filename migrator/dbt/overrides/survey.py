"""What a project's files mention, found by scanning their text."""

import re
from functools import cached_property

from migrator.changes.draft import Draft
from migrator.dbt.layout import is_inside
from migrator.dbt.overrides.library import DEFINITION, defined_name
from migrator.dbt.project import Project
from migrator.dbt.sql_files.macros import WAREHOUSES

# Packages whose use of dbt's macros needs.py lists, or that no override would mend. Any other
# may call any of dbt's macros, and bring incremental models.
_KNOWN_PACKAGES = re.compile(
    "dbt_(utils|date|expectations|external_tables)|audit_helper|codegen|elementary|spark_utils"
)

_WAREHOUSES = "|".join(sorted(WAREHOUSES))


class Survey:
    """The text of a project and of its local packages, whose macros dispatch to the root's."""

    def __init__(self, draft: Draft, project: Project) -> None:
        self.draft = draft
        self.project = project
        self.members = [project]
        for member in self.members:
            self.members += [p for p in member.local_packages if p not in self.members]
        self.resources = [resource for p in self.members for resource in p.resources]

    @cached_property
    def sql(self) -> str:
        paths = {r.path for r in self.resources if r.path.lower().endswith(".sql")}
        created = (
            text
            for path, text in self.draft.created.items()
            if isinstance(text, str) and path.endswith((".sql", ".yml"))
            if is_inside(path, self.project.root)
        )
        return "\n".join(
            [*map(self.draft.text_or_empty, sorted(paths - set(self.draft.created))), *created]
        )

    @cached_property
    def project_files(self) -> str:
        return "\n".join(self.draft.text_or_empty(member.path) for member in self.members)

    @cached_property
    def text(self) -> str:
        properties = (
            self.draft.text_or_empty(path) for member in self.members for path in member.properties
        )
        return "\n".join([self.sql, self.project_files, *properties])

    @cached_property
    def macros(self) -> str:
        return "\n".join(
            self.draft.text_or_empty(r.path) for r in self.project.of_kind("macro", "generic_test")
        )

    @cached_property
    def own_macros(self) -> set[str]:
        live = re.sub(r"(?s)\{#.*?#\}", "", self.macros)
        return set(map(defined_name, DEFINITION.finditer(live)))

    @cached_property
    def keys(self) -> set[str]:
        return {setting.key for resource in self.resources for setting in resource.settings}

    @cached_property
    def has_foreign_packages(self) -> bool:
        local = {member.root for member in self.members}
        packages = (p for member in self.members for p in member.packages)
        outside = (package.name for package in packages if package.local_root not in local)
        return not all(map(_KNOWN_PACKAGES.fullmatch, outside))

    @cached_property
    def is_multi_warehouse(self) -> bool:
        """Tell whether the project also runs elsewhere, where it must stay as it was."""
        profiles = "\n".join(map(self.draft.text_or_empty, self.project.profiles))
        asks = "target.type" in self.text or "adapter.dispatch" in self.macros
        return bool(
            re.search(rf"""(?m)^[^#\n]*\btype["']?\s*:\s*["']?(?:{_WAREHOUSES})\b""", profiles)
            or (asks and re.search(rf"""(?:{_WAREHOUSES})(?:__|["'])""", self.text))
        )

    @property
    def has_python(self) -> bool:
        return any(resource.is_python for resource in self.resources)

    def configures(self, key: str) -> bool:
        """Tell whether any node may have a config, which macros can also build."""
        if key in self.keys or re.search(rf"(?m)^[^#\n]*\b{key}\s*:", self.project_files):
            return True
        return any(resource.open_config for resource in self.resources) and key in self.sql

    def materializes(self, name: str) -> bool:
        kinds = {resource.materialized for resource in self.resources}
        if name in kinds or re.search(rf"materialized\s*:.*\b{name}\b", self.project_files):
            return True
        return None in kinds and (f"'{name}'" in self.text or f'"{name}"' in self.text)
