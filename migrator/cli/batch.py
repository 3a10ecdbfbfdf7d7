"""`bq2lh batch`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from migrator.cli.shared import (
    Catalog,
    Config,
    DynamicTables,
    Jobs,
    PlainFormat,
    Strict,
    TextOrJson,
)
from migrator.errors import CannotRunError

if TYPE_CHECKING:
    from migrator.batch.orders import Orders
    from migrator.batch.pool import Limits
    from migrator.batch.results import Result
    from migrator.batch.sources import Source
    from migrator.batch.summary import Summary


def batch(
    given: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH_OR_URL]...", help="Folders and git URLs.")
    ] = None,
    listing: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="More of them, one a line; - reads stdin."),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the copies and the summary go.")
    ] = Path("bq2lh-batch"),
    branch: Annotated[
        str, typer.Option(metavar="NAME", help="The new branch in each git repository.")
    ] = "bq2lh/lakehouse",
    push: Annotated[bool, typer.Option("--push", help="Push that branch to its source.")] = False,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Do only the I-th of N parts of the list.")
    ] = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Take the paths as shards' --out, and sum them up.")
    ] = False,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="Give up a repository after this long.")
    ] = 600,
    max_memory: Annotated[
        int, typer.Option(min=1, metavar="MB", help="Give up a repository that needs more.")
    ] = 2000,
    catalog: Catalog = None,
    dynamic_tables: DynamicTables = None,
    output: PlainFormat = TextOrJson.TEXT,
    jobs: Jobs = None,
    strict: Strict = False,
    config: Config = None,
) -> None:
    """Convert copies of many repositories, and rank the work that remains."""
    from migrator.batch.copies import claim
    from migrator.batch.merge import merged
    from migrator.batch.orders import read_orders
    from migrator.batch.pool import Limits
    from migrator.batch.run import summary_files
    from migrator.cli.session import cores

    if not (given or listing):
        raise CannotRunError("Give folders or git URLs, or a list of them with --from.")
    if merge and (listing or shard or push):
        raise CannotRunError("--merge converts nothing, and takes no --from, --shard or --push.")
    if merge:
        summary = merged([Path(text) for text in given or ()], out.resolve())
        claim(out.resolve(), [], list(summary_files(None)))
    else:
        orders = read_orders(out, config, catalog, dynamic_tables, branch, push)
        limits = Limits(jobs or cores(), timeout, max_memory)
        summary = _convert(_sources(given or [], listing), shard, orders, limits)
    _tell(summary, out, output)
    raise typer.Exit(int(summary.needs_a_person(strict)))


def _sources(given: list[str], listing: Path | None) -> "list[Source]":
    from migrator.batch.sources import after_login, distinct, read_list, read_source

    found = [read_source(text) for text in given]
    if listing and str(listing) != "-" and not listing.exists():  # It may be a URL, by mistake.
        raise CannotRunError(f"--from takes a file, and there is no {after_login(str(listing))}.")
    if listing:
        data = sys.stdin.buffer.read() if str(listing) == "-" else listing.read_bytes()
        found += read_list(data, listing.parent)
    if not found:
        raise CannotRunError(f"{listing} lists no folder or URL.")
    return distinct(found)


def _convert(
    sources: "list[Source]", part: str | None, orders: "Orders", limits: "Limits"
) -> "Summary":
    from migrator.batch.copies import COPIES, claim
    from migrator.batch.run import convert_all, summary_files
    from migrator.batch.sources import Shard
    from migrator.batch.summary import Summary
    from migrator.batch.terminal import describe
    from migrator.cli.output import Progress, show

    shard = None if part is None else Shard.read(part, sources)
    claim(orders.out, sources, [COPIES, *summary_files(shard)])
    sources = shard.of(sources) if shard else sources
    results: list[Result] = []
    with Progress() as progress:

        def tick() -> None:
            progress(f"{len(results):,} of {len(sources):,} done")

        for result, is_earlier in convert_all(sources, orders, limits, tick):
            results.append(result)
            progress.clear()
            line = f"[{len(results)}/{len(sources)}] {describe(result)}"
            show([line + " (done earlier)" * is_earlier], err=True)
    return Summary(results, shard)


def _tell(summary: "Summary", out: Path, output: TextOrJson) -> None:
    from migrator.batch.run import write_summary
    from migrator.batch.summary import as_json
    from migrator.batch.terminal import summary_lines
    from migrator.cli.output import emit, show, status

    page = write_summary(summary, out)
    if output is TextOrJson.JSON:
        emit(as_json(summary))
        status(summary.headline)
    else:
        show(summary_lines(summary))
    status(f"Summary: {page}")
