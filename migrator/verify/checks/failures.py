"""Says whose fault it is when the converted side cannot run what the original can."""

import re

from migrator.lakehouse.check import problems
from migrator.verify.conversion import Conversion
from migrator.verify.engines.judge import lacking_functions
from migrator.verify.engines.result import NotModelledError, QueryError
from migrator.verify.pair import Pair
from migrator.verify.results import DIFFERENT, SKIPPED, Check
from migrator.verify.sides.side import Node

# What Spark cannot do, as against what is wrong with a query.
_SPARKS_OWN = re.compile(
    r"^\[(UNSUPPORTED_\w+|INTERNAL_ERROR)|^An error occurred while calling(?!.*Job aborted)"
)
_NOISE = re.compile(
    r"SQLSTATE.*|JVM stacktrace.*| at (org|scala|java)\..*| Signature: .*|^.*? executor driver\): "
    r"|^\[(INVALID_ARGUMENT|OUT_OF_RANGE)] | \[at \d+:\d+]"
)
_LONGEST = 240


def brief(error: QueryError) -> str:
    text = _NOISE.sub("", str(error)).strip().rstrip(".;?")
    return text[:_LONGEST] + ("..." if len(text) > _LONGEST else ".")


def blame(check: Check, error: QueryError, node: Node, pair: Pair, conversion: Conversion) -> None:
    sql = getattr(pair.twin(node), "compiled_code", None) or ""
    sources = (p for p in pair.original.parents(node) if p.resource_type == "source")
    files = [*pair.files_of(node), *(pair.path_of(s) for s in sources if "*" in s.identifier)]
    check.result = SKIPPED
    if work := conversion.open_work(files):
        first = work[0]
        check.reason = (
            f"It awaits manual work ({first.rule}, {first.path}:{first.line}): {brief(error)}"
        )
    elif (lacking := lacking_functions(sql)) and "UNRESOLVED_ROUTINE" in str(error):
        check.reason = f"The stand-in lacks {', '.join(lacking)}, which the Lakehouse documents."
    elif isinstance(error, NotModelledError) or (
        _SPARKS_OWN.search(str(error)) and not problems(sql)
    ):
        check.reason = f"The stand-in cannot run it: {brief(error)}"
    else:
        check.result, check.reason = DIFFERENT, f"Only the original runs: {brief(error)}"
