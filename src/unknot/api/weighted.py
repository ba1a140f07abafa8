"""`solve`."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any

import numpy as np

from unknot.api.arguments import ihs_strategy, refuse_unused, require_one_of
from unknot.core.arrays import Array
from unknot.core.clock import Clock, OutOfTimeError
from unknot.core.costs import Number
from unknot.core.errors import InputError, WrongAnswerError
from unknot.core.fixed_point import tolerance_of
from unknot.core.result import History, Progress, Status
from unknot.verify.weighted import exact_cost, table_costs
from unknot.weighted.explain.infeasibility import Diagnosis
from unknot.weighted.model.cost_network import CostNetwork
from unknot.weighted.model.results import Constraint, RunnerUp, SolveResult
from unknot.weighted.solve.k_best import next_best
from unknot.weighted.solve.methods import METHODS, Options
from unknot.weighted.solve.rescaling import Answer, Rescaler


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


def _rechecked_cost(model: CostNetwork, answer: Answer) -> Number:
    """The cost that the user's own numbers give a solution."""
    exact = exact_cost(model, answer.values)
    if abs(answer.total - exact) > answer.error:
        raise WrongAnswerError(f"the solution costs {exact}, not {answer.total}")
    return int(exact) if answer.is_whole else float(exact)


def _tolerance(model: CostNetwork, error: float, cost: Number | None) -> float:
    return tolerance_of(error + model.reading_error, cost)


def _add_runners_up(
    result: SolveResult, model: CostNetwork, best: Answer, count: int, options: Options, clock: Clock
) -> None:
    found = [best]
    with suppress(OutOfTimeError):
        result.cut_short = not clock.run(next_best(model, found, count, result.method, options))
    result.seconds = clock.seconds
    for answer in found[1:]:
        cost = _rechecked_cost(model, answer)
        result.runners_up.append(RunnerUp(cost, answer.values, _named(model, answer.values)))
        result.tolerance = max(result.tolerance, _tolerance(model, answer.error, cost))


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
    run = Rescaler(model)
    if start is not None:
        run.minimiser.start_from(_starting_values(model, start))
    history = History(run.minimiser.units, run.minimiser.ceiling, on_progress)

    def note() -> None:
        history.units, history.ceiling = run.minimiser.units, run.minimiser.ceiling
        history.note(clock.seconds, run.minimiser.upper, run.true_lower)

    clock.on_pause = note
    clock.attempt(run.run(method, options))
    clock.on_pause = None
    note()
    seconds, answer = clock.seconds, run.answer()
    cost = _rechecked_cost(model, answer) if answer else None

    if answer is None:
        status = Status.INFEASIBLE if run.is_infeasible else Status.UNKNOWN
    else:
        status = Status.OPTIMAL if answer.is_optimal else Status.FEASIBLE
    result = SolveResult(
        status=status,
        seconds=seconds,
        file=model.file,
        left_out=model.provenance.left_out,
        name=model.name,
        cost=cost,
        bound=cost if answer and answer.is_optimal else history.points[-1].bound,
        tolerance=_tolerance(model, run.error, cost),
        cut_short=solutions > 1 and not run.is_infeasible,
        maximised=model.maximize,
        method=method,
        seed=seed,
        history=history.points,
        values=answer.values if answer else None,
        solution=_named(model, answer.values) if answer else None,
    )
    history.end(seconds, result.cost, result.bound)
    if solutions > 1 and answer and answer.is_optimal:
        _add_runners_up(result, model, answer, solutions, options, clock)
    if status == Status.INFEASIBLE:
        _add_conflict(result, model, clock)
    result.interrupted = clock.interrupted
    if answer and model.log_tables is not None:
        sizes, values = np.array(model.sizes, np.int64), np.array(answer.values, np.int64)
        result.log_probability = math.fsum(table_costs(model.log_tables, sizes, values))
    return result
