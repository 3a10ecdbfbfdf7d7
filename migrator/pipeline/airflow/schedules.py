"""Reads when a DAG runs."""

import re

import libcst as cst

from migrator.pipeline.airflow.script import Script, argument, keywords
from migrator.pipeline.airflow.values import value

_SECONDS = {"weeks": 604800, "days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
_ZONE = re.compile(r"""(?:tz\w*\s*=|timezone\(|ZoneInfo\()\s*["']([\w/+-]+)["']""")


def is_dag(script: Script) -> bool:
    decorators = (node.decorator for node in script.parents if isinstance(node, cst.Decorator))
    return any(
        script.short(node) in ("DAG", "dag", "DbtDag") for node in [*script.calls, *decorators]
    )


def read_schedules(script: Script) -> list[tuple[str, str, int]]:
    """Give each DAG's schedule, time zone and place, unless it runs only on demand."""
    zone = _ZONE.search(script.text)
    found = []
    for call in script.calls:
        given = keywords(call)
        node = given.get("schedule") or given.get("schedule_interval") or given.get("timetable")
        if node and script.short(call) in ("DAG", "dag", "DbtDag"):
            text = _interval(script, script.resolved(node)) or value(script, node)
            if text not in (None, "@once"):
                found.append(
                    (re.sub("[‹›]", "", str(text)), zone[1] if zone else "UTC", script.start(node))
                )
    return found


def _interval(script: Script, node: cst.BaseExpression) -> str:
    """Give the cron for a `timedelta` that divides an hour or a day."""
    if not isinstance(node, cst.Call) or script.short(node) not in ("timedelta", "duration"):
        return ""
    parts = {key: value(script, given) for key, given in keywords(node).items()}
    if days := argument(node, "days", 0):
        parts["days"] = value(script, days)
    if not all(key in _SECONDS and isinstance(n, int) for key, n in parts.items()):
        return ""
    minutes, rest = divmod(sum(_SECONDS[key] * n for key, n in parts.items()), 60)
    if rest or minutes < 1:
        return ""
    if minutes < 60 and 60 % minutes == 0:
        return f"*/{minutes} * * * *"
    return f"0 */{minutes // 60} * * *" if minutes % 60 == 0 and 1440 % minutes == 0 else ""
