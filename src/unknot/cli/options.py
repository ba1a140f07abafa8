"""Options that several commands share."""

import dataclasses
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from unknot.formats.document import ReadOptions

F = TypeVar("F", bound=Callable[..., Any])


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


files = click.argument("files", nargs=-1, required=True, metavar="FILE...")
time_limit = click.option(
    "-t", "--time-limit", type=click.FloatRange(0), default=30, metavar="SECONDS", show_default=True,
    help="Solver time for each problem; inf for none.",
)  # fmt: skip
seed = click.option(
    "--seed", type=int, default=0, metavar="N", show_default=True, help="Seed of every random choice."
)
threads = click.option(
    "--threads", type=click.IntRange(1, 1024), default=1, metavar="N", help="Cores for each problem."
)
workers = together(
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        default=1,
        metavar="N",
        help="Local processes to share the work.",
    ),
    click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler whose workers share the work."),
)
resume = click.option(
    "--resume", type=click.Path(path_type=Path, dir_okay=False), metavar="JOURNAL",
    help="Note each finished problem in this file, and skip those that it holds.",
)  # fmt: skip
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each problem.")
file_format = click.option("--format", metavar="NAME", help="The input format, where its name does not tell.")
calculus = click.option(
    "--calculus", metavar="NAME|PATH", help="allen, point, rcc8, rcc5, cardinal, or a GQR .spec file."
)
labels = click.option(
    "--labels", metavar="NAME|FILE", help="The label vocabulary, where the file does not settle it."
)
report = click.option(
    "--report", type=click.Path(path_type=Path, dir_okay=False), help="Write one HTML page."
)
bandit = together(
    click.option("--policy", metavar="NAME", help="The bandit's policy, for the methods polypus and ihs."),
    click.option("--arms", metavar="LIST", help="The bandit's arms, separated by commas."),
    click.option("--preset", type=click.Choice(["paper"]), help="With --method ihs: exactly as published."),
)


def _output_path(_context: click.Context, _option: click.Parameter, path: str | None) -> Path | None:
    """A final slash asks for a folder, and `Path` would forget it."""
    if path and path.endswith(("/", os.sep)):
        os.makedirs(path, exist_ok=True)
    return None if path is None else Path(path)


def output(help: str) -> Callable[[F], F]:
    return click.option(
        "-o",
        "--output",
        type=click.Path(),
        callback=_output_path,
        help=f"{help} A folder for several inputs.",
    )


def network_reading(command: Callable[..., int]) -> Callable[..., int]:
    """The options that say how to read a network. The command gets them as one argument, `reading`."""

    dates = click.option("--dates", is_flag=True, help="The file's calendar dates count as hard facts.")
    node_dates = click.option(
        "--node-dates", metavar="FILE", help="A table of nodes with their dates, deadlines and durations."
    )

    working_days = click.option("--working-days", is_flag=True, help="Only Monday to Friday count.")

    @together(file_format, calculus, labels, dates, node_dates, working_days)
    @functools.wraps(command)
    def gathered(**given: Any) -> int:
        names = [field.name for field in dataclasses.fields(ReadOptions) if field.name in given]
        return command(reading=ReadOptions(**{name: given.pop(name) for name in names}), **given)

    return gathered
