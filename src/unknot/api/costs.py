"""`solve`."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from unknot.api.options import ihs_strategy, refuse_unused, require_one_of
from unknot.core.clock import Clock
from unknot.core.costs import FORBIDDEN
from unknot.core.errors import InputError, WrongAnswerError
from unknot.core.result import History, Progress, Status, status_of
from unknot.verify.costs import exact_cost, table_costs, verify_solution
from unknot.weighted.engines import METHODS, Options
from unknot.weighted.infeasibility import Diagnosis
from unknot.weighted.model import CostNetwork
from unknot.weighted.results import Constraint, RunnerUp, SolveResult
from unknot.weighted.solving import Solving
from unknot.weighted.tables import Table, Tables


def _named(model: CostNetwork, values: list[int]) -> dict[str, Hashable]:
    return {name: domain[value] for name, domain, value in zip(model.names, model.domains, values)}


def _begin_with(run: Solving, model: CostNetwork, start: Mapping[Any, Hashable] | Sequence[int]) -> None:
    if isinstance(start, Mapping):
        by_index = dict(zip(model.indices(list(start)), start.values()))
        start = [model.position(variable, by_index[variable]) for variable in sorted(by_index)]
    try:
        run.start_from(np.array(start, np.int64), exact_cost(model, np.array(start).tolist()))
    except (WrongAnswerError, ValueError) as error:
        raise InputError(f"the starting solution is not one: {error}") from None


def _add_runners_up(
    result: SolveResult, model: CostNetwork, count: int, options: Options, clock: Clock
) -> None:
    """Solve again and again, each time with one more solution forbidden."""
    packed, found = model.packed(), [result.values]
    while len(found) < count and model.sizes:
        taken = Table(np.full(len(found), FORBIDDEN), np.unique(np.array(found), axis=0), 0)
        tables = Tables.joined([packed.tables, Tables.of([range(len(model.sizes))], [0], [taken])])
        run = Solving(model.sizes, packed._replace(tables=tables))
        if (
            not clock.attempt(run.run(result.method, options))
            or (best := run.values()) is None
            or not run.best.closed
        ):
            return
        found.append(values := best.tolist())
        result.runners_up.append(RunnerUp(run.units.show(run.best.upper), values, _named(model, values)))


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
    solution, by names or by value positions. With `solutions=k`, `runners_up` lists the next k - 1.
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

    packed = model.packed()
    clock = Clock(time_limit)
    run = Solving(model.sizes, packed)
    if start is not None:
        _begin_with(run, model, start)
    history = History(run.units, run.ceiling, on_progress)

    def note() -> None:
        history.note(clock.seconds, run.best.upper, run.best.lower)

    clock.on_pause = note
    clock.attempt(run.run(method, options))
    best, clock.on_pause = run.values(), None
    note()

    result = SolveResult(
        status=status_of(None if best is None else run.best.upper, run.best.lower, run.ceiling),
        seconds=clock.seconds,
        file=model.file,
        name=model.name,
        cost=history.points[-1].cost,
        bound=history.points[-1].bound,
        maximised=model.maximize,
        method=method,
        seed=seed,
        history=history.points,
        values=None if best is None else best.tolist(),
        solution=None if best is None else _named(model, best.tolist()),
    )
    if result.status == Status.OPTIMAL and solutions > 1:
        _add_runners_up(result, model, solutions, options, clock)
        result.seconds = clock.seconds
    if result.status == Status.INFEASIBLE:
        _add_conflict(result, model, clock)
    result.interrupted = clock.interrupted
    if best is not None:
        verify_solution(model, result.to_dict())
        if model.log_tables is not None:
            result.log_probability = math.fsum(
                table_costs(model.log_tables, np.array(model.sizes, np.int64), best)
            )
    return result
