"""Sets up, and afterwards puts back, what dbt keeps for the whole process."""

import datetime as dt
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any
from unittest import mock

from dbt import tracking
from dbt.adapters.factory import FACTORY
from dbt.context import base as jinja_context
from dbt_common.context import set_invocation_context
from dbt_common.events.event_manager_client import cleanup_event_logger

from migrator.verify.sides.target import WORKSPACE


@contextmanager
def dbt_process(now: dt.datetime) -> Iterator[None]:
    """Stop the clock that Jinja sees, send no usage data, and keep stdout for the results."""
    set_invocation_context({"CLICKZETTA_WORKSPACE": WORKSPACE, **os.environ})
    cleanup_event_logger()
    tracking.do_not_track()
    assert tracking.active_user
    tracking.active_user.run_started_at = now
    stopped = {**jinja_context.get_datetime_module_context(), **_stopped_clock(now)}
    with (
        mock.patch.object(jinja_context, "get_datetime_module_context", lambda: stopped),
        mock.patch.dict(FACTORY.adapters, clear=True),
        redirect_stdout(sys.stderr),
    ):
        yield


def _stopped_clock(moment: dt.datetime) -> dict[str, type]:
    def now(tz: dt.tzinfo | None = None) -> dt.datetime:
        return moment.astimezone(tz) if tz else moment.replace(tzinfo=None)

    def stopped(kind: type, **readings: Any) -> type:
        return type(kind.__name__, (kind,), {k: staticmethod(v) for k, v in readings.items()})

    return {
        "date": stopped(dt.date, today=moment.date),
        "datetime": stopped(dt.datetime, now=now, utcnow=now, today=now),
    }
