"""What every command returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from unknot.core.costs import Number, Units

_MAX_NOTES = 50


class Status(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    CONSISTENT = "consistent"
    INCONSISTENT = "inconsistent"
    CLOSED = "closed"  # closure finds no fault, but is not known to decide the calculus
    UNKNOWN = "unknown"


class Progress(NamedTuple):
    """The best cost so far, if any, and the proven bound on it, in the input's units."""

    seconds: float
    cost: Number | None
    bound: Number | None


@dataclass(frozen=True)
class LeftOut:
    """How many things in a file were not read, or read with doubt, and a note on each of the first."""

    count: int = 0
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, warnings: Sequence[str]) -> "LeftOut":
        return cls(len(warnings), tuple(warnings[:_MAX_NOTES]))

    def fields(self) -> dict[str, Any]:
        """What a JSON object gains."""
        return {"left_out": {"count": self.count, "notes": list(self.notes)}} if self.count else {}


@dataclass(frozen=True)
class Provenance:
    """The paths of the files that went into a problem, and what their reading left out."""

    files: tuple[str, ...] = ()
    left_out: LeftOut = LeftOut()

    @classmethod
    def merged(cls, parts: Iterable["Provenance"]) -> "Provenance":
        distinct = dict.fromkeys(parts)  # the problems of one file share a record
        files = dict.fromkeys(file for part in distinct for file in part.files)
        notes = [note for part in distinct for note in part.left_out.notes]
        count = sum(part.left_out.count for part in distinct)
        return cls(tuple(files), LeftOut(count, tuple(notes[:_MAX_NOTES])))


@dataclass(kw_only=True)
class Result:
    status: Status
    seconds: float
    file: str | None = None
    name: str = ""
    interrupted: bool = False
    left_out: LeftOut = field(default=LeftOut(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        record = {
            "file": self.file,
            "name": self.name,
            "status": str(self.status),
            "seconds": round(self.seconds, 6),
        }
        return record | ({"interrupted": True} if self.interrupted else {}) | self.left_out.fields()


@dataclass(kw_only=True)
class Optimum(Result):
    """The result of minimising, or of maximising, where `upper_bound` takes the place of `lower_bound`."""

    cost: Number | None
    bound: Number | None
    maximised: bool = False
    # Where costs had to be rounded: no solution beats `bound` by more than this.
    tolerance: float = 0
    method: str
    seed: int
    history: list[Progress] = field(default_factory=list, repr=False)

    @property
    def lower_bound(self) -> Number | None:
        return None if self.maximised else self.bound

    @property
    def upper_bound(self) -> Number | None:
        return self.bound if self.maximised else None

    def to_dict(self) -> dict[str, Any]:
        bound = "upper_bound" if self.maximised else "lower_bound"
        return super().to_dict() | {
            "cost": self.cost,
            bound: self.bound,
            **({"tolerance": self.tolerance} if self.tolerance else {}),
            "method": self.method,
            "seed": self.seed,
        }


def status_of(cost: int | None, lower: int, ceiling: int) -> Status:
    if cost is None:
        return Status.INFEASIBLE if lower >= ceiling else Status.UNKNOWN
    return Status.OPTIMAL if lower >= cost else Status.FEASIBLE


@dataclass
class History:
    """Records each change of cost or bound, and tells the caller."""

    units: Units
    ceiling: int
    on_progress: Callable[[Progress], object] | None
    points: list[Progress] = field(default_factory=list)
    _last: tuple[int, int] = (-1, -1)

    def note(self, seconds: float, upper: int, lower: int) -> None:
        if (upper, lower) != self._last:
            self._last = (upper, lower)
            cost, bound = (
                self.units.show(value) if value < self.ceiling else None for value in (upper, lower)
            )
            self._add(Progress(seconds, cost, bound))

    def end(self, seconds: float, cost: Number | None, bound: Number | None) -> None:
        """Close with the result's own figures, which rounding may have set apart from the last point."""
        if self.points[-1][1:] != (cost, bound):
            self._add(Progress(seconds, cost, bound))

    def _add(self, point: Progress) -> None:
        self.points.append(point)
        if self.on_progress:
            self.on_progress(point)
