"""HiGHS for hitting sets of many short cores, where its cuts beat our search.

It can neither pause nor keep a time limit, so this file runs as a process that can be ended.
"""

import math
import pickle
import subprocess
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

# HiGHS works in floats, so it only gets costs whose sums are far from where that matters.
MAX_COST = 1_000_000
_MAX_NODES = 300


def solve_apart(
    costs: list[int], start: list[int], members: list[int]
) -> Generator[int, None, tuple[int, list[int] | None]]:
    """A lower bound, and the best hitting set found. Waiting counts as no work, so that runs repeat."""
    pipe, command = subprocess.PIPE, [sys.executable, "-P", __file__]
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child,
        ThreadPoolExecutor(1) as reader,
    ):
        answer = reader.submit(child.communicate, pickle.dumps((costs, start, members)))
        try:
            while not wait([answer], timeout=0.005).done:
                yield 0
        finally:
            child.kill()
    return pickle.loads(answer.result()[0]) if child.returncode == 0 else (0, None)


def _solve(costs: list[int], start: list[int], members: list[int]) -> tuple[int, list[int] | None]:
    import highspy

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
