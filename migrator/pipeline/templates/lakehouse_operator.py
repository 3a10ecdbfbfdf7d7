"""An Airflow operator that runs SQL on the Lakehouse, with the login that dbt's profile uses."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

try:
    from airflow.sdk import BaseOperator
except ImportError:  # Airflow 2
    from airflow.models import BaseOperator

PIN = "@PIN@"
STATEMENT = re.compile(r"@STATEMENT@")
COMMENT = re.compile(r"@COMMENT@")


class LakehouseSqlOperator(BaseOperator):  # type: ignore[misc]
    """Runs a script, a `.sql` file or a list of them, in UTC as BigQuery did.

    With `destination`, the last query's rows go to that table as `write_disposition` says.
    With `check`, the task fails unless every value in the last query's first row is true.
    """

    template_fields = ("sql", "destination")
    template_ext = (".sql",)

    def __init__(
        self,
        *,
        sql: str | list[str],
        destination: str | None = None,
        write_disposition: str = "WRITE_EMPTY",
        check: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.sql = sql
        self.destination = destination
        self.write_disposition = write_disposition
        self.check = check

    def execute(self, context: Any) -> None:
        from clickzetta import connect

        *first, last = self.statements()
        connection = connect(
            service=os.environ["CLICKZETTA_SERVICE"],
            instance=os.environ["CLICKZETTA_INSTANCE"],
            workspace=os.environ["CLICKZETTA_WORKSPACE"],
            username=os.environ["CLICKZETTA_USERNAME"],
            password=os.environ["DBT_ENV_SECRET_CLICKZETTA_PASSWORD"],
            vcluster=os.environ.get("CLICKZETTA_VCLUSTER", "default"),
            schema="public",
        )
        with closing(connection), closing(connection.cursor()) as cursor:
            for statement in [PIN, *first]:
                self.send(cursor, statement)
            if self.destination:
                self.write(cursor, last)
            else:
                self.send(cursor, last)
            if self.check and not all((row := cursor.fetchone()) or [False]):
                raise ValueError(f"The check failed. Its first row is {row}.")

    def statements(self) -> Iterator[str]:
        """The connector runs only the first statement of a script, and must see PUT first."""
        for script in [self.sql] if isinstance(self.sql, str) else self.sql:
            for piece in STATEMENT.findall(script):
                piece = piece.strip()
                while comment := COMMENT.match(piece):
                    piece = piece[comment.end() :].lstrip()
                if piece:
                    yield piece

    def send(self, cursor: Any, statement: str) -> None:
        self.log.info("%s", statement)
        cursor.execute(statement)

    def write(self, cursor: Any, query: str) -> None:
        """The rows are staged first, as the query may fail or read the destination itself."""
        table = str(self.destination)
        if "$" in table:
            raise ValueError(f"{table} names a partition, which the Lakehouse cannot write so.")
        stage = f"{table}__staged"
        self.send(cursor, f"drop table if exists {stage}")
        self.send(cursor, f"create table {stage} as\n{query}")
        if self.write_disposition == "WRITE_TRUNCATE":
            self.send(cursor, f"drop table if exists {table}")
            self.send(cursor, f"alter table {stage} rename to {table}")
            return
        self.send(cursor, f"create table if not exists {table} like {stage}")
        if self.write_disposition == "WRITE_EMPTY":
            self.send(cursor, f"select 1 from {table} limit 1")
            if cursor.fetchone():
                raise ValueError(f"{table} already holds rows.")
        # BigQuery appends by column name.
        self.send(cursor, f"select * from {stage} limit 0")
        columns = ", ".join(f"`{column[0]}`" for column in cursor.description)
        self.send(cursor, f"insert into {table} ({columns}) select {columns} from {stage}")
        self.send(cursor, f"drop table {stage}")
