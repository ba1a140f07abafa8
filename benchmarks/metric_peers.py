"""Z3 and CP-SAT on a plan: hard durations, a first start and deadlines, and weighted lags."""

import time


def z3_seconds(plan, limit):
    """The least cost, or None, and the time of the search alone."""
    import z3

    start, optimiser = [z3.Int(f"s{task}") for task in range(len(plan.durations))], z3.Optimize()
    optimiser.set(timeout=int(1000 * limit))
    optimiser.add(start[0] == 0, *(start[task] + plan.durations[task] <= due for task, due in plan.deadlines))
    for first, second, lag, max_lag, weight in plan.links:
        gap, length = start[second] - start[first], plan.durations[first]
        holds = gap >= lag + length
        goal = optimiser.add_soft(
            holds if max_lag is None else z3.And(holds, gap <= max_lag + length), weight
        )
    began = time.perf_counter()
    is_solved = optimiser.check() == z3.sat
    return goal.value().as_long() if is_solved else None, time.perf_counter() - began


def cp_sat_seconds(plan, limit, by_cores):
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    start = [model.new_int_var(-plan.horizon, 2 * plan.horizon, "") for _ in plan.durations]
    model.add(start[0] == 0)
    for task, due in plan.deadlines:
        model.add(start[task] + plan.durations[task] <= due)
    costs = []
    for first, second, lag, max_lag, weight in plan.links:
        gap, dropped = start[second] - start[first] - plan.durations[first], model.new_bool_var("")
        model.add(gap >= lag).only_enforce_if(~dropped)
        if max_lag is not None:
            model.add(gap <= max_lag).only_enforce_if(~dropped)
        costs.append(weight * dropped)
    model.minimize(sum(costs))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, limit
    solver.parameters.optimize_with_core, solver.parameters.linearization_level = by_cores, 1 - by_cores
    is_solved = solver.solve(model) == cp_model.OPTIMAL
    return round(solver.objective_value) if is_solved else None, solver.wall_time
