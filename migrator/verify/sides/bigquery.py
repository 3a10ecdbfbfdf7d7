"""dbt-bigquery's adapter with no way to reach Google.

Its own connection manager and credentials are the only code that makes a client or looks for a
login. Neither is used, or inherited from: the two classes here descend from dbt's bare ones.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from dbt.adapters.base import BaseConnectionManager
from dbt.adapters.bigquery import BigQueryAdapter, BigQueryCredentials
from dbt.adapters.contracts.connection import AdapterResponse, ConnectionState, Credentials
from dbt_common.exceptions import DbtDatabaseError
from google.cloud.bigquery import SchemaField

from migrator.verify.engines.result import Column, NotModelledError, QueryError
from migrator.verify.inputs.files import read_csv
from migrator.verify.sides.answers import agate_table, names_of
from migrator.verify.warehouse.bigquery import BigQuery

_PARTITION_IDS = {"hour": "%Y%m%d%H", "day": "%Y%m%d", "month": "%Y%m", "year": "%Y"}


@dataclass
class NoCredentials(Credentials):
    location: str = "US"
    execution_project: str = ""
    _ALIASES: ClassVar[dict[str, str]] = BigQueryCredentials._ALIASES

    @property
    def type(self) -> str:
        return "bigquery"

    @property
    def unique_field(self) -> str:
        return str(self.database)

    def _connection_keys(self) -> tuple[str, ...]:
        return "database", "schema", "location", "execution_project"


class _Connections(BaseConnectionManager):
    TYPE = "bigquery"
    warehouse: BigQuery

    @classmethod
    def open(cls, connection: Any) -> Any:
        connection.handle, connection.state = None, ConnectionState.OPEN
        return connection

    @contextmanager
    def exception_handler(self, sql: str) -> Iterator[None]:
        try:
            yield
        except QueryError as error:
            raise DbtDatabaseError(str(error)) from None

    def execute(self, sql: str, *_: Any, **__: Any) -> tuple[AdapterResponse, Any]:
        with self.exception_handler(sql):
            return AdapterResponse("OK"), agate_table(self.warehouse.execute(sql))

    def cancel_open(self) -> None: ...

    def begin(self) -> None: ...

    def commit(self) -> None: ...

    def clear_transaction(self) -> None: ...


def _idle(*_: Any, **__: Any) -> None:
    """Stands for what changes no row, such as descriptions and access."""


class LocalBigQuery(BigQueryAdapter):
    """Answers from the local warehouse what the real adapter asks of Google's API."""

    ConnectionManager = _Connections
    update_columns = update_table_description = grant_access_to = _idle
    pre_model_hook = post_model_hook = create_schema = drop_schema = get_bq_table = _idle

    _partition: Any = None  # The partition_by of the node that is being built.

    @property
    def _warehouse(self) -> BigQuery:
        warehouse: BigQuery = self.connections.warehouse
        return warehouse

    def submit_python_job(self, *_: Any) -> Any:
        raise NotModelledError("Python models are not run.")

    def is_replaceable(self, *_: Any) -> bool:
        return True

    def get_dataset_location(self, relation: Any) -> str:
        return "US"

    def list_schemas(self, database: str) -> list[str]:
        return sorted({name.schema for name in self._warehouse.tables})

    def check_schema_exists(self, database: str, schema: str) -> bool:
        return schema.lower() in self.list_schemas(database)

    def list_relations_without_caching(self, schema_relation: Any) -> list[Any]:
        database, schema = schema_relation.database, schema_relation.schema
        names = (name for name in self._warehouse.tables if name.schema == schema.lower())
        return list(filter(None, (self.get_relation(database, schema, n.table) for n in names)))

    def get_relation(self, database: str, schema: str, identifier: str) -> Any:
        tables = self._warehouse.tables
        name = tables.name([database, schema, identifier])
        kind = "view" if tables.kinds.get(name) == "view" else "table"
        return self.Relation.create(database, schema, identifier, kind) if name in tables else None

    def get_columns_in_relation(self, relation: Any) -> list[Any]:
        if self._warehouse.tables.find(str(relation)) is None:
            return []
        return self.get_columns_in_select_sql(f"SELECT * FROM {relation} LIMIT 0")

    def get_columns_in_select_sql(self, select_sql: str) -> list[Any]:
        with self.connections.exception_handler(select_sql):
            result = self._warehouse.execute(select_sql)
        fields = map(_schema_field, names_of(result), result.columns)
        return [self.Column.create_from_field(field) for field in fields]

    def get_column_schema_from_query(self, sql: str) -> list[Any]:
        return [leaf for column in self.get_columns_in_select_sql(sql) for leaf in column.flatten()]

    def drop_relation(self, relation: Any) -> None:
        self.execute(f"DROP TABLE IF EXISTS {relation}")

    def rename_relation(self, from_relation: Any, to_relation: Any) -> None:
        self.execute(f"ALTER TABLE {from_relation} RENAME TO {to_relation}")

    def alter_table_add_columns(self, relation: Any, columns: Any) -> None:
        self.alter_table_add_remove_columns(relation, columns, [])

    def alter_table_add_remove_columns(self, relation: Any, added: Any, removed: Any) -> None:
        actions = [f"ADD COLUMN `{column.name}` {column.data_type}" for column in added or ()]
        actions += [f"DROP COLUMN `{column.name}`" for column in removed or ()]
        if actions:
            self.execute(f"ALTER TABLE {relation} {', '.join(actions)}")

    def sync_struct_columns(self, *arguments: Any) -> Any:
        return arguments[-1]  # Both runs build the same model, so no struct has changed.

    def parse_partition_by(self, raw_partition_by: Any) -> Any:
        self._partition = super().parse_partition_by(raw_partition_by)
        return self._partition

    def copy_table(self, source: Any, destination: Any, materialization: str) -> str:
        name, _, partition = destination.identifier.partition("$")
        target = destination.replace_path(identifier=name)
        rows = " UNION ALL ".join(
            f"SELECT * FROM {table.replace_path(identifier=table.identifier.partition('$')[0])}"
            for table in (source if isinstance(source, list) else [source])
        )
        if partition:
            test = self._in_partition(partition)
            self.execute(f"DELETE {target} WHERE {test}; INSERT {target} {rows} WHERE {test}")
        elif materialization == "incremental" and self._warehouse.tables.find(str(target)):
            self.execute(f"INSERT {target} {rows}")
        else:
            self.execute(f"CREATE OR REPLACE TABLE {target} AS {rows}")
        return "COPY"

    def _in_partition(self, partition: str) -> str:
        by = self._partition
        if by.data_type == "int64":
            return f"{by.field} - {partition} BETWEEN 0 AND {by.range['interval']} - 1"
        form = _PARTITION_IDS[by.granularity]
        return f"FORMAT_TIMESTAMP('{form}', TIMESTAMP({by.field})) = '{partition}'"

    def load_dataframe(
        self, database: str, schema: str, name: str, table: Any, types: Any, delimiter: str
    ) -> None:
        """BigQuery loads the seed's file itself, with the types that dbt worked out."""
        kinds = {field.name: field.field_type for field in self._agate_to_schema(table, types)}
        with self.connections.exception_handler(""):
            rows = read_csv(Path(table.original_abspath), kinds, delimiter)
        warehouse = self._warehouse
        warehouse.put(warehouse.tables.name([database, schema, name]), warehouse.store.load(rows))


def _schema_field(name: str, column: Column) -> SchemaField:
    mode, value = (
        ("REPEATED", column.members[0]) if column.kind == "ARRAY" else ("NULLABLE", column)
    )
    fields = list(map(_schema_field, value.field_names, value.members))
    kind = {"STRUCT": "RECORD", "BOOL": "BOOLEAN"}.get(value.kind, value.kind)
    return SchemaField(name, kind, mode, fields=fields)
