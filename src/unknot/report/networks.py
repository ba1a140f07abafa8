"""Results on qualitative networks, as text for a terminal."""

from collections.abc import Iterator

from unknot.core.errors import printable
from unknot.core.result import Result, Status
from unknot.qualitative.results import CheckResult, InferResult, RepairResult


def _title(result: Result) -> str:
    return printable(f"{result.file} {result.name}: {result.status}")


def _repair_lines(result: RepairResult) -> Iterator[str]:
    yield f"{_title(result)}, cost {result.cost}, lower bound {result.bound}"
    for repair in result.repairs:
        yield printable(f"  line {repair.line}: {repair}")


def describe_repair(result: RepairResult) -> str:
    return "\n".join(_repair_lines(result))


def describe_check(result: CheckResult) -> str:
    links = (printable(f"  line {link.line}: {link}") for conflict in result.conflicts for link in conflict)
    return "\n".join([_title(result), *links])


def describe_inference(result: InferResult) -> str:
    pairs = (printable(f"  {x} {'|'.join(names)} {y}") for (x, y), names in result.relations.items())
    return "\n".join([_title(result) + " (closure only)" * (result.status == Status.CLOSED), *pairs])
