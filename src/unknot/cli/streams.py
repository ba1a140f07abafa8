"""Printing that outlives its reader, as in `unknot repair ... --report page.html | head`."""

import os
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import click

from unknot.cli.exit_codes import CLOSED_PIPE, ERROR
from unknot.core.errors import UnknotError, printable

_MAX_WARNINGS = 10


def discard(stream: TextIO) -> None:
    """What is still written to it, or flushed at exit, goes nowhere."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


def say(message: str) -> None:
    try:
        click.echo(f"unknot: {printable(message)}", err=True)
    except OSError:
        discard(sys.stderr)


def warn(file: str, warnings: Sequence[str]) -> None:
    for warning in warnings[:_MAX_WARNINGS]:
        say(f"warning: {warning}")
    if len(warnings) > _MAX_WARNINGS:
        say(f"warning: {file}: and {len(warnings) - _MAX_WARNINGS} more")


def emit(text: str) -> int:
    """Print to standard output. Return 0, or the exit code for having lost it."""
    try:
        click.echo(text)
    except OSError as error:
        discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return CLOSED_PIPE
        say(f"error: cannot write to standard output: {error.strerror}")
        return ERROR
    return 0


def cause(error: BaseException) -> str:
    """One line on any exception. One that is a fault of ours says where it arose."""
    if isinstance(error, UnknotError):
        return str(error)
    named = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    if isinstance(error, OSError | MemoryError) or not frames:
        return named
    return f"unexpected {named} (in {Path(frames[-1].filename).name}, line {frames[-1].lineno})"
