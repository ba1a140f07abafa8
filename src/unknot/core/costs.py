"""Exact costs. Engines see 64-bit integers; users see their own units."""

from typing import NamedTuple

# The cost of a hard constraint in the engines; users write FORBIDDEN. Two of them add up within 64 bits.
TOP = 2**62 - 1

Number = int | float


class Units(NamedTuple):
    """How an integer cost reads in the input's units: sign * (cost + offset) / 10**decimals."""

    decimals: int = 0
    offset: int = 0
    sign: int = 1

    def show(self, cost: int) -> Number:
        value: int = self.sign * (int(cost) + self.offset)
        return value / 10**self.decimals if self.decimals else value
