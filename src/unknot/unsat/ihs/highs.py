"""HiGHS for hitting sets of many short cores, where its cuts beat our search.

It can neither pause nor keep a time limit, so this file runs as a process that can be ended.
"""

import math
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

# HiGHS works in floats, so it only gets costs whose sums are far from where that matters.
MAX_COST = 1_000_000
_MAX_NODES = 300


def _exchange(child: "subprocess.Popen[bytes]", request: bytes) -> bytes:
    """Unlike `communicate`, keep the child's input open: it takes the end of that for its parent's end."""
    assert child.stdin and child.stdout
    answer = b""
    with suppress(OSError), child.stdin:
        child.stdin.write(request)
        child.stdin.flush()
        answer = child.stdout.read()
        child.wait()
    return answer


def solve_apart(
    costs: list[int], start: list[int], members: list[int]
) -> Generator[int, None, tuple[int, list[int] | None]]:
    """A lower bound, and the best hitting set found. Waiting counts as no work, so that runs repeat."""
    pipe, command = subprocess.PIPE, [sys.executable, "-P", __file__]
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child,
        ThreadPoolExecutor(1) as reader,
    ):
        answer = reader.submit(_exchange, child, pickle.dumps((costs, start, members)))
        try:
            while not wait([answer], timeout=0.005).done:
                yield 0
        finally:
            child.kill()
    return pickle.loads(answer.result()) if child.returncode == 0 else (0, None)


def _end_with_parent() -> None:
    """However the parent ends, the system closes its end of our input."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _solve(costs: list[int], start: list[int], members: list[int]) -> tuple[int, list[int] | None]:
    import highspy

    # Only now, as on Windows a pending read of the input can block the loading of a library.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    options = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "mip_max_nodes": _MAX_NODES}
    columns, rows = len(costs), len(start) - 1
    statuses = [highs.setOptionValue(*option) for option in options.items()] + [
        highs.addCols(columns, costs, [0] * columns, [1] * columns, 0, [], [], []),
        highs.changeColsIntegrality(columns, range(columns), [1] * columns),
        highs.addRows(
            rows, [1] * rows, [math.inf] * rows, len(members), start[:-1], members, [1] * len(members)
        ),
        highs.run(),
    ]
    solution, bound = highs.getSolution(), highs.getInfo().mip_dual_bound
    if highspy.HighsStatus.kError in statuses or not solution.value_valid:
        return 0, None
    return math.ceil(max(0, bound) - 0.01), [
        column for column, value in enumerate(solution.col_value) if value > 0.5
    ]


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(_solve(*pickle.load(sys.stdin.buffer))))
