"""Small random networks with numbers, and what Z3 says of them over the reals."""

import random
from fractions import Fraction
from typing import NamedTuple

import z3

import unknot

RELATIONS = {
    "before": lambda a, b, c, d: b < c,
    "meets": lambda a, b, c, d: b == c,
    "overlaps": lambda a, b, c, d: z3.And(a < c, c < b, b < d),
    "starts": lambda a, b, c, d: z3.And(a == c, b < d),
    "during": lambda a, b, c, d: z3.And(c < a, b < d),
    "finishes": lambda a, b, c, d: z3.And(c < a, b == d),
    "equals": lambda a, b, c, d: z3.And(a == c, b == d),
}
for name, converse in zip(
    list(RELATIONS), ["after", "met_by", "overlapped_by", "started_by", "contains", "finished_by"]
):
    RELATIONS[converse] = lambda a, b, c, d, holds=RELATIONS[name]: holds(c, d, a, b)


class Fact(NamedTuple):
    order: object  # what it says without numbers
    gap: object
    least: object
    greatest: object
    weight: object  # None if it is hard

    def holds(self):
        low = self.gap >= self.least if self.least is not None else True
        return z3.And(self.order, low, self.gap <= self.greatest if self.greatest is not None else True)


def _value(term):
    """The number of an infimum or supremum, or None if it has none."""
    infinite, value, _ = (Fraction(str(part)) for part in term)
    return None if infinite else value


class Timeline:
    def __init__(self, seed, size=None, scale=1):
        rng, self.network, self.facts = random.Random(seed), unknot.Network(), []
        self.nodes = [f"n{k}" for k in range(size or rng.randint(2, 6))]
        self.points = {node: z3.Reals(f"{node}s {node}e") for node in self.nodes}
        self._rng, self._scale, self._hard = rng, scale, rng.choice((0, 0.1, 0.4))
        for node in self.nodes:
            self.network.add_node(node)
        for _ in range(rng.randint(1, 2 * len(self.nodes))):
            self._add_node_fact(rng.choice(self.nodes))
        choices = rng.choice((1, 1, 4, 7))
        for _ in range(rng.randint(1, 2 * len(self.nodes))):
            self._add_link(
                *(rng.choices(self.nodes, k=2) if rng.random() < 0.05 else rng.sample(self.nodes, 2)), choices
            )
        flat = self.network.has_extent
        self.always = [a <= b if node in flat else a < b for node, (a, b) in self.points.items()]

    def _weight(self):
        return None if self._rng.random() < self._hard else self._rng.choice((1, 1, 2, 5, 0.5))

    def _number(self, low, high):
        return (
            Fraction(self._rng.randint(2 * low, 2 * high), 2)
            // self._rng.choice((1, Fraction(1, 2)))
            * self._scale
        )

    def _add_node_fact(self, node):
        rng, (start, end), weight = self._rng, self.points[node], self._weight()
        name, gap, side = rng.choice([
            ("start", start, 2), ("end", end, 2), ("earliest_start", start, 0), ("latest_start", start, 1),
            ("earliest_end", end, 0), ("deadline", end, 1), *[("duration", end - start, 2)] * 3,
            ("min_duration", end - start, 0), ("max_duration", end - start, 1),
        ])  # fmt: skip
        value = self._number(0, 3 if "duration" in name else 8) * (rng.random() > 0.15)
        self.network.add_bounds(node, weight=weight, **{name: value})
        self.facts.append(Fact(True, gap, value if side != 1 else None, value if side else None, weight))

    def _add_link(self, x, y, choices):
        rng, weight, points = self._rng, self._weight(), (*self.points[x], *self.points[y])
        how = {"hard": True} if weight is None else {"weight": weight}
        if rng.random() < 0.5:
            names = rng.sample(sorted(RELATIONS), rng.randint(1, choices))
            self.network.add(x, names, y, **how)
            self.facts.append(
                Fact(z3.Or([RELATIONS[name](*points) for name in names]), None, None, None, weight)
            )
            return
        kind, lag = rng.choice(("FS", "SS", "FF", "SF", "before", "after")), self._number(-1, 3)
        most = lag + self._number(0, 2) if rng.random() < 0.4 else None
        self.network.add(x, kind, y, lag=lag, max_lag=most, **how)
        gap = (
            points[2 + (kind[1] == "F")] - points[kind[0] != "S"]
            if kind != "after"
            else points[0] - points[3]
        )
        lag = None if kind.islower() and not lag and most is None else lag
        self.facts.append(Fact(gap > 0 if kind.islower() else True, gap, lag, most, weight))

    def solver(self, *constraints, kind=z3.Solver):
        solver = kind()
        solver.add(*self.always, *constraints)
        return solver

    def can_hold(self, links, *more):
        return self.solver(*(self.facts[link].holds() for link in links), *more).check() == z3.sat

    def _cheapest(self, statements):
        """The least weight to give up, if any will do, and the constraints that say that no more is."""
        hard = [said for said, fact in zip(statements, self.facts) if fact.weight is None]
        soft = [
            z3.If(said, 0, int(2 * fact.weight)) for said, fact in zip(statements, self.facts) if fact.weight
        ]
        solver, total, least = self.solver(*hard), z3.Sum([z3.IntVal(0), *soft]), None
        while solver.check() == z3.sat:
            least = solver.model().eval(total, True).as_long()
            solver.add(total < least)
        return (None, []) if least is None else (Fraction(least, 2), [*hard, total <= least])

    def least_cost(self):
        return self._cheapest([fact.holds() for fact in self.facts])

    def _extreme(self, constraints, term):
        """The infimum. Optimize is trusted with conjunctions only, so it gets each model's atoms."""
        solver, least = self.solver(*constraints), None
        atoms = {atom for said in solver.assertions() for atom in _atoms(said)}
        while solver.check() == z3.sat:
            model, optimiser = solver.model(), z3.Optimize()
            optimiser.add([_as_in(model, atom) for atom in atoms])
            goal = optimiser.minimize(term)
            optimiser.check()
            if (least := _value(goal.lower_values())) is None:
                return None
            solver.add(term < least)
        return least

    def windows(self, constraints):
        def window(term):
            greatest = self._extreme(constraints, -term)
            return [self._extreme(constraints, term), greatest and -greatest]

        return {
            node: {"start": window(a), "end": window(b), "duration": window(b - a)}
            for node, (a, b) in self.points.items()
        }

    def least_stretch(self):
        """The weight that must be dropped, and then the least sum of moves."""
        dropped, constraints = self._cheapest(
            [z3.And(fact.order if fact.weight else fact.holds()) for fact in self.facts]
        )
        if dropped is None:
            return None, None
        moves = [z3.RealVal(0)]
        for number, fact in enumerate(self.facts):
            if fact.weight and fact.gap is not None:
                move = z3.Real(f"m{number}")
                least, greatest = (
                    None if one is None else one + sign * move
                    for one, sign in ((fact.least, -1), (fact.greatest, 1))
                )
                constraints += [
                    move >= 0,
                    z3.Implies(fact.order, fact._replace(least=least, greatest=greatest).holds()),
                ]
                moves.append(move * Fraction(fact.weight))
        return dropped, self._extreme(constraints, z3.Sum(moves))


class Points(Timeline):
    """The same in the point calculus."""

    def __init__(self, seed):
        rng, self.network, self.facts = random.Random(seed), unknot.Network("point"), []
        self.points = {f"n{k}": z3.Reals(f"n{k} n{k}") for k in range(rng.randint(2, 5))}
        self._rng, self._scale, self._hard, self.always = rng, 1, 0.15, []
        for node, (at, _) in self.points.items():
            name, side = rng.choice([("start", 2), ("earliest_start", 0), ("latest_start", 1)])
            value, weight = self._number(0, 4), self._weight()
            self.network.add_bounds(node, weight=weight, **{name: value})
            self.facts.append(Fact(True, at, value if side != 1 else None, value if side else None, weight))
        for _ in range(rng.randint(1, 7)):
            (x, y), weight = rng.choices(list(self.points), k=2), self._weight()
            gap, names = self.points[y][0] - self.points[x][0], rng.sample(["<", "=", ">"], rng.randint(1, 2))
            lag = self._number(1, 3) if names in (["<"], [">"]) and rng.random() < 0.7 else None
            self.network.add(x, names, y, lag=lag, weight=weight or 1, hard=weight is None)
            order = z3.Or([{"<": gap > 0, "=": gap == 0, ">": gap < 0}[name] for name in names])
            self.facts.append(Fact(order, lag and (gap if names == ["<"] else -gap), lag, None, weight))


def _atoms(formula):
    if z3.is_bool(formula) and formula.num_args() and formula.arg(0).sort() == z3.RealSort():
        yield formula
        return
    for child in formula.children():
        yield from _atoms(child)


def _as_in(model, atom):
    if z3.is_true(model.eval(atom, True)):
        return atom
    left, right = atom.children()
    return next(
        one for one in (left < right, left == right, left > right) if z3.is_true(model.eval(one, True))
    )
