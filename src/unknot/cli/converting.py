"""`unknot convert`."""

import click

from unknot.cli import options
from unknot.cli.progress import announce_compiling
from unknot.cli.streams import say, warn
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


COMMANDS: list[click.Command] = [convert]
