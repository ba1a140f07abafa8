"""`solve`."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from unknot.api.options import ihs_strategy, refuse_unused, require_one_of
from unknot.core.arrays import Array
from unknot.core.clock import Clock
from unknot.core.costs import Number
from unknot.core.errors import InputError, WrongAnswerError
from unknot.core.result import History, Progress, Status
from unknot.verify.costs import exact_cost, table_costs
from unknot.weighted.engines import METHODS, Options
from unknot.weighted.infeasibility import Diagnosis
from unknot.weighted.model import CostNetwork
from unknot.weighted.refining import Refining
from unknot.weighted.results import Constraint, RunnerUp, SolveResult


def _named(model: CostNetwork, values: list[int]) -> dict[str, Hashable]:
    return {name: domain[value] for name, domain, value in zip(model.names, model.domains, values)}


def _starting_values(model: CostNetwork, start: Mapping[Any, Hashable] | Sequence[int]) -> Array:
    if isinstance(start, Mapping):
        by_index = dict(zip(model.indices(list(start)), start.values()))
        start = [model.position(variable, by_index[variable]) for variable in sorted(by_index)]
    try:
        exact_cost(model, np.array(start).tolist())
    except (WrongAnswerError, ValueError) as error:
        raise InputError(f"the starting solution is not one: {error}") from None
    return np.array(start, np.int64)


class _Answer(NamedTuple):
    values: list[int]
    cost: Number
    is_optimal: bool


def _rechecked(run: Refining, model: CostNetwork) -> _Answer | None:
    """The run's solution, with the cost that the user's own numbers give it."""
    solving = run.solving
    if (values := solving.values()) is None:
        return None
    cost, units, exact = solving.cost_of(values), solving.units, exact_cost(model, values.tolist())
    if abs(Fraction(units.sign * (cost + units.offset), 10**units.decimals) - exact) > run.error:
        raise WrongAnswerError(f"the solution costs {float(exact)}, not {units.show(cost)}")
    if not solving.lower <= cost <= solving.upper:
        bounds = " and ".join(str(units.show(bound)) for bound in (solving.lower, solving.upper))
        raise WrongAnswerError(f"the solution costs {units.show(cost)}, which is not between {bounds}")
    return _Answer(values.tolist(), float(exact) if run.error else units.show(cost), cost == solving.lower)


def _tolerance(run: Refining, model: CostNetwork, answer: _Answer | None) -> float:
    """Rounding may flatter the answer and wrong a rival, and the cost is then shown as a float."""
    error = run.error + model.reading_error
    return error and 2 * error + math.ulp(answer.cost if answer else 0)


def _add_runners_up(
    result: SolveResult, model: CostNetwork, count: int, options: Options, clock: Clock
) -> bool:
    """Solve again and again, each time with one more solution forbidden. Return whether none is missing."""
    found = [result.values or []]
    while len(found) < count and model.sizes:
        run = Refining(model, found)
        clock.attempt(run.run(result.method, options))
        answer = _rechecked(run, model)
        if answer is None or not answer.is_optimal:
            return run.solving.lower >= run.solving.ceiling
        found.append(answer.values)
        result.runners_up.append(RunnerUp(answer.cost, answer.values, _named(model, answer.values)))
        result.tolerance = max(result.tolerance, _tolerance(run, model, answer))
        if len(found) < count and (clock.interrupted or clock.seconds >= clock.limit):
            return False
    return True


def _add_conflict(result: SolveResult, model: CostNetwork, clock: Clock) -> None:
    packed, names = model.packed(), model.function_names()
    diagnosis, count = Diagnosis(model.sizes, packed), len(packed.tables.table)
    result.conflict_is_minimal = clock.attempt(diagnosis.run())
    if diagnosis.conflict is not None:
        scopes = [
            packed.tables.scope_of(k) if k < count else packed.globals[k - count].scope
            for k in diagnosis.conflict
        ]
        result.conflict = [
            Constraint(names[k], [model.names[v] for v in scope])
            for k, scope in zip(diagnosis.conflict, scopes)
        ]


def solve(
    model: CostNetwork,
    *,
    time_limit: float = 30,
    seed: int = 0,
    threads: int = 1,
    executor: Executor | None = None,
    method: str = "auto",
    policy: str | None = None,
    arms: str | Sequence[str] | None = None,
    preset: str | None = None,
    start: Mapping[Any, Hashable] | Sequence[int] | None = None,
    solutions: int = 1,
    on_progress: Callable[[Progress], object] | None = None,
) -> SolveResult:
    """Find the values of least total cost, or of greatest if the model maximises.

    The time limit and Ctrl-C both return the best solution so far, with a proven bound. `start` is a known
    solution, by names or by value positions. With `solutions=k`, `runners_up` lists the next k - 1, and
    `cut_short` says if the limit came first.
    With an `executor`, such as a Dask client's, `threads` of its workers share the search.
    """
    if not isinstance(model, CostNetwork):
        raise InputError(f"expected a CostNetwork, not {type(model).__name__}")
    if threads < 1 or solutions < 1:
        raise InputError("threads and solutions must each be 1 or more")
    require_one_of("method", method, METHODS)
    refuse_unused(method, policy=(policy, ["ihs"]), arms=(arms, ["ihs"]), preset=(preset, ["ihs"]))
    options = Options(
        seed, threads, ihs_strategy(policy, arms, preset), executor=executor, as_published=preset is not None
    )

    model.packed()  # like reading, this is not solver time
    clock = Clock(time_limit)
    run = Refining(model)
    if start is not None:
        run.solving.start_from(_starting_values(model, start))
    history = History(run.solving.units, run.solving.ceiling, on_progress)

    def note() -> None:
        history.units, history.ceiling = run.solving.units, run.solving.ceiling
        history.note(clock.seconds, run.solving.upper, run.true_lower)

    clock.on_pause = note
    clock.attempt(run.run(method, options))
    clock.on_pause = None
    note()
    seconds, answer = clock.seconds, _rechecked(run, model)

    if answer is None:
        status = Status.INFEASIBLE if run.solving.lower >= run.solving.ceiling else Status.UNKNOWN
    else:
        status = Status.OPTIMAL if answer.is_optimal else Status.FEASIBLE
    result = SolveResult(
        status=status,
        seconds=seconds,
        file=model.file,
        name=model.name,
        cost=answer.cost if answer else None,
        bound=answer.cost if answer and answer.is_optimal else history.points[-1].bound,
        tolerance=_tolerance(run, model, answer),
        maximised=model.maximize,
        method=method,
        seed=seed,
        history=history.points,
        values=answer.values if answer else None,
        solution=_named(model, answer.values) if answer else None,
    )
    if history.points[-1][1:] != (result.cost, result.bound):
        history.points.append(Progress(seconds, result.cost, result.bound))
        if on_progress:
            on_progress(history.points[-1])
    if solutions > 1 and status != Status.INFEASIBLE:
        is_whole = status == Status.OPTIMAL and _add_runners_up(result, model, solutions, options, clock)
        result.cut_short, result.seconds = not is_whole, clock.seconds
    if status == Status.INFEASIBLE:
        _add_conflict(result, model, clock)
    result.interrupted = clock.interrupted
    if answer and model.log_tables is not None:
        sizes, values = np.array(model.sizes, np.int64), np.array(answer.values, np.int64)
        result.log_probability = math.fsum(table_costs(model.log_tables, sizes, values))
    return result
