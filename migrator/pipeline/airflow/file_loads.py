"""Follows a CSV through a DAG: a pandas fix, an upload to GCS, and the load into a table."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import libcst as cst

from migrator.dbt.column_types import sql_type
from migrator.pipeline.airflow.pandas_fix import Fix, read_fix
from migrator.pipeline.airflow.script import Script, argument, is_spelled_out, keywords
from migrator.pipeline.airflow.steps import COMMON, Step
from migrator.pipeline.airflow.values import is_known, is_path_call, value
from migrator.pipeline.loads.load import Load, NoSeedError

UPLOADS = ("LocalFilesystemToGCSOperator", "FileToGoogleCloudStorageOperator")
LOADS = ("GCSToBigQueryOperator", "GoogleCloudStorageToBigQueryOperator")
# How a task reached Google, and how it tuned its job.
PLUMBING = frozenset(
    """task_id api_resource_configs bigquery_conn_id cancel_on_kill cluster_fields
    create_disposition deferrable delegate_to force_rerun gcp_conn_id google_cloud_storage_conn_id
    impersonation_chain job_id labels location maximum_bytes_billed poll_interval priority
    project_id reattach_states result_retry result_timeout time_partitioning""".split()
)
_HARMLESS = frozenset(
    """allow_jagged_rows allow_quoted_newlines autodetect columns_names_capitalization chunk_size
    description enable_native_fallback use_native_support""".split()
)


class Route(NamedTuple):
    load: Load
    feeders: list[Step]  # The upload and the fix, if it has them.
    target: str  # The object's name in GCS.


def is_load(script: Script, step: Step) -> bool:
    dotted = script.dotted(step.call)
    if dotted.startswith("astro.") and dotted.endswith((".load_file", ".LoadFileOperator")):
        return argument(step.call, "output_table", 1) is not None
    return script.short(step.call) in LOADS


def read_route(script: Script, step: Step, steps: Sequence[Step]) -> Route:
    """Raises NoSeedError."""
    load = Load(script.path, script.start(step.call), "", "")
    read = _read_operator if script.short(step.call) in LOADS else _read_astro
    load.file = target = read(script, step.call, load)
    if not (load.dataset and load.table and is_known(load.dataset + load.table)):
        raise NoSeedError("The table's dataset and name are not constants of the DAG.")
    feeders = []
    if re.match(r"\w+://", target):
        upload, load.file = _upload(script, target, steps)
        feeders.append(upload)
    if not is_known(name := posixpath.basename(load.file)) or "*" in name:
        raise NoSeedError("The file's name is not a constant of the DAG.")
    files = {load.file}
    for other in steps:
        if other.function and (fix := read_fix(script, other.function, load.file)):
            _apply(fix, load)
            feeders.append(other)
            files.add(load.file)
            break
    chain = [s for s in steps if is_load(script, s) or script.short(s.call) in UPLOADS]
    for file in sorted(files):
        if user := other_user(script, posixpath.basename(file), [*chain, *feeders]):
            line = script.text.count("\n", 0, script.start(user)) + 1
            raise NoSeedError(f"Line {line} also uses {file}, and may write it on each run.")
    return Route(load, feeders, posixpath.basename(target))


def other_user(script: Script, name: str, steps: Sequence[Step]) -> cst.Call | None:
    """Find a call, outside these steps, that is given a file of that name."""
    own = [node for step in steps for node in (step.call, step.function) if node]
    mention = re.compile(rf"(?<![\w.-]){re.escape(name)}")
    for call in script.calls:
        if is_path_call(script, call) or script.short(call) in ("File", "chain"):
            continue
        texts = (value(script, arg.value) for arg in call.args if not _is_prose(arg))
        named = any(mention.search(re.sub("(?s)‹.*?›", "", str(text))) for text in texts)
        if named and not any(script.is_within(call, node) for node in own):
            return call
    return None


def _is_prose(arg: cst.Arg) -> bool:
    return bool(arg.keyword and arg.keyword.value in ("doc_md", "description"))


def _options(script: Script, call: cst.Call, skipped: Sequence[str] = ()) -> dict[str, Any]:
    ignored = COMMON | PLUMBING | _HARMLESS | set(skipped)
    return {key: value(script, node) for key, node in keywords(call).items() if key not in ignored}


def _read_operator(script: Script, call: cst.Call, load: Load) -> str:
    if not is_spelled_out(call):
        raise NoSeedError("The load's arguments are not written out.")
    options = _options(script, call)
    objects = options.pop("source_objects", None)
    objects = objects if isinstance(objects, list) else [objects]
    if len(objects) != 1 or str(options.pop("source_format", "CSV")).upper() != "CSV":
        raise NoSeedError("It does not load one CSV file.")
    table = str(options.pop("destination_project_dataset_table", ""))
    *_, load.dataset, load.table = ["", *re.split("[.:]", table)]
    load.appends = options.pop("write_disposition", "") == "WRITE_APPEND"
    fields = options.pop("schema_fields", None) or []
    if not isinstance(fields, list) or not all(map(_is_field, fields)):
        raise NoSeedError("Its schema_fields are not written out as plain columns.")
    load.schema = {field["name"]: sql_type(field.get("type", "STRING")).upper() for field in fields}
    bucket = options.pop("bucket", "")
    _take_format(options, load)
    return f"gs://{bucket}/{objects[0]}"


def _is_field(field: Any) -> bool:
    is_plain = isinstance(field, dict) and not {"fields", "policyTags"} & set(field)
    return is_plain and "name" in field and is_known([field["name"], field.get("type")])


def _read_astro(script: Script, call: cst.Call, load: Load) -> str:
    nodes = [argument(call, "input_file", 0), argument(call, "output_table", 1)]
    file, table = (script.resolved(node) if node else None for node in nodes)
    if not isinstance(file, cst.Call) or not isinstance(table, cst.Call):
        raise NoSeedError("Its file and table are not written out.")
    path = str(value(script, argument(file, "path", 0)))
    if not (path.lower().endswith(".csv") or "CSV" in script.code(file)):
        raise NoSeedError("It does not load one CSV file.")
    if "columns" in keywords(table):
        raise NoSeedError("Its table's columns are SQLAlchemy's, which are not read.")
    metadata = keywords(table).get("metadata")
    if isinstance(metadata := metadata and script.resolved(metadata), cst.Call):
        load.dataset = value(script, argument(metadata, "schema", 0)) or ""
    load.table = value(script, argument(table, "name", 0)) or ""
    options = _options(script, call, ("input_file", "output_table"))
    load.appends = options.pop("if_exists", "") == "append"
    native = options.pop("native_support_kwargs", None) or {}
    # Astro has BigQuery load a file in GCS, and reads any other with pandas.
    is_native = value(script, keywords(call).get("use_native_support")) is not False
    load.through_pandas = not (is_native and path.startswith("gs://"))
    if not isinstance(native, dict):
        raise NoSeedError("Its native_support_kwargs are not written out.")
    for key, given in {} if load.through_pandas else native.items():
        if (name := re.sub("([A-Z])", r"_\1", key).lower()) not in _HARMLESS:
            options[name] = given
    _take_format(options, load)
    return path


def _take_format(options: dict[str, Any], load: Load) -> None:
    """Any option that is left could change the rows."""
    options = {key: given for key, given in options.items() if given is not None}
    if unknown := next((key for key, given in options.items() if not is_known(given)), None):
        raise NoSeedError(f"Its {unknown} is not a constant of the DAG.")
    load.encoding = options.pop("encoding", load.encoding)
    delimiter = options.pop("field_delimiter", load.delimiter)
    load.delimiter = "\t" if delimiter in ("\\t", "tab") else delimiter
    load.quote = options.pop("quote_character", load.quote)
    load.skipped_rows = (
        int(options.pop("skip_leading_rows")) if "skip_leading_rows" in options else None
    )
    options.pop("max_bad_records", None)  # A bad row is refused when the file is read.
    if options.pop("compression", "NONE") != "NONE" or len(load.delimiter) != 1:
        raise NoSeedError("The file is compressed, or its delimiter is not one character.")
    if left := [key for key, given in options.items() if given]:
        raise NoSeedError(f"A seed has no counterpart of its {left[0]}.")


def _upload(script: Script, target: str, steps: Sequence[Step]) -> tuple[Step, str]:
    for step in steps:
        if script.short(step.call) in UPLOADS:
            given = {key: value(script, node) for key, node in step.arguments.items()}
            source, name = given.get("src"), str(given.get("dst"))
            name += posixpath.basename(str(source)) if name.endswith("/") else ""
            if target == f"gs://{given.get('bucket')}/{name}" and isinstance(source, str):
                return step, source
    raise NoSeedError(f"No task of this DAG uploads one file to {target}.")


def _apply(fix: Fix, load: Load) -> None:
    if fix.obstacle:
        raise NoSeedError(fix.obstacle)
    if load.schema:  # The DAG's columns are taken by position, and pandas' by name.
        load.skipped_rows = 1
    load.second_encoding = load.encoding
    load.file, load.encoding, load.delimiter = fix.source, fix.encoding, fix.delimiter
    load.dates, load.through_pandas = fix.dates, True
