"""Column types through the model graph: declared, inferred upstream, or narrowed by use."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from migrator.dbt.project import Project
from migrator.dbt.resources import Columns, Resource
from migrator.errors import UnreadableError
from migrator.lazy import lazy
from migrator.sql import uses
from migrator.sql.query import Query
from migrator.sql.relations import Column, Relation, Stored
from migrator.sql.type_names import read_type
from migrator.sql.types import Type, common, either

_HARD_CODED = re.compile(r"(?:from|join)\s+([`\w-]+(?:\.[`\w-]+){1,2})")


class Tables:
    """Gives one Relation for each table, so that one column gets one type across the project."""

    def __init__(self, project: Project, queries: Callable[[Resource], list[Query]]) -> None:
        self.project = project
        self.queries = queries
        self.relations: dict[object, Relation] = {}
        self._texts: dict[Resource, str] = {}

    def of(self, resource: Resource) -> Relation:
        if resource not in self.relations:
            columns = self.project.columns(resource)
            label = ".".join(filter(None, [resource.source_name, resource.name]))
            stored = self._stored(label, columns, lambda: self._readers.get(resource, []))
            is_sql = resource.path.lower().endswith(".sql") and not columns.complete
            built = _Model(stored, partial(self._results, resource)) if is_sql else stored
            self.relations[resource] = built
        return self.relations[resource]

    def declared(self, resource: Resource) -> Relation:
        """Give a model as its own SQL sees it, through `this`."""
        return Stored(resource.name, lambda *_: Type(), *_typed(self.project.columns(resource)))

    def hard_coded(self, parts: Sequence[str]) -> Relation:
        label = ".".join(parts[-2:])
        if label not in self.relations:
            readers = partial(self._naming, label.lower())
            self.relations[label] = self._stored(label, self.project.table_columns(parts), readers)
        return self.relations[label]

    def _stored(
        self, label: str, columns: Columns, readers: Callable[[], list[Resource]]
    ) -> Stored:
        def narrow(table: Stored, name: str) -> Type:
            def passes_on(reader: Resource) -> bool:
                declares = self.project.columns(reader).types.get(name)
                return not declares and (name in self.text(reader) or "*" in self.text(reader))

            mentioning = (r for r in self.downstream(readers(), passes_on) if name in self.text(r))
            return uses.narrowed((q for r in mentioning for q in self.queries(r)), table, name)

        return Stored(label, narrow, *_typed(columns))

    def downstream(
        self, starts: list[Resource], passes_on: Callable[[Resource], bool]
    ) -> list[Resource]:
        """Add the readers of those that pass something on, and their readers in turn."""
        found = dict.fromkeys(starts)
        waiting = list(found)
        while waiting:
            if passes_on(reader := waiting.pop()):
                further = [other for other in self._readers.get(reader, []) if other not in found]
                found.update(dict.fromkeys(further))
                waiting += further
        return list(found)

    def text(self, resource: Resource) -> str:
        """Give a file's text in lower case; none if it cannot be read."""
        if resource not in self._texts:
            self._texts[resource] = ""
            with suppress(UnreadableError):
                self._texts[resource] = self.project.files.text(resource.path).lower()
        return self._texts[resource]

    @lazy
    def _models(self) -> list[Resource]:
        found = self.project.of_kind("model", "snapshot")
        return [resource for resource in found if resource.path.lower().endswith(".sql")]

    @lazy
    def _readers(self) -> dict[Resource, list[Resource]]:
        readers = defaultdict(list)
        for model in self._models:
            for read in self.project.inputs(model):
                readers[read].append(model)
        return readers

    @lazy
    def _by_table_name(self) -> dict[str, list[Resource]]:
        readers = defaultdict(list)
        for model in self._models:
            for table in dict.fromkeys(_HARD_CODED.findall(self.text(model))):
                readers[".".join(table.replace("`", "").split(".")[-2:])].append(model)
        return readers

    def _naming(self, table: str) -> list[Resource]:
        return self._by_table_name.get(table, [])

    def _results(self, model: Resource) -> list[Relation]:
        return results(self.queries(model))


def results(queries: Iterable[Query]) -> list[Relation]:
    """Give what each variant's last statement selects."""
    bodies = (query.statements[-1].body for query in queries if query.statements)
    return [body.query.scope.of_query(body) for body in bodies if body]


def _typed(columns: Columns) -> tuple[dict[str, Callable[[], Type] | None], bool]:
    types = {
        name: partial(read_type, text) if text else None for name, text in columns.types.items()
    }
    return dict(types), columns.complete


class Variants(Relation):
    """One query as each of its Jinja variants has it."""

    def __init__(self, relations: Callable[[], list[Relation]]) -> None:
        self._load = relations

    @lazy
    def relations(self) -> list[Relation]:
        return self._load() or [Relation()]

    def column(self, name: str) -> Column | None:
        found = [column for relation in self.relations if (column := relation.column(name))]
        found = [column for column in found if column.sure] or found
        if len(found) < 2:
            return next(iter(found), None)
        stored = found[0].stored if len({column.stored for column in found}) == 1 else None
        return Column(lambda: either(column.type() for column in found), found[0].sure, stored)

    def names(self) -> list[str] | None:
        first, *others = (relation.names() for relation in self.relations)
        return first if all(other == first for other in others) else None


class Stacked(Relation):
    """Tables put together by column name, or some of one table's columns."""

    def __init__(self, relations: list[Relation]) -> None:
        self.relations = relations

    def column(self, name: str) -> Column | None:
        found = [column for relation in self.relations if (column := relation.column(name))]
        if len(found) < 2:
            return found[0] if found else Column(Type, sure=False)
        sure = [column for column in found if column.sure]
        return Column(lambda: common(column.type() for column in sure or found), bool(sure))


class _Model(Variants):
    def __init__(self, declared: Stored, relations: Callable[[], list[Relation]]) -> None:
        super().__init__(relations)
        self.declared = declared
        self._columns: dict[str, Column | None] = {}

    def column(self, name: str) -> Column | None:
        if name not in self._columns:
            self._columns[name] = None  # An answer for models that refer to each other.
            self._columns[name] = self._find(name)
        return self._columns[name]

    def _find(self, name: str) -> Column | None:
        declared = self.declared.column(name)
        assert declared
        type_ = None if declared.stored else declared.type()
        if (
            type_
            and type_.kind
            and (type_.inner or type_.fields or not type_.may("ARRAY", "STRUCT"))
        ):
            return declared
        inferred = super().column(name)
        if type_ and type_.kind:
            return Column(lambda: inferred.type().within(type_.kinds) if inferred else type_)
        if inferred is None:
            return None
        sure = inferred.sure or declared.sure
        return Column(partial(self._labelled, inferred, name), sure, inferred.stored)

    def _labelled(self, column: Column, name: str) -> Type:
        type_ = column.type()
        if type_.kind or type_.untyped:
            return type_
        return type_._replace(untyped=f"{self.declared.label}.{name}")
