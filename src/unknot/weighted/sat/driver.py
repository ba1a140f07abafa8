"""The two engines that work from the cores of a SAT encoding."""

from unknot.core.clock import Task
from unknot.unsat.ihs.loop import Strategy, implicit_hitting_sets
from unknot.unsat.oll import oll
from unknot.weighted import tuning
from unknot.weighted.functions.kinds import Kind
from unknot.weighted.lowering import takes
from unknot.weighted.problem import Best, Problem
from unknot.weighted.sat.encoding import Encoding, RelaxableEncoding, SatOracle
from unknot.weighted.sat.reformulate import functions_of, merge, project


@takes(Kind.TABLE)
def hitting_sets(
    problem: Problem, best: Best, strategy: Strategy, seed: int, reformulate: bool
) -> Task[None]:
    functions = yield from functions_of(problem)
    if reformulate:
        functions = yield from project(problem, functions)
        functions = yield from merge(problem, functions, tuning.IHS_MERGED_CELLS)
    encoding = Encoding(problem, best)
    yield from encoding.build(functions)
    yield from implicit_hitting_sets(SatOracle(encoding), best, strategy, seed)


@takes(Kind.TABLE)
def core_guided(problem: Problem, best: Best) -> Task[None]:
    encoding = Encoding(problem, best)
    yield from encoding.build((yield from functions_of(problem)))
    solver = RelaxableEncoding(encoding)
    yield from oll(solver, solver.weights, best, encoding.floor)
