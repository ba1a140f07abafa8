"""The text of `reduce` and `score`."""

from collections.abc import Iterator

from unknot.core.errors import printable
from unknot.core.result import Status
from unknot.qualitative.model.comparisons import ReduceResult, ScoreResult
from unknot.report import wording
from unknot.report.qualitative import as_text, columns

_MAX_LISTED = 100


@as_text
def describe_reduction(result: ReduceResult) -> Iterator[str]:
    network, count = result.original, len(result.dropped)
    yield f"{wording.title(result)}: {wording.headline(result)}"
    if result.status == Status.INCONSISTENT:
        yield "  Nothing is dropped, as anything follows from a contradiction. Run `unknot repair` first."
        return
    yield f"  The other links imply {count:,} of {wording.counted(len(network), 'link')}."
    for link in result.dropped[:_MAX_LISTED]:
        yield f"    {wording.place(link)}: {wording.statement(network, link)}"
    if count > _MAX_LISTED:
        yield f"    and {count - _MAX_LISTED:,} more, which --json lists"
    if network.is_metric:
        yield "  Numbers and instants were kept and not used, so more links may be implied."
    elif not result.minimal:
        yield "  Not proven minimal: more links may be implied."


def _row(one: ScoreResult) -> list[str]:
    faulty = [side for side in ("gold", "system") if not getattr(one, f"{side}_consistent")]
    return [
        printable(one.name),
        f"{one.precision:.4f} ({one.system_matched}/{one.system_total})",
        f"{one.recall:.4f} ({one.gold_matched}/{one.gold_total})",
        f"{one.f1:.4f}",
        f"inconsistent: {' and '.join(faulty)}" if faulty and not one.documents else "",
    ]


@as_text
def describe_scores(total: ScoreResult) -> Iterator[str]:
    listed = [*total.documents, total] if len(total.documents) > 1 else total.documents
    return columns([["", "precision", "recall", "F1", ""], *map(_row, listed)])
