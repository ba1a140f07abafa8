"""The two random models of weighted CSPs in the bandit-IHS paper."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.errors import InputError
from unknot.experiments.random_networks import distinct_pairs
from unknot.weighted.functions.columns import Tables
from unknot.weighted.model.cost_network import CostNetwork

# The classes of the paper's Table 1.
PAPER_CLASSES = (
    "Random-15-35-70-700-7",
    "Random-25-30-50-750-5",
    "Random-25-5-50-20-1000",
    "Random-30-8-100-32-150",
    "Random-35-6-75-30-12",
    "Random-40-3-150-3-5",
    "Random-50-5-100-20-5",
    "Random-70-4-175-12-4",
    "Random-100-4-250-6-15",
    "Scale-free-4-25-5-20-5",
    "Scale-free-4-50-6-15-10",
    "Scale-free-5-25-5-20-5",
    "Scale-free-7-20-3-7-10",
)


def _with_tables(
    name: str,
    variables: int,
    domain: int,
    pairs: Array,
    tuples: int,
    weights: int,
    rng: np.random.Generator,
) -> CostNetwork:
    """In each table, `tuples` distinct tuples get a cost drawn uniformly from 1 to `weights`."""
    if domain < 1 or weights < 1 or not 0 <= tuples <= domain * domain:
        raise InputError(f"need a domain and weights of 1 or more, and at most {domain * domain} tuples")
    model, each = CostNetwork(name), np.arange(len(pairs) + 1)
    for _ in range(variables):
        model.add_variable(None, domain)
    costs = np.zeros((len(pairs), domain * domain), np.int64)
    costs[:, :tuples] = rng.integers(1, weights + 1, (len(pairs), tuples))
    cells = rng.permuted(costs, axis=1).ravel()
    model.add_tables(Tables.dense(2 * each, pairs.ravel(), each[:-1], domain * domain * each, cells))
    return model


def uniform(
    variables: int, domain: int, functions: int, tuples: int, weights: int, seed: int = 0
) -> CostNetwork:
    rng = np.random.default_rng(seed)
    pairs = np.column_stack(distinct_pairs(variables, functions, rng))
    name = f"Random-{variables}-{domain}-{functions}-{tuples}-{weights}-seed{seed}"
    return _with_tables(name, variables, domain, pairs, tuples, weights, rng)


def scale_free(
    attachments: int, variables: int, domain: int, tuples: int, weights: int, seed: int = 0
) -> CostNetwork:
    """Barabási and Albert's model: from a star, each new variable joins others by their degree."""
    if not 1 <= attachments < variables:
        raise InputError("a new variable must join at least 1 other, and fewer than there are")
    rng = np.random.default_rng(seed)
    ends = [end for leaf in range(1, attachments + 1) for end in (0, leaf)]
    for variable in range(attachments + 1, variables):
        chosen: set[int] = set()
        while len(chosen) < attachments:
            chosen.add(ends[rng.integers(len(ends))])
        ends += [end for other in sorted(chosen) for end in (other, variable)]
    name = f"Scale-free-{attachments}-{variables}-{domain}-{tuples}-{weights}-seed{seed}"
    return _with_tables(name, variables, domain, np.reshape(ends, (-1, 2)), tuples, weights, rng)


def of_class(name: str, seed: int = 0) -> CostNetwork:
    """An instance of a class named as in the paper."""
    family, *numbers = name.rsplit("-", 5)
    a, b, c, d, e = map(int, numbers)
    return (uniform if family == "Random" else scale_free)(a, b, c, d, e, seed)
