"""Tiny random cost networks, with their costs worked out apart from the product."""

import json
import math
import random
import subprocess
import sys
from itertools import combinations, product

import numpy as np

import unknot

HARD = math.inf


def _add_global(model, rng, scope, scale):
    """Add a global constraint, and return its cost as a function of the scope's values."""
    kind = rng.choice(["hard", "var", "pair", "linear", "regular"])
    if kind == "linear":
        weights = [[rng.randint(-5, 9) for _ in range(model.sizes[v])] for v in scope]
        low = rng.randint(-3, 8)
        model.add_linear(scope, weights, at_least=low, at_most=low + 9)
        return lambda values: 0 if low <= sum(row[v] for row, v in zip(weights, values)) <= low + 9 else HARD
    if kind == "regular":
        symbols = range(max(model.sizes[v] for v in scope))
        moves = [
            (a, s, b, scale * rng.randint(0, 4))
            for a in "pq"
            for s in symbols
            for b in "pq"
            if rng.random() < 0.7
        ]
        model.add_regular(scope, moves, start="p", accept="q")
        cost = {move[:3]: move[3] for move in moves}
        paths = [("p", *middle, "q") for middle in product("pq", repeat=len(scope) - 1)]
        return lambda values: min(
            sum(cost.get(move, HARD) for move in zip(path, values, path[1:])) for path in paths
        )
    cost = HARD if kind == "hard" else scale * rng.randint(1, 6)
    model.add_all_different(scope, cost=cost, per_pair=kind == "pair")

    def price(values):
        faults = (
            sum(a == b for a, b in combinations(values, 2))
            if kind == "pair"
            else len(values) - len(set(values))
        )
        return faults and faults * cost

    return price


def random_model(seed, scale=1, hard=0.1, lowest=0, with_globals=False):
    """A model, and the cost of each of its solutions."""
    rng, model, parts = random.Random(seed), unknot.CostNetwork(), []
    sizes = [rng.choice((1, 2, 2, 3, 3, 4)) for _ in range(rng.randint(1, 7))] + [12] * (seed % 5 == 0)
    for size in sizes:
        model.add_variable(None, size)

    def cost():
        return HARD if rng.random() < hard else scale * rng.randint(lowest, 5) + rng.randint(0, 2)

    for _ in range(rng.randint(0, 3 * len(sizes))):
        scope = rng.sample(range(len(sizes)), min(len(sizes), rng.choice((0, 1, 2, 2, 2, 2, 3, 4, 7))))
        keys, default = list(product(*(range(sizes[v]) for v in scope))), cost()
        if len(scope) > 3 or rng.random() < 0.3:
            table = {key: cost() for key in rng.sample(keys, rng.randint(0, min(len(keys), 8)))}
            model.add_cost(scope, table, default=default)
        else:
            table = {key: cost() for key in keys}
            model.add_cost(scope, np.array(list(table.values()), object).reshape([sizes[v] for v in scope]))
        parts.append((scope, lambda values, table=table, default=default: table.get(values, default)))
    for _ in range(2 * with_globals):
        scope = rng.sample(range(len(sizes)), min(len(sizes), 3))
        parts.append((scope, _add_global(model, rng, scope, scale)))
    totals = {
        values: sum(price(tuple(values[v] for v in scope)) for scope, price in parts)
        for values in product(*map(range, sizes))
    }
    return model, {values: total for values, total in totals.items() if total < HARD}


def toulbar2(path):
    """One model to a process, as its options are global."""
    script = "import pytoulbar2 as t, sys; m = t.CFN(); m.Read(sys.argv[1]); print(m.Solve()[0])"
    return json.loads(
        subprocess.check_output([sys.executable, "-c", script, path], text=True).splitlines()[-1]
    )
