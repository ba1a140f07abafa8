"""Sums of costs for kernels. They stop at the cost of a hard constraint, and so never wrap."""

from unknot.core.costs import TOP
from unknot.jit.compiler import inline


@inline
def plus(a: int, b: int) -> int:
    """The sum of two costs that are not negative."""
    return min(a + b, TOP)


@inline
def signed_plus(a: int, b: int) -> int:
    """Like `plus`, for costs that may be negative, which must not make a forbidden one less so."""
    return TOP if max(a, b) == TOP else plus(a, b)
