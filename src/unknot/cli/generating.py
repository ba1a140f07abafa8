"""`unknot generate`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from unknot.cli import options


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


COMMANDS: list[click.Command] = [generate]
