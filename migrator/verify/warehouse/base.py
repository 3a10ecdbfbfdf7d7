"""The statements that BigQuery and the Lakehouse have in common."""

import datetime as dt
import re
from collections.abc import Callable
from typing import NamedTuple

from migrator.lakehouse.outline import Outline
from migrator.verify.engines.result import NotModelledError, QueryError, Result
from migrator.verify.engines.store import Store, Table
from migrator.verify.warehouse import rows
from migrator.verify.warehouse.tables import Name, Tables
from migrator.verify.warehouse.text import (
    GROUP,
    NAME,
    Parts,
    bare,
    changed,
    inside,
    read,
    split,
    top_level,
    without_comments,
)

NOTHING = Result([], [])
_KIND = r"(?:(?P<kind>dynamic|materialized) +)?(?P<what>table|view)"
_CREATE = r"create +(?P<replace>or +replace +)?(?:temp(?:orary)? +)?"
_NAMED = rf"(?P<name>{NAME})"
_ALIASED = rf"{_NAMED}(?: +(?:as +)?(?!(?:where|using|set)\b)(?P<alias>\w+))?"
_SOURCE = rf"(?P<source>{NAME}|{GROUP})~(?:(?:as +)?(?!(?:on|where)\b)(?P<source_alias>\w+))?"
# Statements that change no row, such as comments, grants and options.
_IDLE = (
    r"(?:comment|grant|revoke|use|optimize|analyze|refresh|commit|begin(?: +transaction)?~$|end~$"
    r"|(?:create|drop|alter) +schema|(?:create|drop)[\w ]* (?:index|row +access +policy)"
    rf"|alter +[\w ]*?(?:table|view) +{NAME} +(?:set|change|alter|refresh|suspend|resume"
    r"|add +(?:constraint|primary|foreign)))(?!\w)"
)
_DEFINITION_EXTRAS = re.compile(
    r"\bnot\s+null\b|\boptions\s*\([^()]*\)|\bcomment\s*'+|\b(?:primary\s+key|references|default)\b.*",
    re.DOTALL,
)
_MOST_NESTED_CALLS = 1000

Handler = Callable[[Parts], Result | None]


class Function(NamedTuple):
    parameters: list[tuple[str, str]]  # Each one's name and type.
    returns: str
    body: str


class Warehouse:
    """Holds tables by name. Views are worked out once, when they are made."""

    pin = ""  # What a script must start with to run in UTC.

    def __init__(self, store: Store, database: str, now: dt.datetime) -> None:
        self.store = store
        self.tables = Tables(database)
        self.now = f"timestamp_seconds({int(now.timestamp())})"
        self.functions: dict[str, Function] = {}
        self.failure: QueryError | None = None  # The last one, which dbt passes on only as text.

    def reconnect(self) -> None:
        """Forget what the last session set."""
        self.failure = None

    def execute(self, script: str) -> Result:
        """Run what dbt sends, and give the last statement's result."""
        try:
            return self.run_script(self.statements(script))
        except QueryError as error:
            self.failure = error
            raise

    def statements(self, script: str) -> list[str]:
        return split(without_comments(script), ";")

    def run_script(self, statements: list[str]) -> Result:
        raise NotImplementedError

    def fixed_clock(self, sql: str) -> str:
        raise NotImplementedError

    def call(self, function: Function, arguments: list[str]) -> str:
        """Give an expression for a call of a SQL function."""
        raise NotImplementedError

    def run_statement(self, sql: str) -> Result:
        flat = top_level(sql)
        for pattern, handle in self.handlers():
            if (parts := read(pattern, sql, flat)) is not None:
                return handle({**parts, "sql": sql}) or NOTHING
        raise NotModelledError(f"This statement is not modelled: {' '.join(sql.split()[:4])} ...")

    def handlers(self) -> list[tuple[str, Handler]]:
        return [
            (r"(?:select|with|from)\b|\(", lambda parts: self.query(parts["sql"])),
            (_IDLE, lambda parts: None),
            (
                rf"{_CREATE}{_KIND} +(?P<lenient>if +not +exists +)?{_NAMED}(?P<rest>.*)",
                self._create,
            ),
            (rf"{_CREATE}function +(?:if +not +exists +)?{_NAMED}(?P<rest>.*)", self._define),
            (rf"drop +{_KIND} +(?P<lenient>if +exists +)?{_NAMED}", self._drop),
            (rf"alter +{_KIND} +{_NAMED} +rename +to +(?P<new>{NAME})", self._rename),
            (rf"alter +table +{_NAMED} +(?P<rest>(?:add|drop) +column.*)", self._alter),
            (
                rf"insert +(?:into +)?(?P<overwrite>overwrite +)?(?:table +)?{_NAMED}(?P<rest>.*)",
                self._change,
            ),
            (rf"(?:delete +(?:from +)?|truncate +table +){_ALIASED}(?P<rest>.*)", self._change),
            (rf"(?:update +|merge +(?:into +)?){_ALIASED}(?P<rest>.*)", self._change),
        ]

    def query(self, sql: str) -> Result:
        return self.store.run(self.prepared(sql))

    def keep(self, sql: str, kind: str = "") -> Table:
        return self.store.keep(self.prepared(sql))

    def prepared(self, sql: str) -> str:
        return self.fixed_clock(self.tables.bound(self._inlined(sql)))

    def put(self, name: Name, table: Table, kind: str = "") -> None:
        self.tables[name], self.tables.kinds[name] = table, kind

    def read(self, name: Name) -> Result:
        return self.store.run(f"SELECT * FROM {self.tables[name].name}")

    def _inlined(self, sql: str) -> str:
        for _ in range(_MOST_NESTED_CALLS if self.functions else 0):
            outline = Outline(sql)
            found = re.finditer(rf"(?<![\w.])({NAME.replace('*$-', '')})\s*\(", outline.text)
            named = ((call, self._function(sql[slice(*call.span(1))])) for call in found)
            call, function = next((pair for pair in named if pair[1]), (None, None))
            if not call or not function:
                break
            end = outline.closers[call.end() - 1] + 1
            text = self.call(function, inside(sql[call.end() - 1 : end]))
            typed = f"CAST({text} AS {function.returns})" if function.returns else f"({text})"
            sql = changed(sql, [(call.start(), end, typed)])
        return sql

    def _function(self, written: str) -> Function | None:
        return self.functions.get(_function_name(written))

    def _define(self, parts: Parts) -> None:
        returns = r"(?:returns +(?P<returns>.*?))?"
        ending = rf"~(?:options~{GROUP})?~$"
        form = rf"(?P<parameters>{GROUP})~{returns}~\b(?:as|return)\b(?P<body>.*?){ending}"
        found = read(form, parts["rest"])
        if not found or "language" in found["returns"].lower():
            raise NotModelledError(f"The function {parts['name']} is not written in SQL.")
        pairs = (text.split(None, 1) for text in inside(found["parameters"]))
        parameters = [(bare(name), type_) for name, type_ in pairs]
        function = Function(parameters, found["returns"], found["body"])
        self.functions[_function_name(parts["name"])] = function

    def _create(self, parts: Parts) -> None:
        name, rest = self.tables.name(parts["name"]), parts["rest"]
        if name in self.tables and not parts["replace"]:
            if parts["lenient"]:
                return
            raise QueryError(f"{name} already exists.")
        kind = "dynamic" if parts["kind"].lower() == "dynamic" else parts["what"].lower()
        found = read(rf"(?P<columns>{GROUP})?(?P<options>.*?)(?:\bas\b(?P<query>.*))?$", rest) or {}
        if copy := read(rf"(?:(?P<empty>like)|clone|copy) +{_NAMED}", rest):
            table = self.keep(f"SELECT * FROM {copy['name']}" + " LIMIT 0" * bool(copy["empty"]))
        elif found["columns"] and kind == "table":
            later = read(rf".*\bpartitioned +by~(?P<columns>{GROUP})", found["options"])
            definitions = inside(found["columns"]) + (inside(later["columns"]) if later else [])
            table = self.store.keep(f"SELECT {', '.join(_empty_columns(definitions))} LIMIT 0")
            if found["query"]:
                added = self.keep(found["query"])
                table = self.store.keep(rows.inserted(rows.Target(table, ""), "", added))
        else:
            # dbt's own temporary views are read at once, in the same session.
            table = self.keep(found["query"], "" if "__dbt_" in name.table else kind)
        self.put(name, table, kind)

    def _drop(self, parts: Parts) -> None:
        if not parts["lenient"]:
            self.tables.need(parts["name"])
        self.tables.pop(self.tables.name(parts["name"]), None)

    def _rename(self, parts: Parts) -> None:
        old, new = self.tables.need(parts["name"]), self.tables.name(parts["new"])
        new = new if new.schema else old._replace(table=new.table)
        self.put(new, self.tables.pop(old), self.tables.kinds[old])

    def _alter(self, parts: Parts) -> None:
        name = self.tables.need(parts["name"])
        items = {column.lower(): f"`{column}`" for column in self.tables[name].names}
        for action in split(parts["rest"]):
            verb, _, text = re.sub(r"(?i)\bif\s+(not\s+)?exists\b|\(", r" \g<0>", action).split(
                None, 2
            )
            text = re.sub(r"(?i)^if\s+(not\s+)?exists\s+", "", text)
            if verb.lower() == "drop":
                items.pop(bare(text), None)
            else:
                for item in _empty_columns(inside(text) if text[0] == "(" else [text]):
                    items.setdefault(bare(item.split()[-1]), item)
        query = f"SELECT {', '.join(items.values())} FROM {self.tables[name].name}"
        self.tables[name] = self.store.keep(query)

    def _change(self, parts: Parts) -> None:
        name = self.tables.need(parts["name"])
        table, verb, rest = self.tables[name], parts["sql"].split()[0].lower(), parts["rest"]
        target = rows.Target(table, parts.get("alias") or f"`{name.table}`")
        head = {"insert": "INSERT INTO", "merge": "MERGE INTO", "update": "UPDATE"}
        head["insert"] = "INSERT OVERWRITE" if parts.get("overwrite") else head["insert"]
        alias = "" if verb == "insert" else f" AS {target.alias}"
        native = f"{head.get(verb, 'DELETE FROM')} {table.name}{alias} {self.prepared(rest)}"
        if self.store.change(native):
            return
        if verb == "insert":
            self._insert(name, target, rest, overwrite=bool(parts["overwrite"]))
        elif merge := read(rf"using~{_SOURCE}~\bon\b(?P<rest>.*)", rest):
            self._merge(name, target, merge)
        elif joined := read(rf"set\b(?P<set>.*?)\bfrom~{_SOURCE}~\bwhere\b(?P<on>.*)", rest):
            clause = f"{joined['on']} WHEN MATCHED THEN UPDATE SET {joined['set']}"
            self._merge(name, target, {**joined, "rest": clause})
        elif found := read(r"(?:set\b(?P<set>.*?))?(?:\bwhere\b(?P<where>.*))?$", rest):
            query = rows.updated(target, found["set"], found["where"]) if found["set"] else ""
            self.tables[name] = self.keep(query or rows.deleted(target, found["where"]))
        else:
            raise NotModelledError(f"This form of {verb.upper()} is not modelled.")

    def _insert(self, name: Name, target: rows.Target, rest: str, overwrite: bool) -> None:
        if overwrite and read(r"partition\b", rest):
            raise NotModelledError("INSERT OVERWRITE of single partitions is not modelled.")
        form = (
            rf"(?P<names>{GROUP}(?= *(?:select|with|values|\()))?~(?P<values>values\b)?(?P<rows>.*)"
        )
        found = read(form, rest) or {}
        added = self.keep(rows.values_query(found["rows"]) if found["values"] else found["rows"])
        if overwrite:
            target = target._replace(table=self.store.keep(rows.deleted(target, "")))
        self.tables[name] = self.store.keep(rows.inserted(target, found["names"], added))

    def _merge(self, name: Name, target: rows.Target, parts: Parts) -> None:
        source = self.keep(f"SELECT * FROM {parts['source']}")
        alias = parts["source_alias"] or f"`{bare(parts['source']).split('.')[-1]}`"
        merge = rows.Merge(
            target,
            source,
            alias if parts["source"][0] != "(" else parts["source_alias"] or "bq2lh_new",
            parts["rest"],
        )
        if (count := merge.surplus_matches()) and self.query(count).rows[0][0]:
            raise QueryError("[OUT_OF_RANGE] A MERGE matches a row of the table more than once.")
        self.tables[name] = self.keep(merge.result())


def _function_name(written: str) -> str:
    return ".".join(bare(written).split(".")[-2:])


def _empty_columns(definitions: list[str]) -> list[str]:
    """Give a NULL of each column's type. Constraints and bare names give nothing."""
    items = []
    for text in definitions:
        extras = _DEFINITION_EXTRAS.finditer(Outline(text).text)
        plain = changed(text, [(*extra.span(), "") for extra in extras])
        found = read(r"(?!foreign +key|constraint )(?P<name>\w+) +(?P<type>\S.*)", plain)
        items += [f"CAST(NULL AS {found['type']}) AS {found['name']}"] if found else []
    return items
