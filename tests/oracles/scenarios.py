"""Brute force for tiny qualitative networks: list every scenario, and see which links each one breaks."""

import random
from functools import cache
from itertools import combinations

import numpy as np

import unknot

NODES = {"allen": 4, "point": 6, "rcc8": 4, "rcc5": 5, "cardinal": 4}


@cache
def scenarios(name):
    """int[scenario, x, y]: base relations of which every triangle can hold."""
    calculus, size = unknot.Network(name).calculus, NODES[name]
    converses, count = np.array(calculus.converses), len(calculus.bases)
    found = np.full((1, size, size), calculus.identity, np.int8)
    for z in range(size):
        for y in range(z):
            found = found.repeat(count, axis=0)
            found[:, y, z] = np.arange(len(found)) % count
            found[:, z, y] = converses[found[:, y, z]]
            for x in range(y):
                found = found[calculus.composition[found[:, x, y], found[:, y, z], found[:, x, z]]]
    return found


def random_network(name, seed, weights=(1,), hard=0.0):
    rng, network = random.Random(seed), unknot.Network(name)
    for node in range(NODES[name]):
        network.add_node(str(node))
    bases = network.calculus.bases
    most = rng.choice((1, 2, len(bases) // 2 + 1))
    for _ in range(rng.randint(6, 11)):
        x, y = rng.choices(network.nodes, k=2) if rng.random() < 0.05 else rng.sample(network.nodes, 2)
        relations = rng.sample(bases, rng.randint((most + 1) // 2, most))
        network.add(x, relations, y, weight=rng.choice(weights), hard=rng.random() < hard)
    return network


class Truth:
    """Sets of links are bits."""

    def __init__(self, network):
        self.network, self.scenarios = network, scenarios(network.calculus.name)
        held = self.scenarios[:, network.sources, network.targets].astype(int)
        self.breaks = (1 - (np.array(network.relations) >> held & 1)) @ (1 << np.arange(len(network)))
        self.broken_sets = np.unique(self.breaks)

    def holds(self, links):
        return bool((self.broken_sets & sum(1 << link for link in set(links)) == 0).any())

    def cost(self, broken):
        links = [link for link in self.network.links if broken >> link.index & 1]
        return float("inf") if any(link.hard for link in links) else round(sum(x.weight for x in links), 9)

    def optimal_sets(self):
        least = min(map(self.cost, self.broken_sets))
        return [int(broken) for broken in self.broken_sets if self.cost(broken) == least < float("inf")]

    def minimal_conflicts(self):
        links, found = range(len(self.network)), []
        for subset in (set(subset) for size in links for subset in combinations(links, size + 1)):
            if not any(known <= subset for known in found) and not self.holds(subset):
                found.append(subset)
        return found
