"""Runs queries on ZetaSQL, set up like BigQuery: external types, UTC, microseconds."""

import re
import threading
from typing import Any

import wasmtime
from zetasql.core.exceptions import ServerError
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service
from zetasql.wasi._pb2.zetasql.proto import options_pb2
from zetasql.wasi._pb2.zetasql.public import options_pb2 as public_options
from zetasql.wasi._pb2.zetasql.public import type_pb2

from migrator.lakehouse.outline import Outline
from migrator.verify.engines.reference.client import Client
from migrator.verify.engines.reference.values import read_column, read_rows
from migrator.verify.engines.result import QueryError, Result

NOT_IN_BIGQUERY = ("TIMESTAMP_NANOS", "TIMESTAMP_PICOS", "TIMESTAMP_PRECISION")
# BigQuery's other names for its types, which ZetaSQL leaves to the catalog.
INT64_ALIASES = ("INT", "INTEGER", "SMALLINT", "BIGINT", "TINYINT", "BYTEINT")


class Reference:
    """Threads may share one; it runs a query at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._start()

    def run(self, sql: str) -> Result:
        """Give BigQuery's result of a query that reads no table, or raise QueryError."""
        response = self.evaluate(service.EvaluateQueryRequest(sql=sql))
        columns = [read_column(column.name, column.type) for column in response.prepared.columns]
        # Their text is a matter of convention, which a rule's example should spell out.
        if loose := next((c.kind for c in columns if c.kind in ("JSON", "TIME")), None):
            raise QueryError(f"A result of type {loose} cannot be compared; make it text first.")
        return Result(columns, read_rows(response.content, columns), has_top_level_order(sql))

    def evaluate(self, request: Any) -> Any:
        """Answer an EvaluateQueryRequest, whose catalog may hold tables and constants."""
        with self._lock:
            request.sql = _without_max_by(request.sql)
            request.options.CopyFrom(self._options)
            if request.HasField("simple_catalog"):
                request.simple_catalog.MergeFrom(self._builtins)
            else:
                request.registered_catalog_id = self._catalog
            return self._call("EvaluateQuery", request, service.EvaluateQueryResponse)

    def parse(self, sql: str) -> None:
        """Raise QueryError unless a statement or script is well formed. No name is looked up."""
        with self._lock:
            request = service.ParseRequest(
                sql_statement=sql, options=self._options.language_options, allow_script=True
            )
            self._call("Parse", request, service.ParseResponse)

    def _start(self) -> None:
        self._client = Client()
        language = self._language()
        self._options = options_pb2.AnalyzerOptionsProto(
            language_options=language,
            default_timezone="UTC",
            error_message_mode=public_options.ERROR_MESSAGE_ONE_LINE,
        )
        request = service.RegisterCatalogRequest()
        request.simple_catalog.name = "reference"
        request.simple_catalog.builtin_function_options.language_options.CopyFrom(language)
        for alias in INT64_ALIASES:
            request.simple_catalog.named_type.add(name=alias).type.type_kind = type_pb2.TYPE_INT64
        self._builtins = request.simple_catalog
        response = self._call("RegisterCatalog", request, service.RegisterResponse)
        self._catalog = response.registered_id

    def _language(self) -> Any:
        request = service.LanguageOptionsRequest(maximum_features=True)
        language = self._call("GetLanguageOptions", request, options_pb2.LanguageOptionsProto)
        language.enabled_language_features[:] = [
            feature
            for feature in language.enabled_language_features
            if not public_options.LanguageFeature.Name(feature).endswith(NOT_IN_BIGQUERY)
        ]
        language.product_mode = public_options.PRODUCT_EXTERNAL
        language.reserved_keywords.append("QUALIFY")
        return language

    def _call(self, method: str, request: Any, response: Any) -> Any:
        try:
            return self._client.call_grpc_func(f"ZetaSqlLocalService_{method}", request, response)
        except ServerError as error:
            # Its text stops at the first line, and the place of the error is on the last.
            rest = error.raw_error.partition("\n")[2]
            raise QueryError(f"{error} {rest}") from None
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            self._start()  # A trap leaves the module's memory in no known state.
            raise QueryError(f"ZetaSQL crashed: {str(error).strip().splitlines()[-1]}") from None


def has_top_level_order(sql: str) -> bool:
    outline = Outline(sql)
    text = "".join(outline.text[start:end] for start, end in outline.own_spans(0, len(sql)))
    return re.search(r"\border\s+by\b", text.rpartition("|>")[2]) is not None


def _without_max_by(sql: str) -> str:
    """ZetaSQL lacks MAX_BY(x, y), which BigQuery defines as ANY_VALUE(x HAVING MAX y)."""
    outline, edits = Outline(sql), []
    for call in re.finditer(r"(?<![\w.])(max|min)_by\s*\(", outline.text):
        if comma := outline.find_inside(re.compile(","), call.end() - 1):
            edits += [(*call.span(), "ANY_VALUE("), (*comma.span(), f" HAVING {call[1]} ")]
    for start, end, text in sorted(edits, reverse=True):
        sql = sql[:start] + text + sql[end:]
    return sql
