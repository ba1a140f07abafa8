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
from unknot.weighted.globals import AllDifferent, Global, Linear, Regular
from unknot.weighted.tables import DENSE, MOST_CELLS, Table, Tables, canonical

MOST_VARIABLES = 2_000_000
MOST_VALUES = 10_000_000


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
    globals: list[Global]

    def hard_from(self) -> int:
        """With no negative cost to make up for it, a cost that reaches the bound is as good as hard."""
        defaults = self.tables.default[self.tables.default != DENSE]
        every = (self.tables.costs, defaults, *(constraint.costs for constraint in self.globals))
        if self.bound is None or any(costs.min(initial=0) < 0 for costs in every):
            return FORBIDDEN
        return min(max(self.bound, 1), FORBIDDEN)


class _Given(NamedTuple):
    """A table in the user's numbers. With `tuples` it is sparse, and the last cost is the default."""

    scope: list[int]
    costs: Array
    tuples: Array | None


class CostNetwork:
    """Variables with finite domains, and costs on their values. `FORBIDDEN` or infinity is hard.

    Costs may be negative or fractional. With a `bound`, only solutions that are strictly better count.
    """

    def __init__(
        self, name: str = "", *, maximize: bool = False, bound: Number | Decimal | None = None
    ) -> None:
        self.name, self._maximize, self.bound = name, maximize, bound
        self.file: str | None = None
        self.sizes: list[int] = []
        self.names: list[str] = []
        self.domains: list[Sequence[Hashable]] = []
        self._numbers: dict[str, int] = {}
        self._values = 0
        self._loaded: list[tuple[Tables, int]] = []
        self._given: list[_Given] = []
        self._globals: list[Global] = []
        self._labels: dict[str, list[Sequence[str | None]]] = {"loaded": [], "given": [], "global": []}
        self._packed: tuple[object, tuple[Tables, list[Global], int]] | None = None
        self.log_tables: Tables | None = None  # of a graphical model: its unrounded logarithms

    @property
    def maximize(self) -> bool:
        return self._maximize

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
        name: str | None = None,
    ) -> None:
        """Add a cost function on these variables.

        `costs` is an array with an axis for each variable; or a mapping from tuples of values, with `default`
        for the rest; or a function, which is called here once for each combination of values.
        """
        self._given.append(self._tabulate(scope, costs, default))
        self._labels["given"].append([name])

    def _tabulate(self, scope: Scope, costs: Any, default: Number) -> _Given:
        variables = self.indices(scope)
        shape = tuple(self.sizes[variable] for variable in variables)
        if isinstance(costs, Mapping):
            keys = [key if isinstance(key, tuple) else (key,) for key in costs]
            if any(len(key) != len(variables) for key in keys):
                raise InputError(f"each key needs {len(variables)} values, one for each variable")
            tuples = np.array([list(map(self.position, variables, key)) for key in keys], np.int32)
            return _Given(variables, exact([*costs.values(), default]), tuples.reshape(len(keys), len(shape)))
        if math.prod(shape) > MOST_CELLS:
            raise InputError(f"this table would have more than {MOST_CELLS:,} cells: give it as a mapping")
        if callable(costs):
            table = exact(
                [costs(*values) for values in product(*(self.domains[v] for v in variables))]
            ).reshape(shape)
        elif (table := exact(costs)).shape != shape:
            raise InputError(f"these variables need a table of shape {shape}, not {table.shape}")
        return _Given(variables, table, None)

    def _symbols(self, variables: list[int], numbers: dict[Hashable, int]) -> list[Array]:
        """Number the variables' values so that equal values get equal numbers."""
        return [
            np.array([numbers.setdefault(value, len(numbers)) for value in self.domains[v]])
            for v in variables
        ]

    def add_all_different(
        self, scope: Scope, *, cost: Number = FORBIDDEN, per_pair: bool = False, name: str | None = None
    ) -> None:
        """The variables take different values. If soft, `cost` is paid for each variable that would have
        to change, or with `per_pair` for each equal pair."""
        variables = self.indices(scope)
        self.add_global(AllDifferent(variables, self._symbols(variables, {}), per_pair, exact([cost])), name)

    def add_linear(
        self,
        scope: Scope,
        weights: Sequence[int | Sequence[int]],
        *,
        at_least: int | None = None,
        at_most: int | None = None,
        name: str | None = None,
    ) -> None:
        """Bound a sum of integers. Each variable has a list with a weight for each value, or one coefficient,
        by which its value is multiplied."""
        variables = self.indices(scope)
        if len(weights) != len(variables) or (at_least is None and at_most is None):
            raise InputError("a linear constraint needs a weight for each variable, and at_least or at_most")
        rows = []
        for variable, given in zip(variables, weights):
            values: Any = self.domains[variable]
            row = exact(given if np.ndim(given) else [given * value for value in exact(values).tolist()])
            if row.dtype != np.int64 or row.shape != (self.sizes[variable],):
                raise InputError(f"{quoted(self.names[variable])} needs one integer weight for each value")
            rows.append(row)
        for sign, limit in ((1, at_least), (-1, at_most)):
            if limit is not None:
                self.add_global(
                    Linear(variables, [sign * row for row in rows], math.ceil(sign * limit), exact([])), name
                )

    def add_regular(
        self,
        scope: Scope,
        transitions: Iterable[Sequence[Any]],
        *,
        start: Hashable,
        accept: Iterable[Hashable],
        name: str | None = None,
    ) -> None:
        """The values, in order, lead an automaton from `start` to a state in `accept`.

        A transition is (state, value, next state), with an optional cost as a fourth item.
        """
        variables, symbols, states = self.indices(scope), dict[Hashable, int](), {start: 0}
        values, rows, costs = self._symbols(variables, symbols), [], []
        for transition in transitions:
            if len(transition) not in (3, 4) or transition[1] not in symbols:
                raise InputError(
                    f"{quoted(transition)} is not (state, a value of these variables, next state)"
                )
            source, target = (states.setdefault(state, len(states)) for state in transition[0:3:2])
            rows.append((source, symbols[transition[1]], target))
            costs.append(transition[3] if len(transition) == 4 else 0)
        ends = np.array([states[state] for state in accept if state in states], np.int64)
        table, costs = np.array(rows, np.int64).reshape(-1, 3), [0] * (1 + len(ends)) + costs
        self.add_global(Regular(variables, values, np.zeros(1, np.int64), ends, table, exact(costs)), name)

    def add_global(self, constraint: Global, name: str | None = None) -> None:
        """For readers: a global constraint on value positions."""
        if (
            isinstance(constraint, Linear)
            and sum(abs(row).max().item() for row in constraint.weights) >= FORBIDDEN // 2
        ):
            raise InputError("the weights of a linear constraint must add up to less than 2^61")
        if (
            isinstance(constraint, AllDifferent)
            and -FORBIDDEN < constraint.costs[0] * (1 - 2 * self.maximize) < 0
        ):
            raise InputError("breaking all-different must make a solution worse, not better")
        self._globals.append(constraint)
        self._labels["global"].append([name])

    def add_tables(
        self, tables: Tables, decimals: int = 0, names: Sequence[str | None] | None = None
    ) -> None:
        """For readers: functions whose costs are integers to minimise, in units of 10^-decimals."""
        self._loaded.append((canonical(tables, np.array(self.sizes, np.int64)), decimals))
        self._labels["loaded"].append(names or [None] * len(tables.table))

    def function_names(self) -> list[str | None]:
        """In the order of `packed`: its tables' functions, then its globals."""
        return [name for kind in self._labels.values() for names in kind for name in names]

    def _pack(self) -> tuple[Tables, list[Global], int]:
        amounts = [given.costs for given in self._given] + [constraint.costs for constraint in self._globals]
        decimals = max([decimals_needed(amounts), *(own for _, own in self._loaded)])
        sign, parts, made = -1 if self.maximize else 1, [], []
        for tables, own in self._loaded:
            if own < decimals:
                is_dense = tables.default == DENSE
                default = np.where(
                    is_dense, DENSE, to_integers(tables.default * ~is_dense, decimals - own, 1)
                )
                tables = tables._replace(costs=to_integers(tables.costs, decimals - own, 1), default=default)
            parts.append(tables)
        for _, given, tuples in self._given:
            costs = to_integers(given, decimals, sign)
            made.append(Table(costs) if tuples is None else Table(costs[:-1], tuples, int(costs[-1])))
        tables = Tables.of([given.scope for given in self._given], range(len(made)), made)
        parts.append(canonical(tables, np.array(self.sizes, np.int64)))
        constraints = [one._replace(costs=to_integers(one.costs, decimals, sign)) for one in self._globals]
        return Tables.joined(parts), constraints, decimals

    def packed(self) -> Packed:
        version = (len(self._loaded), len(self._given), len(self._globals))
        if self._packed is None or self._packed[0] != version:
            self._packed = (version, self._pack())
        tables, constraints, decimals = self._packed[1]
        sign, bound = -1 if self.maximize else 1, None
        if self.bound is not None and math.isnan(self.bound):
            raise InputError("the bound is not a number")
        if self.bound is not None and self.bound != FORBIDDEN and math.isfinite(self.bound):
            bound = math.ceil(sign * Fraction(str(self.bound)) * 10**decimals)
        return Packed(tables, Units(decimals, 0, sign), bound, constraints)
