"""Random qualitative networks."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.errors import InputError
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.model.network import Network


def distinct_pairs(size: int, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """`count` pairs i < j, drawn uniformly and listed in order."""
    total = size * (size - 1) // 2
    if not 0 <= count <= total:
        raise InputError(f"{size} nodes have {total} pairs, so {count} distinct ones cannot be drawn")
    before = np.cumsum(np.arange(size, 0, -1)) - np.arange(size, 0, -1) - np.arange(size)
    drawn = np.sort(rng.choice(total, count, replace=False))
    first = np.searchsorted(before, drawn, "right") - 1
    return first, drawn - before[first] + first + 1


def _numbered(calculus: str | Calculus, name: str, size: int) -> Network:
    network = Network(calculus, name)
    for node in range(size):
        network.add_node(str(node))
    return network


def random_network(
    nodes: int,
    degree: float,
    label_size: float | None = None,
    calculus: str | Calculus = "allen",
    seed: int = 0,
) -> Network:
    """Nebel's A(n, d, l): n * d / 2 pairs, each with l base relations on average (by default, half of all).

    A label gets one base relation, and each other with the same probability. A universal one is drawn again.
    """
    bases = len(Network(calculus).calculus.bases)
    label_size = bases / 2 if label_size is None else label_size
    if not 1 <= label_size < bases:
        raise InputError(f"the label size must be at least 1 and below {bases}, not {label_size:g}")
    rng = np.random.default_rng(seed)
    network = _numbered(calculus, f"A({nodes},{degree:g},{label_size:g})-seed{seed}", nodes)
    for first, second in zip(*distinct_pairs(nodes, int(nodes * degree / 2), rng)):
        label = np.ones(bases, bool)
        while label.all():
            label = rng.random(bases) < (label_size - 1) / (bases - 1)
            label[rng.integers(bases)] = True
        network.add(str(first), int.from_bytes(np.packbits(label, bitorder="little"), "little"), str(second))
    return network


def random_timeline(
    nodes: int,
    degree: float = 10,
    label_size: float = 1,
    corrupted: float = 0,
    seed: int = 0,
    reach: int = 20,
) -> tuple[Network, int]:
    """Links that hold between real intervals at most `reach` places apart, and how many were then corrupted.

    A label is the true relation and, on average, `label_size - 1` others. A corrupted one lacks the true one.
    """
    rng = np.random.default_rng(seed)
    network = _numbered("allen", f"timeline({nodes},{degree:g},{label_size:g})-seed{seed}", nodes)
    signs = network.calculus.signs
    assert signs is not None
    start = np.sort(rng.integers(0, 2 * nodes, nodes))
    points = np.column_stack((start, start + rng.integers(1, 25, nodes)))
    first, step = np.divmod(np.arange(nodes * reach), reach)
    possible = np.flatnonzero(first + step + 1 < nodes)
    drawn = np.sort(rng.choice(possible, min(len(possible), int(nodes * degree / 2)), replace=False))
    first, second = first[drawn], first[drawn] + step[drawn] + 1
    order = np.sign(points[first, :, None] - points[second, None, :])
    true = (order[:, None] == signs).all(axis=(2, 3)).argmax(axis=1)
    wrong = rng.random(len(true)) < corrupted
    others = (rng.random((len(true), 13)) < (label_size - 1) / 12) @ (1 << np.arange(13))
    labels = np.where(
        wrong,
        others & ~(1 << true) | 1 << (true + rng.integers(1, 13, len(true))) % 13,
        others | 1 << true,
    )
    for source, label, target in zip(first.tolist(), labels.tolist(), second.tolist()):
        network.add(str(source), label, str(target))
    return network, int(wrong.sum())
