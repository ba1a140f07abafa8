"""The built-in calculi, with tables and tractable classes worked out from what the relations mean."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import combinations, product

import numpy as np

from unknot.core.arrays import Array
from unknot.core.errors import InputError, quoted
from unknot.qualitative.calculi.calculus import Calculus, plain

# One example of each of Allen's relations to the interval (2, 5), and its other names.
_ALLEN = {
    "before": ((0, 1), "< b p precedes"),
    "after": ((6, 7), "> bi pi preceded_by"),
    "meets": ((0, 2), "m"),
    "met_by": ((5, 7), "mi"),
    "overlaps": ((0, 3), "o"),
    "overlapped_by": ((4, 7), "oi"),
    "starts": ((2, 3), "s"),
    "started_by": ((2, 7), "si"),
    "during": ((3, 4), "d"),
    "contains": ((0, 7), "di"),
    "finishes": ((4, 5), "f"),
    "finished_by": ((0, 5), "fi"),
    "equals": ((2, 5), "= eq e equal"),
}
_VAN_BEEK_MANCHAK_WEIGHTS = (3, 3, 2, 2, 4, 4, 2, 2, 4, 3, 2, 2, 1)
_POINT = {"before": ((0,), "< b"), "after": ((2,), "> bi"), "equals": ((1,), "= eq equal")}
_CARDINAL = {
    "N": ((1, 2), "north"),
    "S": ((1, 0), "south"),
    "E": ((2, 1), "east"),
    "W": ((0, 1), "west"),
    "NE": ((2, 2), "northeast"),
    "SW": ((0, 0), "southwest"),
    "NW": ((0, 2), "northwest"),
    "SE": ((2, 0), "southeast"),
    "EQ": ((1, 1), "= equal equals"),
}

# What holds of two regions x and y. Each fact says that some place p and some place q that touches
# it (or is p) lie so: +name must be true, -name false, and the rest follows or does not matter.
_FACTS: dict[str, Callable[[Array, Array, Array, Array], Array]] = {
    "contact": lambda px, py, qx, qy: px & qy,
    "overlap": lambda px, py, qx, qy: px & py,
    "x_outside": lambda px, py, qx, qy: px & ~py,
    "y_outside": lambda px, py, qx, qy: py & ~px,
    "x_at_edge": lambda px, py, qx, qy: px & ~qy,
    "y_at_edge": lambda px, py, qx, qy: py & ~qx,
}
_RCC8 = {
    "DC": "-contact +x_outside +y_outside",
    "EC": "+contact -overlap",
    "PO": "+overlap +x_outside +y_outside",
    "TPP": "-x_outside +y_outside +x_at_edge",
    "TPPI": "-y_outside +x_outside +y_at_edge",
    "NTPP": "-x_at_edge +y_outside +overlap",
    "NTPPI": "-y_at_edge +x_outside +overlap",
    "EQ": "-x_outside -y_outside +overlap",
}
_RCC5 = {
    "DR": "-overlap +x_outside +y_outside",
    "PO": "+overlap +x_outside +y_outside",
    "PP": "-x_outside +y_outside +overlap",
    "PPI": "-y_outside +x_outside +overlap",
    "EQ": "-x_outside -y_outside +overlap",
}


class BuiltInCalculus(Calculus):
    def __reduce__(self) -> tuple[Callable[[str], Calculus], tuple[str]]:
        """It travels to other processes by name, so that their caches know it."""
        return built_in, (self.name,)


def _horn_class(signs: Array) -> Array:
    """The relations that ORD-Horn clauses define: any number of p != q, and at most one p <= q or p = q."""
    columns = list(signs.reshape(len(signs), -1).T)
    differ = [np.zeros(len(signs), bool)]
    for column in columns:
        differ += [clause | (column != 0) for clause in differ]
    positive = [differ[0]] + [test for column in columns for test in (column <= 0, column >= 0, column == 0)]
    relations = np.arange(1 << len(signs))
    implied = np.full(len(relations), relations[-1])
    for models in {int((a | b) @ (1 << np.arange(len(signs)))) for a in differ for b in positive}:
        implied[relations & ~models == 0] &= models
    horn: Array = implied == relations
    return horn


def _from_coordinates(
    name: str,
    examples: Mapping[str, tuple[tuple[int, ...], str]],
    reference: tuple[int, ...],
    things: Iterable[tuple[int, ...]],
    on_one_line: bool = True,
    weights: tuple[int, ...] | None = None,
) -> Calculus:
    """A calculus of things whose relation is the order of their coordinates."""

    def signs(x: Array, y: Array) -> Array:
        compared: Array = np.sign(x[..., :, None] - y[..., None, :] if on_one_line else (x - y)[..., None])
        return compared

    own = signs(np.array([example for example, _ in examples.values()]), np.array(reference))
    sample = np.array(list(things))
    base = (signs(sample[:, None], sample[None])[:, :, None] == own).all(axis=(3, 4)).argmax(axis=2)
    composition = np.zeros((len(own),) * 3, bool)
    composition[base[:, :, None], base[None], base[:, None]] = True
    converses = np.zeros(len(own), int)
    converses[base] = base.T
    return BuiltInCalculus(
        name,
        tuple(examples),
        tuple(converses.tolist()),
        composition,
        int(base[0, 0]),
        {alias: known for known, (_, aliases) in examples.items() for alias in aliases.split()},
        _horn_class(own),
        own if on_one_line else None,
        weights,
    )


def _region_composition(meanings: Iterable[str]) -> Array:
    """Three regions cut space into eight kinds of place. Keep every contact between two kinds that
    no relation forbids; the relations can hold together if those contacts witness all that they assert.
    """
    inside = np.array(list(product((False, True), repeat=3))).T
    p, q = np.broadcast_arrays(inside[:, :, None], inside[:, None, :])
    possible = np.ones((8, 8), bool)
    asserted = []
    for axis, (x, y) in enumerate(((0, 1), (1, 2), (0, 2))):
        facts = np.array([fact(p[x], p[y], q[x], q[y]) for fact in _FACTS.values()])
        stated = np.array(
            [[[sign + fact in meaning for fact in _FACTS] for meaning in meanings] for sign in "+-"]
        )
        true, false = stated.reshape(2, *(-1 if k == axis else 1 for k in range(3)), len(_FACTS))
        possible = possible & ~(facts & false[..., None, None]).any(axis=-3)
        asserted.append((facts, true))
    exists = np.diagonal(possible, axis1=-2, axis2=-1)
    possible = possible & np.swapaxes(possible, -1, -2) & exists[..., None] & exists[..., None, :]
    witnessed = [((facts & possible[..., None, :, :]).any(axis=(-1, -2)) | ~true) for facts, true in asserted]
    composition: Array = np.all(witnessed, axis=(0, -1))
    return composition


def _regions(name: str, meanings: Mapping[str, str], aliases: Mapping[str, str]) -> Calculus:
    composition = _region_composition(meanings.values())
    identity = list(meanings).index("EQ")
    converses = composition[:, :, identity].argmax(axis=1)
    relations = np.arange(1 << len(meanings))
    has = {base: relations >> bit & 1 == 1 for bit, base in enumerate(meanings)}
    if name == "rcc5":
        hard = has["PP"] & has["PPI"] & ~has["PO"]
    else:
        # Renz and Nebel's Horn class: no choice between part and whole, and no NTPP-or-EQ that skips TPP.
        hard = (has["TPP"] | has["NTPP"]) & (has["TPPI"] | has["NTPPI"]) & ~has["PO"]
        hard |= has["EQ"] & (has["NTPP"] & ~has["TPP"] | has["NTPPI"] & ~has["TPPI"])
    return BuiltInCalculus(
        name, tuple(meanings), tuple(converses.tolist()), composition, identity, aliases, ~hard
    )


# Three things have at most six coordinates on a line, so these samples hold every arrangement.
_BUILDERS: dict[str, Callable[[], Calculus]] = {
    "allen": lambda: _from_coordinates(
        "allen", _ALLEN, (2, 5), combinations(range(6), 2), weights=_VAN_BEEK_MANCHAK_WEIGHTS
    ),
    "point": lambda: _from_coordinates("point", _POINT, (1,), product(range(3))),
    "rcc8": lambda: _regions("rcc8", _RCC8, {"=": "EQ"}),
    "rcc5": lambda: _regions("rcc5", _RCC5, {"=": "EQ", "DC": "DR", "PPC": "PPI"}),
    "cardinal": lambda: _from_coordinates(
        "cardinal", _CARDINAL, (1, 1), product(range(3), repeat=2), on_one_line=False
    ),
}
BUILT_IN = tuple(_BUILDERS)


@cache
def _build(name: str) -> Calculus:
    return _BUILDERS[name]()


def built_in(name: str) -> Calculus:
    if plain(name) not in _BUILDERS:
        raise InputError(f"unknown calculus {quoted(name)}: use {', '.join(BUILT_IN)}, or a GQR .spec file")
    return _build(plain(name))
