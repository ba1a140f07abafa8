"""The command line: parse, call the API, print. Heavy libraries are imported inside each command."""

import gc
import os
import sys

import click

from unknot.cli import costs, experiments, networks, verification
from unknot.core.errors import InputError, UnknotError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="unknot")
def unknot() -> None:
    """Find the cheapest thing to give up when constraints cannot all hold."""


for _module in (networks, costs, verification, experiments):
    for _command in _module.COMMANDS:
        unknot.add_command(_command)


def main() -> None:
    gc.set_threshold(50_000)  # importing Numba makes many objects and no garbage
    try:
        code = unknot.main(prog_name="unknot", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        code = 2
    except (click.Abort, KeyboardInterrupt):
        code = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    except (UnknotError, OSError, MemoryError) as error:
        kind = "error" if isinstance(error, InputError) else type(error).__name__
        click.echo(f"unknot: {kind}: {error}", err=True)
        code = 2
    gc.freeze()  # spares the interpreter a last collection
    sys.exit(code or 0)
