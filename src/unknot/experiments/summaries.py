"""Tables, confidence intervals and figure files for the experiments."""

import io
import math
import statistics
from collections.abc import Sequence
from typing import Any

from unknot.core.errors import InputError


def interval(values: Sequence[float]) -> tuple[float, float]:
    """The mean, and the half width of its 95% confidence interval."""
    count = len(values)
    if count < 2:
        return (values[0] if values else math.nan), math.nan
    # Student's t by its Cornish-Fisher expansion, except where that is poor.
    z, freedom = 1.959964, count - 1
    t = {1: 12.706, 2: 4.303, 3: 3.182}.get(freedom) or z + (z**3 + z) / (4 * freedom) + (
        5 * z**5 + 16 * z**3 + 3 * z
    ) / (96 * freedom**2)
    return statistics.fmean(values), t * statistics.stdev(values) / math.sqrt(count)


def estimate(values: Sequence[float], digits: int = 2) -> str:
    mean, half = interval(values)
    return f"{mean:.{digits}f} ±{half:.{digits}f}"


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows
    )


def require_plotting() -> None:
    from importlib.util import find_spec

    if find_spec("matplotlib") is None:
        raise InputError(
            'the figures need Matplotlib: install unknot with its extra, as in pip install ".[plot]"'
        )


def new_figure(rows: int, columns: int) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.6 * columns, 3.8 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def png(figure: Any) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return buffer.getvalue()
