"""`measure` and `split`: how inconsistent a network is, and where."""

from unknot.api.qualitative import common_fields, repair, require_network, verdict
from unknot.core.clock import Clock
from unknot.qualitative import tuning
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.measures import blame, minimal_conflicts
from unknot.qualitative.metric.problem import problem_of
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import MeasureResult, SplitResult
from unknot.qualitative.repair.splitting import partition


def measure(network: Network, *, time_limit: float = 30, effort: float = 1) -> MeasureResult:
    """The least cost of a repair, the share of links in a minimal conflict, and each link's blame.

    Each minimal conflict shares one unit of blame equally between its links, which is their Shapley
    value. There may be too many conflicts to list; then `exact` is false and both are lower bounds.
    """
    require_network(network)
    clock = Clock(time_limit)
    budget = Budget.for_links(len(network), tuning.MEASURING_EFFORT * effort, clock)
    best = repair(network, time_limit=time_limit / 2, effort=0)
    clock.interrupted = best.interrupted
    suspects = list(range(len(network))) if best.solution is None else [one.index for one in best.repairs]
    conflicts, complete = minimal_conflicts(problem_of(network), suspects, budget) if suspects else ([], True)
    consistent = True if complete else None
    if conflicts or best.bound != 0:
        consistent = False
    return MeasureResult(
        status=verdict(consistent, network),
        **common_fields(network, clock),
        cost=best.cost,
        lower_bound=best.bound,
        links=len(network),
        conflicts=len(conflicts),
        blame=[(network.link(index), share) for index, share in blame(conflicts)],
        exact=complete,
        original=best.original,
    )


def split(network: Network, *, time_limit: float = 30) -> SplitResult:
    """Share the links out among few parts, each consistent: the largest, then the same with the rest."""
    require_network(network)
    clock = Clock(time_limit)
    found = partition(network, clock, lambda rest, limit: repair(rest, time_limit=limit, effort=0))
    parts = [network.without_links() for _ in found.parts]
    for number, (part, links) in enumerate(zip(parts, found.parts), 1):
        part.name = f"{network.name} part {number}".strip()
        for index in links:
            part.add_copy(network, index)
    return SplitResult(
        status=verdict(found.consistent, network),
        **common_fields(network, clock),
        parts=parts,
        unplaced=[network.link(index) for index in found.unplaced],
    )
