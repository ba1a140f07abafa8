"""The user's weighted CSP: named variables, and cost functions on them."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from unknot.core.arrays import Array
from unknot.core.costs import FORBIDDEN, Number, Units
from unknot.core.errors import InputError, quoted
from unknot.weighted.amounts import decimals_needed, exact, to_integers
from unknot.weighted.tables import DENSE, MOST_CELLS, Table, Tables, sparse_table

MOST_VARIABLES = 10_000_000
MOST_VALUES = 50_000_000


@dataclass(frozen=True)
class Variable:
    index: int
    name: str
    values: Sequence[Hashable]


Scope = Sequence[Variable | str | int]


class Packed(NamedTuple):
    """All functions as integers to minimise, how those read, and the strict bound on their sum."""

    tables: Tables
    units: Units
    bound: int | None


class _Given(NamedTuple):
    """A table in the user's numbers. `tuples` is None if it is dense; otherwise the default is the last cost."""

    scope: list[int]
    costs: Array
    tuples: Array | None


class CostNetwork:
    """Variables with finite domains, and costs on their values. `FORBIDDEN` or infinity is a hard constraint.

    Costs may be negative or fractional. With a `bound`, only solutions that are strictly better count.
    """

    def __init__(
        self, name: str = "", *, maximize: bool = False, bound: Number | Decimal | None = None
    ) -> None:
        self.name, self.maximize, self.bound = name, maximize, bound
        self.file: str | None = None
        self.sizes: list[int] = []
        self.names: list[str] = []
        self.domains: list[Sequence[Hashable]] = []
        self._numbers: dict[str, int] = {}
        self._values = 0
        self._loaded: list[tuple[Tables, int]] = []
        self._given: list[_Given] = []
        self._packed: tuple[tuple[int, int, bool], Tables, int] | None = None

    def __repr__(self) -> str:
        return f"<CostNetwork {self.name!r}: {len(self.sizes)} variables>"

    def add_variable(self, name: str | None, values: int | Iterable[Hashable]) -> Variable:
        """`values` is a list of distinct names, or a count n for 0 to n - 1."""
        name = f"x{len(self.names)}" if name is None else str(name)
        domain = range(values) if isinstance(values, int | np.integer) else values
        domain = domain if isinstance(domain, range) else tuple(domain)
        if name in self._numbers:
            raise InputError(f"there are two variables named {quoted(name)}")
        if not domain or (not isinstance(domain, range) and len(set(domain)) < len(domain)):
            raise InputError(f"{quoted(name)} needs at least one value, and no value twice")
        if self._values + len(domain[: MOST_VALUES + 1]) > MOST_VALUES or len(self.names) == MOST_VARIABLES:
            raise InputError(f"the limit is {MOST_VARIABLES:,} variables with {MOST_VALUES:,} values in all")
        self._numbers[name], self._values = len(self.names), self._values + len(domain)
        self.names.append(name)
        self.sizes.append(len(domain))
        self.domains.append(domain)
        return Variable(len(self.names) - 1, name, domain)

    def indices(self, scope: Scope) -> list[int]:
        """The positions of variables given as objects, names or positions."""
        found = []
        for variable in scope:
            index = self._numbers.get(variable.name if isinstance(variable, Variable) else variable, variable)  # type: ignore[arg-type]
            if not isinstance(index, int | np.integer) or not 0 <= index < len(self.sizes):
                raise InputError(f"there is no variable {quoted(getattr(variable, 'name', variable))}")
            found.append(int(index))
        if len(set(found)) < len(found):
            raise InputError("a variable appears twice in one scope")
        return found

    def position(self, variable: int, value: Hashable) -> int:
        try:
            return self.domains[variable].index(value)
        except ValueError:
            raise InputError(f"{quoted(value)} is not a value of {quoted(self.names[variable])}") from None

    def add_cost(
        self,
        scope: Scope,
        costs: ArrayLike | Mapping[Any, Number] | Callable[..., Number],
        *,
        default: Number = 0,
    ) -> None:
        """Add a cost function on these variables.

        `costs` is an array with an axis for each variable; or a mapping from tuples of values, with `default`
        for the rest; or a function, which is called here once for each combination of values.
        """
        variables = self.indices(scope)
        shape = tuple(self.sizes[variable] for variable in variables)
        if isinstance(costs, Mapping):
            keys = [key if isinstance(key, tuple) else (key,) for key in costs]
            if any(len(key) != len(variables) for key in keys):
                raise InputError(f"each key needs {len(variables)} values, one for each variable")
            tuples = np.array([list(map(self.position, variables, key)) for key in keys], np.int32)
            self._given.append(
                _Given(variables, exact([*costs.values(), default]), tuples.reshape(len(keys), len(shape)))
            )
            return
        if math.prod(shape) > MOST_CELLS:
            raise InputError(f"this table would have more than {MOST_CELLS:,} cells: give it as a mapping")
        if callable(costs):
            table = exact(
                [costs(*values) for values in product(*(self.domains[v] for v in variables))]
            ).reshape(shape)
        elif (table := exact(costs)).shape != shape:
            raise InputError(f"these variables need a table of shape {shape}, not {table.shape}")
        self._given.append(_Given(variables, table, None))

    def add_tables(self, tables: Tables, decimals: int = 0) -> None:
        """For readers: functions whose costs are integers to minimise, in units of 10^-decimals."""
        self._loaded.append((tables, decimals))

    def _pack(self) -> tuple[Tables, int]:
        finest = max((decimals for _, decimals in self._loaded), default=0)
        decimals = max(finest, decimals_needed([given.costs for given in self._given]))
        parts = []
        for tables, own in self._loaded:
            if own < decimals:
                is_dense = tables.default == DENSE
                default = to_integers(np.where(is_dense, 0, tables.default), decimals - own, 1)
                tables = tables._replace(
                    costs=to_integers(tables.costs, decimals - own, 1),
                    default=np.where(is_dense, DENSE, default),
                )
            parts.append(tables)
        made = []
        for scope, amounts, tuples in self._given:
            costs = to_integers(amounts, decimals, -1 if self.maximize else 1)
            shape = [self.sizes[variable] for variable in scope]
            made.append(
                Table(costs) if tuples is None else sparse_table(shape, tuples, costs[:-1], int(costs[-1]))
            )
        parts.append(Tables.of([given.scope for given in self._given], range(len(made)), made))
        return Tables.joined(parts), decimals

    def packed(self) -> Packed:
        version = (len(self._loaded), len(self._given), self.maximize)
        if self._packed is None or self._packed[0] != version:
            self._packed = (version, *self._pack())
        _, tables, decimals = self._packed
        sign, bound = -1 if self.maximize else 1, None
        if self.bound is not None and math.isnan(self.bound):
            raise InputError("the bound is not a number")
        if self.bound is not None and self.bound != FORBIDDEN and math.isfinite(self.bound):
            bound = math.ceil(sign * Fraction(str(self.bound)) * 10**decimals)
        return Packed(tables, Units(decimals, 0, sign), bound)
