"""`summary.html`."""

from importlib.resources import files
from urllib.parse import quote

from migrator.batch.summary import WORDS, Summary
from migrator.changes.files import STATE_FOLDER
from migrator.report.causes import NOT_RUN
from migrator.report.html.report import PAGE
from migrator.report.html.shell import page
from migrator.report.text import plain


def as_html(summary: Summary) -> str:
    from jinja2 import Environment

    own = files("migrator.batch")
    template = Environment(autoescape=True, finalize=_shown, trim_blocks=True).from_string(
        (own / "summary.html").read_text(encoding="utf-8")
    )
    body = template.render(summary=summary, words=WORDS, report=_report, not_run=NOT_RUN)
    return page("Migration summary", body, [(own / "summary.css").read_text(encoding="utf-8")])


def _shown(value: object) -> object:
    if type(value) is int:
        return f"{value:,}"
    return plain(value) if type(value) is str else value


def _report(copy: str) -> str:
    """Link to a copy's report. With `./` before it, no name can pass for a scheme or a host."""
    return "./" + quote(f"{copy}/{STATE_FOLDER}/{PAGE}", errors="replace")
