"""Progress through a known number of steps, on a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def counted_steps(steps: Iterable[T], total: int, title: str) -> Iterable[T]:
    from rich.console import Console
    from rich.progress import track

    return track(
        steps, title, total, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    )
