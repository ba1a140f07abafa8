"""`unknot reproduce`."""

from pathlib import Path
from typing import Any

import click

from unknot.cli import options
from unknot.cli.progress import announce_compiling, counted_steps
from unknot.cli.streams import emit, say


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
    from unknot.experiments import ihs_paper, polypus_paper
    from unknot.formats.output import write_file
    from unknot.parallel import Workers

    announce_compiling()
    kind = ihs_paper.Study if paper == "ihs" else polypus_paper.Study
    study = kind(size == "full", instances, time_limit, seed)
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


COMMANDS: list[click.Command] = [reproduce]
