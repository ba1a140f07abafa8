"""Growing a core: raising its levels while it stays a core, so that it excludes more vectors."""

import numpy as np

from unknot.core.clock import Task
from unknot.unsat.ihs.oracle import Core, Oracle


def grow(oracle: Oracle, core: Core, maximal: bool) -> Task[Core]:
    """Raise the cheapest component by one level at a time.

    Stop when none can rise if `maximal`, and otherwise at the first that cannot.
    """
    levels = oracle.levels
    stuck = np.zeros(len(levels.top), bool)
    while len(rising := core[~stuck[levels.component[core]]]):
        level = rising[np.argmin(levels.cost[rising - 1])]
        vector = levels.highest_missing(core)
        vector[levels.component[level]] = level
        larger = yield from oracle.test(vector)
        if larger is not None:
            core = larger
        elif maximal:
            stuck[levels.component[oracle.stuck_with(core, level)]] = True
        else:
            break
    return core
