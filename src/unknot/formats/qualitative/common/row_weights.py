"""The columns `weight` and `hard`."""

import math

from unknot.core.costs import Number
from unknot.core.errors import quoted
from unknot.formats.qualitative.common.sheets import NOT_AVAILABLE, Sheet

_YES = {"yes", "y", "true", "t", "1", "1.0", "x", "hard", "ja", "wahr", "oui", "vrai", "✓"}
_NO = {"", "no", "n", "false", "f", "0", "0.0", "-", "soft", "nein", "falsch", "non", "faux"}


class RowWeights:
    """Each distinct cell is read once."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.weights: dict[str, Number] = {"": 1, NOT_AVAILABLE: 1}
        self.hardness = {"": False, NOT_AVAILABLE: False}

    def weight(self, cell: str, line: int) -> Number:
        if cell not in self.weights:
            self.weights[cell] = (
                math.inf if cell.casefold() in ("inf", "infinity", "hard") else self._number(cell, line)
            )
        return self.weights[cell]

    def _number(self, cell: str, line: int) -> Number:
        number = self._sheet.number(cell, "weight", line)
        if not 0 <= number < 2**62:
            raise self._sheet.source.error(
                f"a weight must be 0 or more, and below 2^62, not {quoted(cell)}", line
            )
        return int(number) if number == int(number) else float(number)

    def is_hard(self, cell: str, line: int) -> bool:
        if cell not in self.hardness:
            if cell.casefold() not in _YES | _NO:
                raise self._sheet.source.error(f"hard must be yes or no, not {quoted(cell)}", line)
            self.hardness[cell] = cell.casefold() in _YES
        return self.hardness[cell]
