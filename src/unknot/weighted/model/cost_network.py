"""The user's weighted CSP: named variables, and cost functions on them."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unknot.core.arrays import Array
from unknot.core.costs import TOP, Number
from unknot.core.errors import InputError, quoted
from unknot.core.fixed_point import as_fraction
from unknot.core.result import Provenance
from unknot.weighted.functions.all_different import AllDifferent
from unknot.weighted.functions.columns import MAX_CELLS, Tables, canonical
from unknot.weighted.functions.kinds import GlobalFunction
from unknot.weighted.functions.linear import Linear
from unknot.weighted.functions.regular import Regular
from unknot.weighted.functions.table import TableFunction
from unknot.weighted.model.amounts import exact
from unknot.weighted.model.packing import Functions, Loaded, Packed, pack

MAX_VARIABLES = 2_000_000
MAX_VALUES = 10_000_000


@dataclass(frozen=True)
class Variable:
    """What `CostNetwork.add_variable` returns, for use in scopes.

    Attributes:
        index: Its position among the model's variables, and so in a result's `values`.
        name: Its key in a result's `solution`.
        values: Its domain, in order.
    """

    index: int
    name: str
    values: Sequence[Hashable]


Scope = Sequence[Variable | str | int]


class CostNetwork:
    """Variables with finite domains, and costs on their values. `FORBIDDEN`, which is infinity, is hard.

    Costs may be negative or fractional. With a `bound`, only solutions that are strictly better count.
    """

    def __init__(
        self, name: str = "", *, maximize: bool = False, bound: Number | Decimal | None = None
    ) -> None:
        self.name, self._maximize, self.bound = name, maximize, bound
        self.file: str | None = None
        self.provenance = Provenance()
        self.sizes: list[int] = []
        self.names: list[str] = []
        self.domains: list[Sequence[Hashable]] = []
        self._numbers: dict[str, int] = {}
        self._values = 0
        self.functions = Functions()
        self._labels: dict[str, list[Sequence[str | None]]] = {"loaded": [], "given": [], "global": []}
        self._packed: tuple[object, Packed] | None = None
        self.log_tables: Tables | None = None  # of a graphical model: its unrounded logarithms
        self.reading_error = 0.0  # how far a reader's rounding can have moved a total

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
        if self._values + len(domain[: MAX_VALUES + 1]) > MAX_VALUES or len(self.names) == MAX_VARIABLES:
            raise InputError(f"the limit is {MAX_VARIABLES:,} variables with {MAX_VALUES:,} values in all")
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
        self.functions.given.append(self._tabulate(scope, costs, default))
        self._labels["given"].append([name])

    def _tabulate(self, scope: Scope, costs: Any, default: Number) -> TableFunction:
        variables = self.indices(scope)
        shape = tuple(self.sizes[variable] for variable in variables)
        if isinstance(costs, Mapping):
            keys = [key if isinstance(key, tuple) else (key,) for key in costs]
            if any(len(key) != len(variables) for key in keys):
                raise InputError(f"each key needs {len(variables)} values, one for each variable")
            tuples = np.array([list(map(self.position, variables, key)) for key in keys], np.int32)
            return TableFunction(
                variables, exact([*costs.values(), default]), tuples.reshape(len(keys), len(shape))
            )
        if math.prod(shape) > MAX_CELLS:
            raise InputError(f"this table would have more than {MAX_CELLS:,} cells: give it as a mapping")
        if callable(costs):
            table = exact(
                [costs(*values) for values in product(*(self.domains[v] for v in variables))]
            ).reshape(shape)
        elif (table := exact(costs)).shape != shape:
            raise InputError(f"these variables need a table of shape {shape}, not {table.shape}")
        return TableFunction(variables, table)

    def _symbols(self, variables: list[int], numbers: dict[Hashable, int]) -> list[Array]:
        """Number the variables' values so that equal values get equal numbers."""
        return [
            np.array([numbers.setdefault(value, len(numbers)) for value in self.domains[v]])
            for v in variables
        ]

    def add_all_different(
        self, scope: Scope, *, cost: Number = math.inf, per_pair: bool = False, name: str | None = None
    ) -> None:
        """The variables take different values. If soft, `cost` is paid for each variable that would have
        to change, or with `per_pair` for each equal pair."""
        variables = self.indices(scope)
        self.add_global(AllDifferent(variables, exact([cost]), self._symbols(variables, {}), per_pair), name)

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
        rows = list(map(self._linear_weights, variables, weights))
        for sign, limit in ((1, at_least), (-1, at_most)):
            if limit is None:
                continue
            if limit != limit:
                raise InputError("the limit of a linear constraint is NaN")
            # No sum of weights gets this far, and infinity has no ceiling.
            least = math.ceil(sign * as_fraction(max(-TOP, min(np.asarray(limit).item(), TOP))))
            self.add_global(Linear(variables, exact([]), [sign * row for row in rows], least), name)

    def _linear_weights(self, variable: int, given: Any) -> Array:
        if not np.ndim(given):
            # In Python's own numbers, as NumPy's wrap.
            coefficient = exact(given).item()
            given = [coefficient * value for value in exact(self.domains[variable]).tolist()]
        row = exact(given)
        if row.dtype != np.int64 or row.shape != (self.sizes[variable],):
            raise InputError(f"{quoted(self.names[variable])} needs one integer weight for each value")
        return row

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
        self.add_global(Regular(variables, exact(costs), values, np.zeros(1, np.int64), ends, table), name)

    def add_global(self, constraint: GlobalFunction, name: str | None = None) -> None:
        """For readers: a global constraint on value positions."""
        constraint.validate(-1 if self.maximize else 1)
        self.functions.globals.append(constraint)
        self._labels["global"].append([name])

    def add_tables(
        self, tables: Tables, decimals: int = 0, names: Sequence[str | None] | None = None
    ) -> None:
        """For readers: functions whose costs are integers to minimise, in units of 10^-decimals."""
        self.functions.loaded.append(Loaded(canonical(tables, np.array(self.sizes, np.int64)), decimals))
        self._labels["loaded"].append(names or [None] * len(tables.table))

    def function_names(self) -> list[str | None]:
        """In the order of `packed`: its tables' functions, then its globals."""
        return [name for kind in self._labels.values() for names in kind for name in names]

    def exact_bound(self) -> Fraction | None:
        """The bound on the total that is minimised: the user's total, negated if the model maximises."""
        if self.bound != self.bound:
            raise InputError("the bound is not a number")
        if self.bound is None or self.bound in (TOP, math.inf, -math.inf):
            return None
        return as_fraction(self.bound) * (-1 if self.maximize else 1)

    def packed(self, known: Fraction | None = None, shifts: bool = True) -> Packed:
        """The model in integers. See `pack`."""
        bound, functions = self.exact_bound(), self.functions
        version = (len(functions.loaded), len(functions.given), len(functions.globals), bound, known, shifts)
        if (cached := self._packed) is None or cached[0] != version:
            sizes, sign = np.array(self.sizes, np.int64), -1 if self.maximize else 1
            self._packed = cached = (version, pack(functions, sizes, sign, bound, known, shifts))
        return cached[1]
