"""One run of `batch`: every source through the workers, and the summary's files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from migrator.batch.copies import Copy
from migrator.batch.job import migrate
from migrator.batch.orders import Orders
from migrator.batch.page import as_html
from migrator.batch.pool import Limits, Lost, in_workers
from migrator.batch.results import FAILED, Result
from migrator.batch.sources import Shard, Source
from migrator.batch.summary import Summary, as_json, causes_csv, repositories_csv
from migrator.changes.disk import save


def convert_all(
    sources: Sequence[Source], orders: Orders, limits: Limits, tick: Callable[[], None]
) -> Iterator[tuple[Result, bool]]:
    """Give each result as it comes, and whether it is that of an earlier run."""
    for source, answer in in_workers(partial(migrate, orders), sources, limits, tick):
        if isinstance(answer, Lost):
            with suppress(OSError), Copy(orders.out, source).held(wait=False):
                pass  # Letting go clears away what the worker left.
            yield Result(source.shown, FAILED, answer.why), False
        else:
            yield answer


def summary_files(shard: Shard | None) -> dict[str, Callable[[Summary], str]]:
    """Shards have names of their own, so that they can share a folder."""
    part = f"-{shard.index}-of-{shard.count}" if shard else ""
    return {
        f"summary{part}.html": as_html,
        f"summary{part}.json": as_json,
        f"summary{part}.csv": repositories_csv,
        f"causes{part}.csv": causes_csv,
    }


def write_summary(summary: Summary, out: Path) -> Path:
    """Write every form of the summary, and give the page."""
    files = summary_files(summary.shard)
    for name, render in files.items():
        save(out / name, render(summary).encode(errors="backslashreplace"))
    return out / next(iter(files))
