"""Branch and bound for hitting vectors, on a Lagrangian bound raised by subgradient steps.

Multipliers are floats, and the bound is lowered by more than their rounding error can add up to.
Costs of vectors are integers throughout, so the result is exact.
"""

import math

import numpy as np

from unknot.core.arrays import Array, group_by, owners, zeros
from unknot.jit.compiler import helper, kernel, signed
from unknot.jit.saturating import plus
from unknot.jit.state import State

ENDED, PAUSED = range(2)
_ROOT_STEPS, _NODE_STEPS = 600, 12


class HittingSetSearch(State):
    start: Array  # [component + 1] its levels
    cost: Array  # [level]
    component: Array  # [level]
    core_start: Array
    core_levels: Array
    level_start: Array  # [level + 1] the cores that name it
    level_cores: Array

    low: Array  # [component] the levels left at this node
    high: Array
    trail: Array  # [entry, (component, low, high)]
    size: int = 0
    stack: Array  # [depth, (level branched on, trail size, open cores)]
    depth: int = 0
    cores: Array  # the first `open` are not hit by `low`
    open: int
    live_start: Array  # the open cores again, with only the levels still within reach
    live_levels: Array
    free: Array  # the components in an open core
    frees: int = 0
    seen: Array

    multiplier: Array  # float[core]
    direction: Array  # float[core]
    gain: Array  # float[level] the multipliers of the cores that name it
    usage: Array  # float[level] how often recent steps chose it or a higher one
    choice: Array  # [component]
    hits: Array  # [core]
    trial: Array  # [component]
    steps: int = 0  # subgradient steps made at this node
    pace: float = 1.0
    peak: float = 0.0
    stalled: int = 0

    best: Array
    upper: int  # the cost of `best`, or the limit until one is found
    enough: int  # stop at a vector as cheap as this
    lower: int = 0
    work: int = 0


def new_search(
    start: Array, cost: Array, core_start: Array, core_levels: Array, multiplier: Array
) -> HittingSetSearch:
    components, levels, cores = len(start) - 1, len(cost), len(core_start) - 1
    level_start, order = group_by(core_levels, levels)
    return HittingSetSearch(
        start=start,
        cost=cost,
        component=owners(start),
        core_start=core_start,
        core_levels=core_levels,
        level_start=level_start,
        level_cores=owners(core_start)[order],
        low=start[:-1].copy(),
        high=start[1:] - 1,
        trail=zeros((levels + 1, 3)),
        stack=zeros((levels + 1, 3)),
        cores=np.arange(cores),
        open=cores,
        live_start=zeros(cores + 1),
        live_levels=np.empty(len(core_levels), np.uint32),
        free=zeros(components),
        seen=np.zeros(components, np.bool_),
        multiplier=multiplier,
        direction=np.zeros(cores),
        gain=np.zeros(levels),
        usage=np.zeros(levels),
        choice=start[:-1].copy(),
        hits=zeros(cores),
        trial=zeros(components),
        best=zeros(components),
        upper=0,
        enough=0,
    )


@helper
def _count_hits(search: HittingSetSearch, first: int, last: int, change: int) -> None:
    for at in range(search.level_start[first], search.level_start[last + 1]):
        search.hits[search.level_cores[at]] += change


@helper
def _complete(search: HittingSetSearch) -> None:
    """Raise `choice` greedily until it hits every core, lower what is then needless, and keep it if best."""
    trial, cost = search.trial, search.cost
    for core in range(len(search.hits)):
        search.hits[core] = 0
    for component in range(len(trial)):
        trial[component] = min(max(search.choice[component], search.low[component]), search.high[component])
        _count_hits(search, search.start[component], trial[component], signed(1))
    for core in range(len(search.hits) - 1, -1, -1):
        if search.hits[core]:
            continue
        pick, least = -1, math.inf
        for at in range(search.core_start[core], search.core_start[core + 1]):
            level = search.core_levels[at]
            now, worth = trial[search.component[level]], 0.0
            for other in range(search.level_start[now + 1], search.level_start[level + 1]):
                if search.hits[search.level_cores[other]] == 0:
                    worth += search.multiplier[search.level_cores[other]] + 1e-3
            search.work += search.level_start[level + 1] - search.level_start[now + 1]
            if (cost[level] - cost[now]) / worth < least:
                pick, least = level, (cost[level] - cost[now]) / worth
        _count_hits(search, trial[search.component[pick]] + 1, pick, signed(1))
        trial[search.component[pick]] = pick
    total = 0
    for component in range(len(trial)):
        while trial[component] > search.start[component]:
            level, needed = trial[component], False
            for at in range(search.level_start[level], search.level_start[level + 1]):
                needed |= search.hits[search.level_cores[at]] == 1
            if needed:
                break
            _count_hits(search, level, level, signed(-1))
            trial[component] -= 1
        total = plus(total, cost[trial[component]])
    search.work += len(search.core_levels) + 5 * len(trial)
    if total < search.upper:
        search.upper = total
        for component in range(len(trial)):
            search.best[component] = trial[component]


@helper
def _restrict(search: HittingSetSearch, component: int, low: int, high: int) -> None:
    entry = search.size
    search.trail[entry, 0] = component
    search.trail[entry, 1], search.trail[entry, 2] = search.low[component], search.high[component]
    search.size += 1
    search.low[component], search.high[component] = low, high


@helper
def _gather(search: HittingSetSearch) -> bool:
    """List the open cores, and hit those that have one level left. False if one has none."""
    forced = True
    while forced:
        forced, at, size = False, 0, 0
        while at < search.open:
            core, hit = search.cores[at], False
            for k in range(search.core_start[core], search.core_start[core + 1]):
                level = search.core_levels[k]
                hit |= level <= search.low[search.component[level]]
                search.live_levels[size] = level
                size += level <= search.high[search.component[level]]
            search.work += 5 + search.core_start[core + 1] - search.core_start[core]
            left = size - search.live_start[at]
            if left == 0:
                return False
            if left == 1 and not hit:
                level = signed(search.live_levels[size - 1])
                _restrict(search, search.component[level], level, search.high[search.component[level]])
                forced = hit = True
            if hit:
                search.open -= 1
                search.cores[at], search.cores[search.open] = search.cores[search.open], core
                size = search.live_start[at]
            else:
                at += 1
                search.live_start[at] = size
    for at in range(search.live_start[search.open]):
        search.seen[search.component[search.live_levels[at]]] = True
    search.frees = 0
    for component in range(len(search.seen)):
        search.choice[component] = search.low[component]
        if search.seen[component]:
            search.free[search.frees], search.seen[component] = component, False
            search.frees += 1
    search.work += 2 * len(search.seen)
    return True


@helper
def _relax(search: HittingSetSearch) -> float:
    """Let each component choose its level at the multipliers' prices. Bound the cost above `low`."""
    gain, cost = search.gain, search.cost
    for at in range(search.frees):
        for level in range(search.low[search.free[at]], search.high[search.free[at]] + 1):
            gain[level] = 0.0
    bound = magnitude = 0.0
    for at in range(search.open):
        price = search.multiplier[search.cores[at]]
        if price > 0:
            bound += price
            magnitude += price * (1 + search.live_start[at + 1] - search.live_start[at])
            for k in range(search.live_start[at], search.live_start[at + 1]):
                gain[search.live_levels[k]] += price
    for at in range(search.frees):
        component = search.free[at]
        low = pick = search.low[component]
        gained = least = 0.0
        for level in range(low + 1, search.high[component] + 1):
            gained += gain[level]
            gain[level] = cost[level] - cost[low] - gained  # from here on, the reduced cost
            if gain[level] < least:
                pick, least = level, gain[level]
        for level in range(low + 1, search.high[component] + 1):
            search.usage[level] += 0.1 * ((level <= pick) - search.usage[level])
        search.choice[component] = pick
        bound += least
    search.work += search.live_start[search.open] // 2 + 3 * search.open + 6 * search.frees
    return bound - magnitude * 2.0**-50 * (len(search.core_levels) + len(cost))


@helper
def _step(search: HittingSetSearch, shortfall: float) -> None:
    """A deflected subgradient step towards the bound that would close the node."""
    for at in range(search.open):
        search.hits[search.cores[at]] = 0
    for at in range(search.frees):
        component = search.free[at]
        if search.choice[component] > search.low[component]:
            _count_hits(search, search.low[component] + 1, search.choice[component], signed(1))
    norm = 1e-9
    for at in range(search.open):
        core = search.cores[at]
        slope = 1 - search.hits[core] + (0.7 * search.direction[core] if search.steps else 0.0)
        slope = 0.0 if slope < 0 and search.multiplier[core] <= 0 else slope
        search.direction[core] = slope
        norm += slope * slope
    length = search.pace * shortfall / max(norm, 1.0)
    for at in range(search.open):
        core = search.cores[at]
        search.multiplier[core] = max(0.0, search.multiplier[core] + length * search.direction[core])
    search.work += 4 * search.open + 2 * search.frees


@helper
def _prune_levels(search: HittingSetSearch, slack: float) -> bool:
    """Reduced-cost fixing. Return whether any level went."""
    before = search.size
    for at in range(search.frees):
        component = search.free[at]
        low, high = search.low[component], search.high[component]
        search.gain[low] = 0.0
        limit = search.gain[search.choice[component]] + slack
        while search.gain[high] > limit:
            high -= 1
        while search.gain[low] > limit:
            low += 1
        if (low, high) != (search.low[component], search.high[component]):
            _restrict(search, component, low, high)
    return search.size > before


@helper
def _branch(search: HittingSetSearch) -> None:
    """Raise a component to the level that matters most and is most in doubt; the other branch forbids it."""
    for at in range(search.live_start[search.open]):
        search.gain[search.live_levels[at]] = 0.0
    pick, best_merit = 0, -1.0
    for at in range(search.open):
        size = search.live_start[at + 1] - search.live_start[at]
        for k in range(search.live_start[at], search.live_start[at + 1]):
            level = signed(search.live_levels[k])
            search.gain[level] += search.multiplier[search.cores[at]] + 0.01 / size
            merit = search.gain[level] * (search.usage[level] + 0.02) * (1.5 - search.usage[level])
            if merit > best_merit:
                pick, best_merit = level, merit
    search.work += 2 * search.live_start[search.open]
    search.stack[search.depth, 0], search.stack[search.depth, 1] = pick, search.size
    search.stack[search.depth, 2] = search.open
    search.depth += 1
    _restrict(search, search.component[pick], pick, search.high[search.component[pick]])


@helper
def _backtrack(search: HittingSetSearch) -> bool:
    if search.depth == 0:
        return False
    search.depth -= 1
    level, search.open = search.stack[search.depth, 0], search.stack[search.depth, 2]
    while search.size > search.stack[search.depth, 1]:
        search.size -= 1
        component = search.trail[search.size, 0]
        search.low[component], search.high[component] = (
            search.trail[search.size, 1],
            search.trail[search.size, 2],
        )
    _restrict(search, search.component[level], search.low[search.component[level]], level - 1)
    return True


@kernel
def greedy(search: HittingSetSearch) -> None:
    _complete(search)


@kernel
def explore(search: HittingSetSearch, budget: int) -> int:
    """Look for a vector below `upper`, until one is `enough` or none is left."""
    while search.upper > search.enough:
        if search.work > budget:
            return PAUSED
        dead = search.steps == 0 and not _gather(search)
        if not dead:
            paid = 0
            for component in range(len(search.low)):
                paid = plus(paid, search.cost[search.low[component]])
            bound = _relax(search)
            if (
                search.open == 0
                or search.steps % (20 if search.depth == 0 else 1000) == (search.depth > 0) * 5
            ):
                _complete(search)
            if search.depth == 0:
                proven = paid + math.ceil(min(max(bound, 0.0), 2.0**62))  # a wild step may leave 64 bits
                search.lower = max(search.lower, min(search.upper, proven))
            slack = (search.upper - 1 - paid) * (1 + 2.0**-50) - bound
            dead = search.open == 0 or slack < 0
            if not dead:
                if search.steps == 0:
                    search.pace, search.peak, search.stalled = 1.0, -math.inf, 0
                search.stalled = 0 if bound > search.peak else search.stalled + 1
                search.peak = max(search.peak, bound)
                if search.stalled >= (8 if search.depth == 0 else 2):
                    search.pace, search.stalled = 0.6 * search.pace, 0
                if search.steps < (_ROOT_STEPS if search.depth == 0 else _NODE_STEPS) and search.pace > 0.01:
                    _step(search, slack + 1)
                    search.steps += 1
                    continue
                if _prune_levels(search, slack):
                    dead = not _gather(search)
                if search.open and not dead:
                    _branch(search)
        search.steps = 0
        if dead and not _backtrack(search):
            search.lower = search.upper
            break
    return ENDED
