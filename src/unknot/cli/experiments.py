"""The commands that make files: `convert`, `generate` and `reproduce`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from unknot.cli import options
from unknot.cli.progress import announce_compiling, counted_steps
from unknot.cli.streams import emit, say, warn
from unknot.formats.document import ReadOptions
from unknot.formats.reading import read_document
from unknot.formats.source import Source


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@options.network_reading
@click.option(
    "--rescale", is_flag=True, help="To .wcsp: shift and scale costs that it cannot hold as they are."
)
def convert(source: str, target: str, reading: ReadOptions, rescale: bool) -> int:
    """Change format: to .csv, .tsv, .xlsx, .csp, .wcsp or .cfn. Refuses where meaning would be lost."""
    from unknot.formats.saving import write

    announce_compiling()
    document = read_document(Source.load(source), reading)
    warn(source, document.warnings)
    units = write(document.problems, target, rescale=rescale)
    if units != type(units)():
        say(f"a cost c in {target} is {units.sign} * (c + {units.offset}) / 10^{units.decimals} in {source}")
    return 0


@click.group()
def generate() -> None:
    """Make the papers' random instances, by seed."""


_COUNT = click.IntRange(1, 10_000_000)
_emitting = options.together(
    click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="The first instance's seed."),
    click.option(
        "-o",
        "--output",
        metavar="PATH",
        help="The file, whose suffix gives the format; else standard output.",
    ),
)
_several = click.option(
    "--count", type=_COUNT, default=1, metavar="K", help="Networks, with consecutive seeds."
)
_tables = options.together(
    click.argument("tuples", type=click.IntRange(0)), click.argument("weights", type=_COUNT)
)


def _emit(make: Callable[[int], Any], suffix: str, seed: int, output: str | None, count: int = 1) -> None:
    from unknot.formats.saving import encode, write

    problems = [make(seed + k) for k in range(count)]
    if output:
        write(problems, output)
    else:
        sys.stdout.buffer.write(encode(problems, suffix).data)


@generate.command()
@click.argument("nodes", type=_COUNT)
@click.argument("degree", type=click.FloatRange(0, 1e7))
@click.argument("label_size", type=float, required=False)
@options.calculus
@_several
@_emitting
def network(nodes: int, degree: float, label_size: float | None, calculus: str | None, **where: Any) -> None:
    """A(n, d, l): n nodes of mean degree d, with l base relations to a label (by default half of all)."""
    from unknot.experiments.random_networks import random_network
    from unknot.formats.qualitative.common.gqr_calculus import read_calculus

    chosen = read_calculus(calculus) if calculus and Path(calculus).is_file() else calculus or "allen"
    _emit(lambda seed: random_network(nodes, degree, label_size, chosen, seed), ".csp", **where)


@generate.command()
@click.argument("nodes", type=_COUNT)
@click.option("--degree", type=click.FloatRange(0, 40), default=10, show_default=True)
@click.option("--label-size", type=click.FloatRange(1, 12), default=1, show_default=True)
@click.option(
    "--corrupted",
    type=click.FloatRange(0, 1),
    default=0.05,
    show_default=True,
    help="The share of wrong links.",
)
@_several
@_emitting
def timeline(nodes: int, degree: float, label_size: float, corrupted: float, **where: Any) -> None:
    """Local links between real intervals, some of them corrupted."""
    from unknot.experiments.random_networks import random_timeline

    _emit(lambda seed: random_timeline(nodes, degree, label_size, corrupted, seed)[0], ".csp", **where)


@generate.command()
@click.argument("variables", type=_COUNT)
@click.argument("domain", type=_COUNT)
@click.argument("functions", type=click.IntRange(0))
@_tables
@_emitting
def uniform(seed: int, output: str | None, **shape: int) -> None:
    """A weighted CSP on random pairs. In each table, TUPLES tuples cost 1 to WEIGHTS."""
    from unknot.experiments import random_costs

    _emit(lambda seed: random_costs.uniform(**shape, seed=seed), ".wcsp", seed, output)


@generate.command("scale-free")
@click.argument("attachments", type=_COUNT)
@click.argument("variables", type=_COUNT)
@click.argument("domain", type=_COUNT)
@_tables
@_emitting
def scale_free(seed: int, output: str | None, **shape: int) -> None:
    """A weighted CSP on a Barabási-Albert graph, where each new variable joins ATTACHMENTS others."""
    from unknot.experiments import random_costs

    _emit(lambda seed: random_costs.scale_free(**shape, seed=seed), ".wcsp", seed, output)


@click.command()
@click.argument("paper", type=click.Choice(["polypus", "ihs"]))
@click.option(
    "--size",
    type=click.Choice(["quick", "full"]),
    default="quick",
    show_default=True,
    help="full is the paper's.",
)
@click.option(
    "--instances", type=click.IntRange(2), metavar="N", help="For each class, in place of what --size gives."
)
@click.option(
    "-t", "--time-limit", type=click.FloatRange(0), metavar="SECONDS", help="For each exact run, likewise."
)
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="The first instance's seed.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder for tables and figures.",
)
@options.workers
def reproduce(
    paper: str,
    size: str,
    instances: int | None,
    time_limit: float | None,
    seed: int,
    output: Path | None,
    **spreading: Any,
) -> int:
    """Rerun a paper's experiments, and draw its tables and figures."""
    from importlib import import_module

    from unknot.formats.output import write_file
    from unknot.parallel import Workers

    announce_compiling()
    study = import_module(f"unknot.experiments.{paper}_paper").Study(
        size == "full", instances, time_limit, seed
    )
    with Workers(**spreading) as workers:
        started = [workers.start(job) for job in study.jobs]
        runs = [job.result() for job in counted_steps(started, len(started), paper)]
    text, folder = study.summary(runs), output or Path(f"reproduce-{paper}")
    code = emit(text)
    write_file(folder / "summary.txt", text.encode())
    for name, figure in study.figures(runs).items():
        write_file(folder / name, figure)
    say(f"wrote the summary and figures to {folder}")
    return code


COMMANDS: list[click.Command] = [convert, generate, reproduce]
