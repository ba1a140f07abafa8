"""`unknot score`."""

import json
from collections import Counter
from typing import TYPE_CHECKING, cast

import click

from unknot.cli import options
from unknot.cli.inputs import list_inputs, sort_out
from unknot.cli.progress import announce_compiling
from unknot.cli.streams import emit, warn
from unknot.core.errors import InputError
from unknot.core.result import LeftOut, Provenance
from unknot.formats.document import ReadOptions
from unknot.formats.reading import read_document
from unknot.formats.source import Source

if TYPE_CHECKING:
    from unknot.qualitative.model.network import Network


def _documents(path: str, reading: ReadOptions) -> list[tuple[str, "Network"]]:
    """Each with its folder below the path."""
    aids = [str(one) for one in (reading.calculus, reading.labels) if one]
    (inputs, skipped), found = sort_out(list(list_inputs([path])), aids, reading, weighted=False), []
    warn(path, [f"{one}: skipped, as it holds no network" for one in skipped])
    if not inputs:
        raise InputError("found no network to score", path)
    for one in inputs:
        document = read_document(Source.load(one.path), reading)
        if document.format.weighted:
            raise InputError("this file holds a cost network", one.path)
        notes = [note for note in document.warnings if not note.endswith("only with --dates")]  # never scored
        warn(one.path, notes)
        for network in cast("list[Network]", document.problems):
            network.provenance = Provenance(left_out=LeftOut.of(notes))
            found.append((one.relative.parent.as_posix(), network))
    return found


@click.command()
@click.argument("gold")
@click.argument("system")
@options.together(options.file_format, options.calculus, options.labels, options.time_limit, options.as_json)
def score(gold: str, system: str, time_limit: float, as_json: bool, **reading: str | None) -> int:
    """Temporal awareness of SYSTEM against GOLD, or the agreement of two annotators. Both may be folders."""
    from unknot.api import entailment
    from unknot.report.entailment import describe_scores

    announce_compiling()
    sides = [_documents(path, ReadOptions(**reading)) for path in (gold, system)]  # type: ignore[arg-type]
    uses = [Counter(network.name for _, network in side) for side in sides]
    for folder, network in (*sides[0], *sides[1]):
        if folder != "." and max(count[network.name] for count in uses) > 1:
            network.name = f"{folder}/{network.name}"
    golds, systems = ([network for _, network in side] for side in sides)
    if len(golds) == len(systems) == 1:
        systems[0].name = golds[0].name
    total = entailment.score(golds, systems, time_limit=time_limit)
    warn(gold, list(total.left_out.notes))
    lines = (json.dumps(one.to_dict()) for one in (*total.documents, total))
    return emit("\n".join(lines) if as_json else describe_scores(total))


COMMANDS: list[click.Command] = [score]
