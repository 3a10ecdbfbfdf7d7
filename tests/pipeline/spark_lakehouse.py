"""A recording connection that also runs what dbt sends, on the stand-in."""

import csv
import re

from tests.recorder import NOTHING, Recorder

_RELATION = re.compile(r"`?\bws`?\.`?\w+`?\.`?(\w+)`?")


class SparkLakehouse(Recorder):
    """Relations are temporary views. A dynamic table is built at UTC+8, where no pin reaches."""

    def __init__(self, standin):
        super().__init__()
        self.standin = standin
        self.types = {}
        self.uploaded = []

    def rows(self, sql, zone="UTC"):
        return self.standin.run(sql, zone).rows

    def answer(self, sql):
        recorded, local = super().answer(sql), _RELATION.sub(r"\1", sql).strip()
        if match := re.match(r"(?i)create table (\w+) \((.*)\)", local):
            self.types[match[1]] = match[2]
        elif match := re.match(r"PUT '(.+?)' TO", sql):
            with open(match[1], encoding="utf-8", newline="") as file:  # noqa: PTH123
                self.uploaded = list(csv.reader(file))
        elif match := re.match(r"COPY INTO (\w+)", local):
            self._load(match[1])
        elif match := re.match(r"(?i)create (dynamic )?table (\w+) as (.*)", local):
            self._store(match[2], match[3], "Asia/Shanghai" if match[1] else "UTC")
        elif local.lower().startswith(("select", "with")):
            result = self.standin.run(local)
            return [column.name for column in result.columns], result.rows
        return recorded if local.lower().startswith("show") else NOTHING

    def describe(self, relation):
        table = self.standin.session("UTC").table(relation.rpartition(".")[2])
        return dict(table.dtypes)

    def _load(self, table):
        names, *rows = self.uploaded
        values = [[value or None for value in row] for row in rows]
        frame = self.standin.session("UTC").createDataFrame(
            values, " string, ".join(names) + " string"
        )
        frame.createOrReplaceTempView("uploaded")
        casts = re.sub(r"(\w+) (\w+(?:\(.*?\))?)", r"cast(\1 as \2) as \1", self.types[table])
        self._store(table, f"select {casts} from uploaded", "UTC")

    def _store(self, table, query, zone):
        from migrator.verify.engines.standin.respell import to_spark

        frame = self.standin.session(zone).sql(to_spark(query))
        rows = frame.collect()
        for reader in ("UTC", "Asia/Shanghai"):
            stored = self.standin.session(reader).createDataFrame(rows, frame.schema)
            stored.createOrReplaceTempView(table)
