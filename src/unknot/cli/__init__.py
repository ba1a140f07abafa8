"""The command line: parse, call the API, print. Heavy libraries are imported inside each command."""

import gc
import sys

import click

from unknot.cli import (
    compiling,
    converting,
    generating,
    qualitative,
    reproducing,
    scoring,
    verifying,
    weighted,
)
from unknot.cli.exit_codes import CLOSED_PIPE, ERROR, INTERRUPTED
from unknot.cli.streams import cause, discard, say


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="unknot")
def unknot() -> None:
    """Find the cheapest thing to give up when constraints cannot all hold."""


for _module in (qualitative, scoring, weighted, verifying, converting, generating, reproducing, compiling):
    for _command in _module.COMMANDS:
        unknot.add_command(_command)


def _run() -> int:
    try:
        code: int | None = unknot.main(prog_name="unknot", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return ERROR
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except SystemExit as stop:  # Click answers a closed pipe with 1, which here is a verdict
        if isinstance(stop.code, int) and stop.code != 1:
            raise
        return CLOSED_PIPE
    return code or 0


def main() -> None:
    gc.set_threshold(500_000)  # importing Numba and reading make many objects and no garbage
    try:
        code = _run()
    except BrokenPipeError:
        discard(sys.stdout)
        discard(sys.stderr)
        code = CLOSED_PIPE
    except SystemExit:
        raise
    except BaseException as error:  # left to Python, any of these would exit with 1
        say(f"error: {cause(error)}")
        code = ERROR
    gc.freeze()  # spares the interpreter a last collection
    sys.exit(code)
