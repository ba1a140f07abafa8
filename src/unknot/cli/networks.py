"""The commands on qualitative networks."""

from pathlib import Path
from typing import Any

import click

from unknot.cli import options
from unknot.cli.batch import Batch
from unknot.formats.document import Document, ReadOptions


@click.command()
@options.files
@options.time_limit
@options.seed
@click.option(
    "--method", default="auto", metavar="NAME", show_default=True,
    help="auto, anneal, ihs, search, maxsat, polypus or greedus.",
)  # fmt: skip
@options.bandit
@click.option("--reward", metavar="NAME", help="With --method polypus: binary, size or weight.")
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="With --method polypus; 7 by default.")
@options.network_reading
@options.output("Write the input again with only the repaired links changed.")
@click.option("--drop", is_flag=True, help="With -o: remove the repaired links instead of relabelling them.")
@options.as_json
def repair(
    files: tuple[str, ...],
    reading: ReadOptions,
    output: Path | None,
    drop: bool,
    as_json: bool,
    **settings: Any,
) -> int:
    """Relabel the lightest set of links that makes a network consistent."""
    from unknot.api import networks as api
    from unknot.formats.networks.editing import NetworkDocument
    from unknot.formats.networks.writeback import write_back
    from unknot.report.networks import describe_repair

    def render(document: Document, results: list[Any], _: Path) -> bytes | None:
        assert isinstance(document, NetworkDocument)
        if any(result.solution is None for result in results):
            return None
        return write_back(document, [result.repairs for result in results], reading, drop)

    def work(network: Any, on_progress: Any) -> Any:
        return api.repair(network, on_progress=on_progress, **settings)

    return Batch(False, work, describe_repair, reading, as_json, output, render).run(files)


@click.command()
@options.files
@options.time_limit
@click.option(
    "--conflicts", type=click.IntRange(0), metavar="N",
    help="Spend the time limit on up to N minimal conflicts; 0 gives only the verdict.",
)  # fmt: skip
@options.network_reading
@options.as_json
def check(files: tuple[str, ...], reading: ReadOptions, as_json: bool, **settings: Any) -> int:
    """Say whether each network is consistent; if not, show small conflicts."""
    from unknot.api import networks as api
    from unknot.report.networks import describe_check

    return Batch(
        False, lambda network, _: api.check(network, **settings), describe_check, reading, as_json
    ).run(files)


@click.command()
@click.argument("file")
@click.argument("nodes", nargs=-1, metavar="[A B]")
@options.time_limit
@click.option("--closure", is_flag=True, help="Only algebraic closure: quick, but it may list too much.")
@options.network_reading
@options.as_json
def infer(file: str, nodes: tuple[str, ...], reading: ReadOptions, as_json: bool, **settings: Any) -> int:
    """List the relations still possible between two nodes, or between all pairs."""
    if len(nodes) not in (0, 2):
        raise click.UsageError("name two nodes, or none for all pairs")
    from unknot.api import networks as api
    from unknot.report.networks import describe_inference

    def work(network: Any, _: Any) -> Any:
        return api.infer(network, *nodes, **settings)

    return Batch(False, work, describe_inference, reading, as_json).run([file])


COMMANDS: list[click.Command] = [repair, check, infer]
