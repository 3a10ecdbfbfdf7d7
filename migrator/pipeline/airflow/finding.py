"""Finds a repository's Airflow code by its text, so that only what matters is parsed."""

import re
from collections.abc import Mapping

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, Rule
from migrator.dbt.layout import is_inside
from migrator.pipeline.paths import airflow_home

GOOGLE_CODE = Rule(
    "google-cloud-code",
    why="This code calls Google Cloud, and has no counterpart that bq2lh can write.",
    advice="Keep it if that service stays. If it reads or writes BigQuery, use the Lakehouse's "
    "connector, as LakehouseSqlOperator does, or one of Studio's sync tasks.",
)

_AIRFLOW = re.compile(
    rb"(?m)(?:^|\r)[ \t\xef\xbb\xbf]*(?:from|import)\s+(?:airflow|cosmos|astro)\b"
)
_CONCERNS = re.compile(
    rb"(?i)google|bigquery|gcs|astro\b|cosmos|soda|\bdbt\b|gbq|\bbq |gsutil|gcloud"
)
_CLIENT = re.compile(
    r"(?m)^[ \t]*(?:(?:from|import) (?:google\.cloud|pandas_gbq|bigframes)\b.*"
    r"|[^#\n]*\.(?:to|read)_gbq\(.*)"
)


def airflow_files(sources: Mapping[str, bytes]) -> list[str]:
    return [path for path, data in sources.items() if b"import" in data and _AIRFLOW.search(data)]


def concerns_us(source: bytes) -> bool:
    return bool(_CONCERNS.search(source))


def report_helpers(draft: Draft, sources: Mapping[str, bytes], dags: list[str]) -> None:
    """Name the modules beside the DAGs that use Google's own clients."""
    homes = {airflow_home(path) for path in dags}
    for path, data in sources.items():
        is_near = any(is_inside(path, home) for home in homes)
        if is_near and (b"google" in data or b"gbq" in data):
            with draft.guard(path):
                if found := _CLIENT.search(draft.files.text(path)):
                    message = "This module still calls Google Cloud, through Google's own client."
                    draft.patch(path).note(GOOGLE_CODE, found.start(), MANUAL, message)
