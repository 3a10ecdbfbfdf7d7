"""`report.html`: one page that works offline."""

from migrator.report.html.report import html_report, refresh_verification

__all__ = ["html_report", "refresh_verification"]
