"""Pooling the links of several sources."""

import math
from collections.abc import Sequence
from dataclasses import replace

from unknot.core.costs import Number
from unknot.core.errors import InputError, quoted
from unknot.core.fixed_point import as_fraction, as_number
from unknot.core.result import Provenance
from unknot.qualitative.model.network import Network


def _scaled(weight: Number, factor: Number) -> Number:
    """The product of the numbers as they are written, so that 3 times 0.1 is 0.3."""
    return factor if factor == math.inf else as_number(as_fraction(weight) * as_fraction(factor))


def _with_own_blanks(network: Network, name: str) -> Network:
    """RDF's blank nodes belong to their file."""
    renamed = {node: f"_:{name}:{node[2:]}" for node in network.has_extent if node.startswith("_:")}
    if not renamed:
        return network
    twin = network.copy()
    twin.nodes = [renamed.get(node, node) for node in network.nodes]
    twin.has_extent = {renamed.get(node, node): known for node, known in network.has_extent.items()}
    return twin


def merge(
    networks: Sequence[Network], weights: Sequence[Number] | None = None, names: Sequence[str] | None = None
) -> Network:
    """One network with every link, in order. Nodes of one name are one node.

    Each source's weight multiplies those of its links, and its name becomes their `origin`.
    """
    if not networks:
        raise InputError("there is nothing to merge")
    weights = [1] * len(networks) if weights is None else weights
    names = names or [network.file or network.name or str(k + 1) for k, network in enumerate(networks)]
    if not len(networks) == len(weights) == len(names):
        raise InputError(f"give one weight and one name for each of the {len(networks)} sources")
    first = networks[0]
    pool = Network(first.calculus, "merged", working_days=any(one.working_days for one in networks))
    pool.provenance = Provenance.merged(network.provenance for network in networks)
    of_tables = set[object]()
    for network, factor, name in zip(networks, weights, names):
        if network.calculus is not first.calculus:
            raise InputError(f"{quoted(name)} is in {network.calculus.name}, not in {first.calculus.name}")
        if not factor > 0:
            raise InputError(f"the weight of a source must be more than 0, not {factor}")
        network = _with_own_blanks(network, name)
        for node in network.nodes:
            pool.add_node(node)
        for node, known in network.has_extent.items():
            pool.has_extent[node] = pool.has_extent.get(node, False) or known
        pool.mentions = network.mentions | pool.mentions
        pool.guesses += [
            guess._replace(links=range(len(pool) + guess.links.start, len(pool) + guess.links.stop))
            for guess in network.guesses
        ]
        scaled = {weight: _scaled(weight, factor) for weight in set(network.weights)}
        for index, weight in enumerate(network.weights):
            id = f"{name}:{network.id_of(index)}"
            if (bound := network.bounds.get(index)) and bound.file:
                # One table of nodes may have gone with each source. Its facts count once, as they are.
                fact = bound.file, network.lines[index], network.id_of(index)
                pool.add_copy(network, index, **({"bound": None} if fact in of_tables else {}))
                of_tables.add(fact)
                continue
            pool.add_copy(network, index, weight=scaled[weight], id=id, origin=name)
    if first.vocabulary and len({one.vocabulary and one.vocabulary.name for one in networks}) == 1:
        instants = frozenset(node for one in networks if one.vocabulary for node in one.vocabulary.instants)
        instants -= {node for node, known in pool.has_extent.items() if known}
        pool.vocabulary = replace(first.vocabulary, instants=instants)
    return pool
