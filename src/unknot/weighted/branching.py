"""Depth-first branch and bound on message-passing bounds, from any node of the tree."""

from unknot.core.arrays import Array
from unknot.core.jit import helper, inline, kernel, signed
from unknot.core.state import Constant, State
from unknot.core.vectors import bits, load
from unknot.weighted.beliefs import Beliefs, best_value, save, settle, undo_to
from unknot.weighted.messages import fold, update_edge, update_table
from unknot.weighted.problem import Problem, total_cost

EXHAUSTED, PAUSED, NO_ROOM, BOUNDED = range(4)
# A decision keeps, or removes, the values LOW <= value < HIGH of a variable.
VARIABLE, LOW, HIGH, KEEPS = range(4)
# On the stack it also has what is needed to take the other branch.
TRAIL, BOUND, EDGES = range(4, 7)
_SPLIT_ABOVE = 10
# A node sweeps again if, at the pace of its last sweep, this many more would close it.
PATIENCE = 4.0


class Tree(State):
    problem: Problem
    state: Beliefs
    narrow: Constant
    edges: Array  # the first `edge_count` may still join two free variables
    edge_count: int
    stack: Array  # [depth, column]
    depth: int = 0
    sweeps: int = 0  # made at this node
    patience: float = 0.0
    failed: int = 0
    last_conflict: int = -1
    weight: Array  # float[edge or table] its strength, about 1, raised by conflicts
    pull: Array  # float[variable] scratch
    upper: int
    best: Array
    splits: int  # neighbouring values cost much the same, so large domains are halved
    learns: int = 0  # conflicts steer the choice of variable


@inline
def set_upper(tree: Tree, upper: int) -> None:
    scale = tree.state.layout.scale
    tree.upper = upper
    tree.state.cutoff = (upper - 1 - tree.problem.constant >> scale.shift) * scale.factor + 1


@helper
def _decide(state: Beliefs, variable: int, low: int, high: int, keeps: int) -> bool:
    if state.count[variable] == 0:
        return bool(low <= state.value[variable] < high) == (keeps != 0)
    save(state, variable)
    for value in range(state.layout.size[variable]):
        if (low <= value < high) != (keeps != 0):
            state.numbers[state.owned[variable] + value] = 4 * state.most
    return state.bound < state.cutoff and settle(state, variable, False)


@helper
def _fold_singles(tree: Tree) -> bool:
    state = tree.state
    while state.single_count:
        state.single_count -= 1
        if not fold(state, state.singles[state.single_count], tree.narrow != 0):
            return False
    return True


@helper
def _sweep(tree: Tree) -> bool:
    """Update every table next to a variable that moved in the last sweep or this one, then prune."""
    state, layout, tuples = tree.state, tree.state.layout, tree.state.tuples
    if state.bound >= state.cutoff or not _fold_singles(tree):
        return False
    recent, at = state.sweep, 0
    state.sweep += 1
    state.notable = max(2, int((state.cutoff - state.bound) / (100 * tree.patience)))
    state.work += 2 * tree.edge_count + 3 * len(layout.size) + 3 * len(tuples.scope) + 30
    while at < tree.edge_count:
        edge = tree.edges[at]
        x, y = layout.tail[2 * edge], layout.tail[2 * edge + 1]
        if state.count[x] == 0 or state.count[y] == 0:
            tree.edge_count -= 1
            tree.edges[at], tree.edges[tree.edge_count] = tree.edges[tree.edge_count], edge
            continue
        at += 1
        if max(state.moved[x], state.moved[y]) >= recent:
            if not update_edge(state, signed(edge), tree.narrow != 0):
                state.culprit = edge
                return False
            if state.single_count and not _fold_singles(tree):
                return False
    for step in range(len(tuples.default)):
        table = step if state.sweep & 1 else len(tuples.default) - 1 - step
        if state.count[len(layout.size) + len(tree.edges) + table] >= 0:
            latest = 0
            for k in range(tuples.scope_start[table], tuples.scope_start[table + 1]):
                latest = max(latest, state.moved[tuples.scope[k]])
            if latest >= recent and not update_table(state, table):
                state.culprit = len(tree.edges) + table
                return False
    for variable in range(len(layout.size)):
        if state.count[variable] > 1:
            doomed = 0
            for k in range(state.owned[variable], state.owned[variable + 1], layout.lanes):
                beliefs = load(state.numbers, k, layout.lanes)
                doomed |= bits((beliefs >= state.cutoff - state.bound) & (beliefs < 4 * state.most))
            if doomed:
                save(state, variable)
                settle(state, variable, False)
    return True


@helper
def _choose_variable(tree: Tree) -> int:
    """The free variable with most weight on its tables for each value that it has left, or -1."""
    state, layout, tuples, pull = tree.state, tree.state.layout, tree.state.tuples, tree.pull
    if tree.last_conflict >= 0 and state.count[tree.last_conflict] > 1:
        return tree.last_conflict
    for variable in range(len(pull)):
        pull[variable] = 1e-9
    for at in range(tree.edge_count):
        edge = tree.edges[at]
        x, y = layout.tail[2 * edge], layout.tail[2 * edge + 1]
        weight = tree.weight[edge] if state.count[x] > 1 and state.count[y] > 1 else 0.0
        pull[x] += weight
        pull[y] += weight
    for table in range(len(tuples.default)):
        if state.count[len(pull) + len(tree.edges) + table] >= 0:
            weight = 9 * tree.weight[len(tree.edges) + table]  # as an edge's, once two variables are left
            for k in range(tuples.scope_start[table], tuples.scope_start[table + 1]):
                weight *= 1 / 3 if state.count[tuples.scope[k]] > 1 else 1.0
            for k in range(tuples.scope_start[table], tuples.scope_start[table + 1]):
                pull[tuples.scope[k]] += weight
    best, most = -1, 0.0
    for variable in range(len(pull)):
        if state.count[variable] > 1 and pull[variable] > most * state.count[variable]:
            best, most = variable, pull[variable] / state.count[variable]
    state.work += 2 * tree.edge_count + 10 * len(pull)
    return best


@helper
def _branch(tree: Tree, variable: int) -> None:
    """Try the most promising value or, in a large domain, the half that holds it."""
    state = tree.state
    low = best_value(state, variable)
    high = low + 1
    if tree.splits and state.count[variable] > _SPLIT_ABOVE:
        middle, seen = 0, 0
        while 2 * seen < state.count[variable]:
            seen, middle = seen + (state.numbers[state.owned[variable] + middle] < 4 * state.most), middle + 1
        low, high = (0, middle) if low < middle else (middle, state.layout.size[variable])
    row = tree.stack[tree.depth]
    row[VARIABLE], row[LOW], row[HIGH], row[KEEPS] = variable, low, high, 1
    row[TRAIL], row[BOUND], row[EDGES] = state.trail_size, state.bound, tree.edge_count
    tree.depth += 1
    state.epoch += 1
    tree.failed = not _decide(state, variable, low, high, signed(1))


@helper
def _backtrack(tree: Tree) -> bool:
    """Take the other branch of the last decision that has one."""
    state = tree.state
    if tree.learns and state.culprit >= 0:
        tree.weight[state.culprit] += 1
    state.culprit = -1
    if (tree.learns or tree.splits) and tree.depth and tree.stack[tree.depth - 1, KEEPS]:
        tree.last_conflict = tree.stack[tree.depth - 1, VARIABLE]
    while tree.depth and not (
        tree.stack[tree.depth - 1, KEEPS] and tree.stack[tree.depth - 1, BOUND] < state.cutoff
    ):
        tree.depth -= 1
    if tree.depth == 0:
        return False
    row = tree.stack[tree.depth - 1]
    undo_to(state, row[TRAIL])
    state.bound, tree.edge_count, row[KEEPS] = row[BOUND], row[EDGES], 0
    state.sweep += 1
    tree.failed = not _decide(state, row[VARIABLE], row[LOW], row[HIGH], signed(0))
    return True


@kernel
def descend(tree: Tree, upper: int, budget: int, branches: bool) -> int:
    """Search below the current node for solutions under `upper`. Without `branches`, only bound the node."""
    state = tree.state
    set_upper(tree, min(upper, tree.upper))
    while True:
        if state.work > budget:
            return PAUSED
        if state.copies_size + len(state.numbers) > len(state.copies) or state.trail_size + len(
            state.count
        ) > len(state.trail):
            return NO_ROOM
        before = state.bound
        if tree.failed or not _sweep(tree):
            tree.sweeps, tree.patience = 0, PATIENCE
            if not _backtrack(tree):
                return EXHAUSTED
            continue
        tree.sweeps += 1
        # Sweep again if, at this pace, the node would soon fail.
        # At the root the first solution may be poor, so the bound itself sets the scale too.
        gain, gap = state.bound - before, state.cutoff - state.bound
        gap = gap if branches else min(gap, state.bound + 1)
        if state.single_count or (gain * tree.patience >= gap and tree.sweeps < 10 * tree.patience):
            continue
        if not branches:
            return BOUNDED
        tree.sweeps, tree.patience = 0, PATIENCE
        state.sweep += 1
        variable = _choose_variable(tree)
        if variable >= 0:
            _branch(tree, variable)
            continue
        tree.failed, cost = True, total_cost(tree.problem, state.value)
        state.work += 5 * len(tree.problem.scope)
        if cost < tree.upper:
            set_upper(tree, cost)
            for variable in range(len(tree.best)):
                tree.best[variable] = state.value[variable]


@kernel
def go_to(tree: Tree, root_bound: int, path: Array) -> None:
    """Return to the root, and make these decisions."""
    state = tree.state
    undo_to(state, signed(0))
    state.bound, state.sweep, state.culprit = root_bound, state.sweep + 1, -1
    tree.depth, tree.edge_count, tree.failed, tree.sweeps = 0, len(tree.edges), False, 0
    for step in range(len(path)):
        if not (
            tree.failed
            or _decide(state, path[step, VARIABLE], path[step, LOW], path[step, HIGH], path[step, KEEPS])
        ):
            tree.failed = True


@kernel
def plant(tree: Tree, upper: int) -> None:
    """Start at the root, with the unary costs as beliefs."""
    set_upper(tree, upper)
    for variable in range(len(tree.best)):
        if not (tree.failed or settle(tree.state, variable, False)):
            tree.failed = True
