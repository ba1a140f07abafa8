"""`unknot compile`."""

import os
from contextlib import suppress
from pathlib import Path

import click

from unknot.cli.progress import counted_steps
from unknot.cli.streams import emit
from unknot.core.errors import InputError
from unknot.parallel import Workers


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _require_writable(folder: Path) -> None:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError("cannot write compiled code here: set NUMBA_CACHE_DIR to a folder", str(folder))


@click.command("compile")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes; one for each core by default.")
def compile_all(jobs: int | None) -> int:
    """Compile every kernel now, so that no later run waits for it, and remove stale compiled code."""
    from unknot import precompile
    from unknot.jit import cache

    _require_writable(cache.home())
    calls = precompile.jobs()
    with Workers(min(jobs or _cores(), len(calls))) as workers:
        started = [workers.start(call) for call in calls]
        for job in counted_steps(started, len(started), "compiling"):
            job.result()
    return emit(
        f"The kernels are compiled, in {cache.home()}. Stale folders removed: {cache.remove_stale()}."
    )


COMMANDS: list[click.Command] = [compile_all]
