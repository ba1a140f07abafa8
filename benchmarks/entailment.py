"""The incremental reasoner, and `reduce`, on timelines."""

import random
import resource
import statistics
import time

from common import run_benchmarks

import unknot
from unknot.experiments.random_networks import random_timeline


def _far_links(seed):
    """10,000 true links between any two of 2,000 intervals, of which every twentieth is then made wrong."""
    rng, bases = random.Random(seed), unknot.Network().calculus.bases
    spans = [(start := rng.randrange(10_000), start + rng.randint(1, 500)) for _ in range(2000)]
    for _ in range(10_000):
        x, y = rng.sample(range(2000), 2)
        (a, b), (c, d) = spans[x], spans[y]
        holding = {"before": b < c, "after": d < a, "during": c < a and b < d, "contains": a < c and d < b}
        true = next((name for name, holds in holding.items() if holds), "*")
        yield str(x), rng.choice(bases) if rng.random() < 0.05 else true, str(y)


def _near_links(seed):
    links = random_timeline(2000, corrupted=0.05, seed=seed)[0].links
    random.Random(seed).shuffle(links)
    return [(link.source, link.relations, link.target) for link in links]


def reasoner(options):
    """At 2,000 nodes and 10,000 links, a median step takes under 5 ms, in under 300 MB."""
    for links in (_near_links, _far_links):
        growing, times = unknot.Reasoner(), {True: [], False: []}
        for link in links(options.seed):
            began = time.perf_counter()
            accepted = growing.add(*link).accepted
            times[accepted].append(1000 * (time.perf_counter() - began))
        every, memory = (
            [*times[True], *times[False]],
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        )
        median, slow = statistics.median(every), statistics.quantiles(every, n=100)[-1]
        text = f"{links.__name__}: median {median:.3f} ms, 99% within {slow:.1f} ms, {len(times[False])} "
        text += f"conflicts at a median of {statistics.median(times[False]):.1f} ms; {memory:.0f} MB"
        yield text, median < 5 and memory < 300


def reduce(options):
    """A timeline of 2,000 nodes is reduced within the default limit."""
    network = random_timeline(2000, corrupted=0, seed=options.seed)[0]
    result = unknot.reduce(network)
    yield f"{len(result.dropped)} of {len(network)} dropped in {result.seconds:.2f} s", result.minimal


if __name__ == "__main__":
    run_benchmarks({"reasoner": reasoner, "reduce": reduce})
