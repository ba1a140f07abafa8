"""The commands on qualitative networks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from unknot.cli import options
from unknot.cli.batch import SPREADING, Batch, Rendered
from unknot.cli.exit_codes import UNDECIDED, exit_code
from unknot.cli.pooling import PooledBatch
from unknot.core.result import Status
from unknot.formats.document import Document, ReadOptions


def _numbers(_context: click.Context, _option: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise click.BadParameter("give numbers, separated by commas") from None


_inputs = options.together(
    options.network_reading,
    click.option("--merge", is_flag=True, help="Pool the links of all the files into one network."),
    click.option(
        "--weights", metavar="LIST", callback=_numbers, help="With --merge: each file's weight, as 2,1."
    ),
    options.time_limit,
    options.as_json,
    options.workers,
    options.resume,
)
_effort = click.option(
    "--effort", type=click.FloatRange(0), default=1, metavar="X", show_default=True,
    help="Scale the work spent on explaining; 0 for none.",
)  # fmt: skip


def _batch(
    work: Callable[..., Any],
    describe: Callable[[Any], str],
    settings: dict[str, Any],
    render_pools: Callable[[list[Any], Path], bytes | None] | None = None,
    **fields: Any,
) -> Batch:
    """Take the options that concern files out of `settings`. The rest go to `work`."""
    fields |= {
        name: settings.pop(name, None) for name in ("reading", "as_json", "output", "report", *SPREADING)
    }
    merge, weights = settings.pop("merge", False), settings.pop("weights", None)
    if merge and fields["resume"]:
        raise click.UsageError("--resume does not go with --merge")
    if weights and not merge:
        raise click.UsageError("--weights goes with --merge")

    on_one = partial(work, **settings)
    fields["shows_progress"] = "method" in settings
    if merge:
        return PooledBatch(False, on_one, describe, **fields, weights=weights, render_pools=render_pools)
    return Batch(False, on_one, describe, **fields)


def _is_one_input(files: tuple[str, ...], settings: dict[str, Any]) -> bool:
    return bool(settings["merge"]) or (len(files) == 1 and not Path(files[0]).is_dir())


def _code_of_an_answer(result: Any) -> int:
    """For commands that have an answer for an inconsistent network too."""
    return 0 if result.status == Status.INCONSISTENT and not result.interrupted else exit_code(result)


@click.command()
@options.files
@_inputs
@options.output("Write the input again with only the repaired links changed.")
@click.option("--drop", is_flag=True, help="With -o: remove the repaired links instead of relabelling them.")
@options.report
@click.option(
    "--keep", multiple=True, metavar="ID", help="Never change this link: its id, or line:N. Repeatable."
)
@click.option(
    "--alternatives", type=click.IntRange(0), default=0, metavar="N", help="List other optimal repairs."
)
@click.option(
    "--stretch", is_flag=True, help="Move bounds by the least weighted sum, and drop only what must go."
)
@_effort
@options.seed
@options.threads
@click.option(
    "--method", default="auto", metavar="NAME", show_default=True,
    help="auto, anneal, ihs, search, maxsat, polypus or greedus.",
)  # fmt: skip
@options.bandit
@click.option("--reward", metavar="NAME", help="With --method polypus: binary, size or weight.")
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="With --method polypus; 7 by default.")
def repair(files: tuple[str, ...], drop: bool, stretch: bool, **settings: Any) -> int:
    """Relabel the lightest set of links that makes a network consistent."""
    if drop and not settings["output"]:
        raise click.UsageError("--drop goes with -o")
    from unknot.api import qualitative as api
    from unknot.formats.qualitative.edit.spans import NetworkDocument
    from unknot.formats.repaired import as_new_file, repaired_files
    from unknot.report.qualitative import describe_repair

    reading: ReadOptions = settings["reading"]
    if stretch:  # otherwise a journal's keys must stay as they were
        settings["stretch"] = True

    def is_solved(results: list[Any]) -> bool:
        return all(result.solution is not None for result in results)

    def render(document: Document, results: list[Any], target: Path) -> Rendered:
        assert isinstance(document, NetworkDocument)
        return repaired_files(document, results, target, reading, drop) if is_solved(results) else None

    def render_pools(results: list[Any], target: Path) -> bytes | None:
        return as_new_file(results, target, drop) if is_solved(results) else None

    describe = partial(describe_repair, with_solution=_is_one_input(files, settings))
    return _batch(api.repair, describe, settings, render_pools, render=render).run(files)


@click.command()
@options.files
@_inputs
@options.report
@click.option(
    "--conflicts", type=click.IntRange(0), metavar="N",
    help="Spend the time limit on up to N minimal conflicts; 0 gives only the verdict.",
)  # fmt: skip
def check(files: tuple[str, ...], **settings: Any) -> int:
    """Say whether each network is consistent; if not, show small conflicts."""
    from unknot.api import qualitative as api
    from unknot.report.qualitative import describe_check

    describe = partial(describe_check, with_solution=_is_one_input(files, settings))
    return _batch(api.check, describe, settings).run(files)


def _constrained_pairs(network: Any, **settings: Any) -> Any:
    from unknot.api import qualitative as api

    result, anything = api.infer(network, **settings), len(network.calculus.bases)
    result.relations = {pair: names for pair, names in result.relations.items() if len(names) < anything}
    return result


@click.command()
@click.argument("file")
@click.argument("nodes", nargs=-1, metavar="[A B]")
@_inputs
@click.option("--closure", is_flag=True, help="Only algebraic closure: quick, but it may list too much.")
@click.option("--all-pairs", is_flag=True, help="Also list pairs of which nothing is known, as --json does.")
@click.option(
    "--windows", is_flag=True, help="Each node's earliest and latest start and end, and its duration."
)
def infer(file: str, nodes: tuple[str, ...], all_pairs: bool, windows: bool, **settings: Any) -> int:
    """List the relations still possible between two nodes, or between all pairs.

    For an inconsistent network, list those that some optimal repair allows.
    """
    if len(nodes) not in (0, 2):
        raise click.UsageError("name two nodes, or none for all pairs")
    from unknot.api import qualitative as api
    from unknot.report.qualitative import describe_inference

    def code_of(result: Any) -> int:
        if result.status == Status.INCONSISTENT and not (result.exact or result.interrupted):
            return UNDECIDED
        return exit_code(result) if result.repair_cost is None else _code_of_an_answer(result)

    settings |= {"windows": True} if windows else {}
    if not (nodes or all_pairs or windows or settings["as_json"]):
        describe = partial(describe_inference, only_constrained=True)
        return _batch(_constrained_pairs, describe, settings, code_of=code_of).run([file])
    work = partial(api.infer, **dict(zip(("source", "target"), nodes)))  # type: ignore[arg-type]
    return _batch(work, describe_inference, settings, code_of=code_of).run([file])


@click.command()
@options.files
@_inputs
@_effort
def measure(files: tuple[str, ...], **settings: Any) -> int:
    """Measure inconsistency: repair cost, share of links in a conflict, and each link's blame."""
    from unknot.api import measuring
    from unknot.report.qualitative import describe_measures

    return _batch(measuring.measure, describe_measures, settings, code_of=_code_of_an_answer).run(files)


@click.command()
@options.files
@_inputs
@options.output("Write the parts as the networks of one link table.")
def split(files: tuple[str, ...], **settings: Any) -> int:
    """Share the links out among few parts, each of them consistent."""
    from unknot.api import measuring
    from unknot.formats.repaired import new_file
    from unknot.report.qualitative import describe_split

    def render_pools(results: list[Any], target: Path) -> bytes:
        return new_file([part for result in results for part in result.parts], target)

    return _batch(
        measuring.split, describe_split, settings, render_pools, code_of=_code_of_an_answer,
        render=None if settings["merge"] else lambda _, results, target: render_pools(results, target),
        output_name=lambda relative: relative.with_name(relative.name + ".csv"),
    ).run(files)  # fmt: skip


@click.command()
@options.files
@options.together(
    options.network_reading, options.time_limit, options.as_json, options.workers, options.resume
)
@options.output("Write the input again without those links.")
def reduce(files: tuple[str, ...], **settings: Any) -> int:
    """Drop the links that the rest imply."""
    from unknot.api import entailment
    from unknot.formats.qualitative.edit.spans import NetworkDocument
    from unknot.formats.repaired import reduced_files
    from unknot.report.entailment import describe_reduction

    reading: ReadOptions = settings["reading"]

    def render(document: Document, results: list[Any], target: Path) -> Rendered:
        assert isinstance(document, NetworkDocument)
        if all(result.status == Status.INCONSISTENT for result in results):
            return None
        return reduced_files(document, results, target, reading)

    return _batch(entailment.reduce, describe_reduction, settings, render=render).run(files)


COMMANDS: list[click.Command] = [repair, check, infer, measure, split, reduce]
