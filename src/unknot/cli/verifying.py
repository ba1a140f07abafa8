"""`unknot verify`."""

import json
from collections.abc import Iterator
from typing import Any

import click

from unknot.cli import options
from unknot.cli.streams import warn
from unknot.core.errors import InputError, WrongAnswerError, printable, quoted
from unknot.core.result import LeftOut
from unknot.formats.document import ReadOptions
from unknot.formats.reading import read_document
from unknot.formats.source import Source


def _records(source: Source) -> Iterator[dict[str, Any]]:
    """One object after another, on a line each or spread over several."""
    text, decoder, at = source.text.rstrip(), json.JSONDecoder(), 0
    while at < len(text):
        while text[at].isspace():
            at += 1
        try:
            record, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            raise source.error("this is not the output of --json", getattr(error, "lineno", None)) from None
        if not isinstance(record, dict):
            raise source.error("a result must be a JSON object", text.count("\n", 0, at) + 1)
        yield record


def _paired(
    problems: list[Any], records: list[dict[str, Any]], file: str
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """By name, and in order where names repeat. Results for other files are passed over."""
    records = [record for record in records if record.get("file") == file] or records
    if len(problems) == 1:
        yield from ((problems[0], record) for record in records)
        return
    by_name: dict[str, list[Any]] = {}
    for problem in reversed(problems):
        by_name.setdefault(problem.name, []).append(problem)
    for record in records:
        if not (named := by_name.get(str(record.get("name")))):
            raise InputError(f"there is no problem named {quoted(record.get('name'))}", file)
        yield (named.pop() if len(named) > 1 else named[0]), record


def _confirm_network(network: Any, record: dict[str, Any]) -> None:
    from unknot.verify.metric import from_ranks
    from unknot.verify.qualitative import verify_consistent, verify_repair

    def confirm(solution: object) -> None:
        if "repairs" in record:
            verify_repair(network, record | {"solution": solution})
        else:
            verify_consistent(network, solution)

    try:
        confirm(record.get("solution"))
    except WrongAnswerError:
        if "unit" in record or not network.bounds:
            raise
        confirm(from_ranks(network, record.get("solution")))


def _confirm(problem: Any, record: dict[str, Any], weighted: bool) -> str:
    if weighted:
        from unknot.verify.weighted import verify_solution

        verify_solution(problem, record)
    else:
        _confirm_network(problem, record)
        if "repairs" not in record:
            return "the solution satisfies every link"
    return f"the solution is valid and costs {record.get('cost')}; a bound or optimality cannot be confirmed"


@click.command()
@click.argument("file")
@click.argument("result")
@options.network_reading
@options.as_json
def verify(file: str, result: str, reading: ReadOptions, as_json: bool) -> int:
    """Recheck the solution and cost in a --json RESULT. Bounds and optimality cannot be confirmed."""
    document = read_document(Source.load(file), reading)
    warn(file, document.warnings)
    if not (records := list(_records(Source.load(result)))):
        raise InputError("the file holds no result", result)
    statuses = set()
    for problem, record in _paired(list(document.problems), records, file):
        try:
            if record.get("solution") is not None or record.get("values") is not None:
                status, message = "correct", _confirm(problem, record, document.format.weighted)
            elif record.get("status") in ("optimal", "feasible", "consistent"):
                raise WrongAnswerError(f"the status is {record['status']}, but there is no solution")
            else:
                status, message = (
                    "unknown",
                    f"the status {quoted(record.get('status'))} has no solution to recheck",
                )
        except WrongAnswerError as error:
            status, message = "wrong", str(error)
        statuses.add(status)
        answer = {"file": file, "name": problem.name, "status": status, "seconds": 0, "message": message}
        answer |= LeftOut.of(document.warnings).fields()
        click.echo(
            json.dumps(answer) if as_json else printable(f"{problem.name or file}: {status}: {message}")
        )
    return 1 if "wrong" in statuses else 3 if "unknown" in statuses else 0


COMMANDS: list[click.Command] = [verify]
