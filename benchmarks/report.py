"""Times report.html for a project: `python benchmarks/report.py PATH`. PATH is left as it is."""

import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

from migrator import convert_project
from migrator.changes.disk import save
from migrator.changes.plan import Plan
from migrator.report.html import html_report
from migrator.workers import collector_paused

RUNS = 5
# These keep Chromium from calling home.
QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
VIEWS = {"Findings": "2", "Files": "3", "Graph": "4"}


def writing(plan: Plan, file: Path) -> float:
    start = time.process_time()
    with collector_paused():
        save(file, html_report(plan).encode())
    return time.process_time() - start


def cpu_time(page: Page) -> float:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def reading(browser: Browser, file: Path) -> dict[str, float]:
    """Give the seconds until the first view is painted, and until each other one is."""
    page, times = browser.new_page(), {}
    start = time.perf_counter()
    page.goto(file.as_uri())
    page.evaluate(PAINTED)
    times["Opening"] = time.perf_counter() - start
    times["Opening, the page's CPU time"] = cpu_time(page)
    for view, key in VIEWS.items():
        start = time.perf_counter()
        page.keyboard.press(key)
        page.evaluate(PAINTED)
        times[view] = time.perf_counter() - start
    page.close()
    return times


def main(path: str) -> None:
    plan = convert_project(path)
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        file = Path(folder) / "report.html"
        print(f"Writing: {median(writing(plan, file) for _ in range(RUNS)):.2f} s of CPU")
        print(f"Size: {file.stat().st_size / 1e6:.1f} MB")
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET.split()
        )
        runs = [reading(browser, file) for _ in range(RUNS)]
    for step in runs[0]:
        times = [run[step] for run in runs]
        print(f"{step}: {median(times):.2f} s (slowest {max(times):.2f} s)")


if __name__ == "__main__":
    main(sys.argv[1])
