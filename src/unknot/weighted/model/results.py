"""The result of `solve`."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from unknot.core.costs import Number
from unknot.core.notebook import html_table
from unknot.core.result import Optimum


class Constraint(NamedTuple):
    """A hard constraint of the model."""

    name: str | None
    scope: list[str]

    def __str__(self) -> str:
        return f"{self.name or 'constraint'} on {', '.join(self.scope) or 'no variable'}"


class RunnerUp(NamedTuple):
    cost: Number
    values: list[int]
    solution: dict[str, Hashable]


def _plain(solution: dict[str, Hashable] | None) -> dict[str, Any] | None:
    """Any object can be a value, but JSON has few types."""
    return solution and {
        name: v if isinstance(v, str | int | float | None) else str(v) for name, v in solution.items()
    }


@dataclass(kw_only=True)
class SolveResult(Optimum):
    values: list[int] | None = field(repr=False)  # the position of each variable's value
    solution: dict[str, Hashable] | None
    log_probability: float | None = None  # of a graphical model, from its unrounded entries
    runners_up: list[RunnerUp] = field(default_factory=list, repr=False)  # each proven the next best
    cut_short: bool = (
        False  # the limit came before as many solutions as were asked for, or all that there are
    )
    # If infeasible: hard constraints that cannot all hold. None are listed if only the bound fails.
    conflict: list[Constraint] | None = None
    conflict_is_minimal: bool = False

    def _repr_html_(self) -> str:
        caption = f"{self.status}, cost {self.cost}, bound {self.bound}"
        return html_table(caption, ("variable", "value"), (self.solution or {}).items())

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"values": self.values, "solution": _plain(self.solution)}
        if self.log_probability is not None:
            record["log_probability"] = self.log_probability
        if self.runners_up:
            record["runners_up"] = [
                one._replace(solution=_plain(one.solution) or {})._asdict() for one in self.runners_up
            ]
        if self.cut_short:
            record["cut_short"] = True
        if self.conflict is not None:
            record |= {
                "conflict": [one._asdict() for one in self.conflict],
                "minimal": self.conflict_is_minimal,
            }
        return record
