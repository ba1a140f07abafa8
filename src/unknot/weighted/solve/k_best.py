"""The next best solutions: solve again and again, each time with one more solution forbidden."""

from unknot.core.clock import Task
from unknot.weighted.model.cost_network import CostNetwork
from unknot.weighted.solve.methods import Options
from unknot.weighted.solve.rescaling import Answer, Rescaler


def next_best(
    model: CostNetwork, found: list[Answer], count: int, method: str, options: Options
) -> Task[bool]:
    """Append to the optimum in `found` until it has `count`. Return whether none is missing."""
    while len(found) < count and model.sizes:
        yield 0
        run = Rescaler(model, [answer.values for answer in found])
        yield from run.run(method, options)
        if (answer := run.answer()) is None or not answer.is_optimal:
            return run.is_infeasible
        found.append(answer)
    return True
