"""What the built-in relations mean, on real intervals, points and sets."""

from itertools import product

from unknot.qualitative.calculi.calculus import members


def allen(x, y):
    (a, b), (c, d) = x, y
    tests = {"before": b < c, "meets": b == c, "overlaps": a < c < b < d, "starts": a == c and b < d}
    tests |= {"during": c < a and b < d, "finishes": c < a and b == d, "equals": x == y}
    converses = {"before": "after", "meets": "met_by", "overlaps": "overlapped_by", "starts": "started_by"}
    converses |= {"during": "contains", "finishes": "finished_by"}
    return next((name for name, holds in tests.items() if holds), None) or converses[allen(y, x)]


def rcc8(x, y):
    """Regions are sets of closed unit segments."""

    def around(region):
        return {cell + step for cell in region for step in (-1, 0, 1)}

    if x < y or y < x:
        return ("NTPP" if around(min(x, y)) <= max(x, y) else "TPP") + "I" * (y < x)
    return "EQ" if x == y else "PO" if x & y else "EC" if around(x) & y else "DC"


def subsets(size):
    return [frozenset(members(mask)) for mask in range(1, 1 << size)]


def cardinal(x, y):
    return ("N" * (x[1] > y[1]) + "S" * (x[1] < y[1]) + "E" * (x[0] > y[0]) + "W" * (x[0] < y[0])) or "EQ"


MODELS = {
    "allen": (allen, [(a, b) for a in range(7) for b in range(a + 1, 7)]),
    "point": (lambda x, y: "before" if x < y else "after" if x > y else "equals", range(4)),
    "rcc8": (rcc8, subsets(7)),
    "rcc5": (
        lambda x, y: "PP" if x < y else "PPI" if x > y else "EQ" if x == y else "PO" if x & y else "DR",
        subsets(5),
    ),
    "cardinal": (cardinal, list(product(range(4), repeat=2))),
}
