"""What a result means for the exit code."""

from unknot.core.result import Result, Status

ERROR, UNDECIDED, INTERRUPTED = 2, 3, 130
CLOSED_PIPE = 141  # as a shell reports a process that SIGPIPE ended
_BY_STATUS = {
    Status.INFEASIBLE: 1,
    Status.INCONSISTENT: 1,
    Status.UNKNOWN: UNDECIDED,
    Status.CLOSED: UNDECIDED,
}
_RANK = (0, 1, UNDECIDED, ERROR, CLOSED_PIPE, INTERRUPTED)


def worse(code: int, other: int) -> int:
    return max(code, other, key=_RANK.index)


def exit_code(result: Result) -> int:
    return INTERRUPTED if result.interrupted else _BY_STATUS.get(result.status, 0)
