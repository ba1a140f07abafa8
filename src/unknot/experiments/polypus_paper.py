"""The POLYPUS paper's Table 1 and Figures 4 to 7, on fresh networks of its model."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from unknot.api.qualitative import repair
from unknot.core.clock import Clock
from unknot.core.incumbent import Incumbent
from unknot.core.result import Status
from unknot.experiments.random_networks import random_network
from unknot.experiments.summaries import estimate, interval, new_figure, png, require_plotting, table
from unknot.qualitative.problem import Problem, Refinement
from unknot.qualitative.repair.polypus import REWARDS, Settings, greedus, polypus
from unknot.qualitative.repair.polypus_arms import ARMS

DEGREES = (11, 12, 13, 14, 15, 20)
EPOCHS, MAX_EPOCHS = 7, 10
_HEADLINE = "ucb1 weight"
# The paper's Table 1: mean repairs and seconds for each degree, on its own networks and machine.
PUBLISHED = {
    "greedus": ((3.7, 7.8, 12.39, 17.88, 22.99, 52.37), (1.75, 3.06, 4.30, 5.04, 6.81, 10.87)),
    "ucb1 weight": ((3.83, 7.81, 12.52, 17.57, 21.97, 52.03), (1.91, 3.74, 4.73, 5.91, 5.93, 11.67)),
    "ucb1 size": ((3.9, 7.9, 12.53, 17.56, 22.23, 51.46), (1.98, 3.74, 4.94, 6.04, 6.08, 12.67)),
    "moss weight": ((4.21, 8.22, 12.9, 17.5, 22.78, 51.67), (1.99, 3.74, 4.63, 5.47, 5.97, 8.56)),
    "moss size": ((4.15, 8.11, 12.56, 17.56, 22.31, 52.15), (1.96, 3.56, 4.75, 5.22, 5.95, 9.14)),
    "random": ((3.94, 8.03, 12.76, 18.35, 23.27, 52.9), (2.03, 3.67, 4.26, 5.90, 5.77, 7.65)),
}
_BANDITS = {f"{policy} {reward}": (policy, reward) for policy in ("ucb1", "moss") for reward in REWARDS}


class Curve(NamedTuple):
    """A method's result on one network, after each epoch."""

    repairs: list[float]
    seconds: list[float]
    arms: list[int]

    def at(self, epochs: int = EPOCHS) -> tuple[float, float]:
        last = min(epochs, len(self.repairs)) - 1
        return self.repairs[last], self.seconds[last]


Run = tuple[int, dict[str, Curve]]


def _published(problem: Problem, settings: Settings, seed: int | None) -> tuple[list[int], list[float]]:
    """The cost of each epoch, and the time at its end. Without a seed, run GREEDUS."""
    best, clock, ends = Incumbent[Refinement](problem.ceiling), Clock(np.inf), list[float]()
    clock.on_pause = lambda: ends.extend([clock.seconds] * (len(settings.log) - len(ends)))
    clock.attempt(
        greedus(problem, best, settings) if seed is None else polypus(problem, best, settings, seed)
    )
    if clock.interrupted:
        raise KeyboardInterrupt
    clock.on_pause()
    return [epoch.cost for epoch in settings.log], ends


def _run_network(degree: int, seed: int, exact_limit: float) -> Run:
    network, curves = random_network(30, degree, 6.5, seed=seed), {}
    problem = Problem.of(network)
    for name, (policy, reward) in (_BANDITS | {"random": ("random", "binary")}).items():
        settings = Settings(policy, reward, MAX_EPOCHS if degree == 15 else EPOCHS)
        costs, ends = _published(problem, settings, seed)
        pulls = [arm for epoch in settings.log[:EPOCHS] for arm in epoch.arms] if degree == 15 else []
        curves[name] = Curve(np.minimum.accumulate(costs).tolist(), ends, pulls)
    costs, ends = _published(problem, Settings(), None)
    curves["greedus"], curves["greedus, worst arm"] = (
        Curve([min(costs)], ends[-1:], []),
        Curve([max(costs)], ends[-1:], []),
    )
    for name, method, limit in (
        ("default", "auto", curves[_HEADLINE].at()[1]),
        ("rc2", "maxsat", exact_limit),
    ):
        result = repair(network, method=method, time_limit=limit, effort=0)
        if result.interrupted:
            raise KeyboardInterrupt
        if result.cost is not None and (method == "auto" or result.status == Status.OPTIMAL):
            curves[name] = Curve([result.cost], [result.seconds], [])
    return degree, curves


def _column(runs: list[Run], name: str, degree: int, item: int, epochs: int = EPOCHS) -> list[float]:
    return [curves[name].at(epochs)[item] for own, curves in runs if own == degree and name in curves]


def _finding(differences: list[float], less: str, more: str) -> str:
    mean, half = interval(differences)
    return less if mean + half < 0 else more if mean - half > 0 else "no clear difference"


class Study:
    def __init__(self, full: bool, instances: int | None, time_limit: float | None, seed: int) -> None:
        require_plotting()
        self._count = instances or (100 if full else 5)
        self._limit = (60 if full else 1) if time_limit is None else time_limit
        seeds = range(seed, seed + self._count)
        self.jobs = [partial(_run_network, degree, one, self._limit) for degree in DEGREES for one in seeds]

    def summary(self, runs: list[Run]) -> str:
        rows = [["", *(f"d = {degree}" for degree in DEGREES)]]
        for name in ("greedus", "greedus, worst arm", *_BANDITS, "random", "default"):
            cells = [(_column(runs, name, degree, 0), _column(runs, name, degree, 1)) for degree in DEGREES]
            rows.append(
                [name, *(f"{estimate(repairs)} in {np.mean(seconds):.2f} s" for repairs, seconds in cells)]
            )
            if name in PUBLISHED:
                rows.append(["  the paper", *(f"{a:.2f} in {b:.2f} s" for a, b in zip(*PUBLISHED[name]))])
        proven = [_column(runs, "rc2", degree, 0) for degree in DEGREES]
        rows.append(
            [
                "rc2, where it ended",
                *(f"{np.mean(costs):.2f} on {len(costs)}" if costs else "none" for costs in proven),
            ]
        )
        paired = [["d", "H1: repairs", "", "H2: seconds", ""]]
        for degree in DEGREES:
            repairs, seconds = (
                np.subtract(
                    _column(runs, _HEADLINE, degree, item), _column(runs, "greedus", degree, item)
                ).tolist()
                for item in (0, 1)
            )
            paired.append([
                str(degree),
                estimate(repairs), _finding(repairs, "POLYPUS needs fewer", "GREEDUS needs fewer"),
                estimate(seconds, 3), _finding(seconds, "POLYPUS is faster", "GREEDUS is faster"),
            ])  # fmt: skip
        return (
            f"Mean repairs on {self._count} networks of A(30, d, 6.5), with 95% confidence intervals.\n"
            f"{EPOCHS} epochs. The default has the time of {_HEADLINE}, and RC2 {self._limit:g} s.\n"
            f"The paper used other networks and another machine.\n\n{table(rows)}\n\n"
            f"The paper's hypotheses: {_HEADLINE} less GREEDUS, on the same networks.\n\n{table(paired)}\n"
        )

    def _results(self, runs: list[Run], policy: str) -> bytes:
        figure, ((by_epoch, times, by_degree),) = new_figure(1, 3)
        epochs = range(1, MAX_EPOCHS + 1)
        names = [f"{policy} {reward}" for reward in REWARDS] + [
            "random",
            "greedus",
            "default",
            "greedus, worst arm",
            "rc2",
        ]

        def draw(axes: Any, name: str, xs: Any, samples: list[list[float]]) -> None:
            means, halves = zip(*map(interval, samples))
            axes.errorbar(xs, means, halves, label=name, color=f"C{names.index(name)}", marker=".", capsize=2)

        for name in names[:-2]:
            draw(by_epoch, name, epochs, [_column(runs, name, 15, 0, count) for count in epochs])
            draw(times, name, epochs, [_column(runs, name, 15, 1, count) for count in epochs])
        for name in names:
            draw(by_degree, name, DEGREES[:-1], [_column(runs, name, degree, 0) for degree in DEGREES[:-1]])
        by_epoch.set(xlabel="epochs", ylabel="repairs", title="(a) d = 15")
        times.set(xlabel="epochs", ylabel="seconds", title="(b) d = 15")
        by_degree.set(
            xlabel="degree", ylabel="repairs", title=f"(c) {EPOCHS} epochs; rc2 only where it ended"
        )
        by_degree.legend(fontsize="small")
        return png(figure)

    def _arm_shares(self, runs: list[Run], policy: str) -> bytes:
        figure, (panels,) = new_figure(1, len(REWARDS))
        for axes, reward in zip(panels, REWARDS):
            pulls = np.array([curves[f"{policy} {reward}"].arms for degree, curves in runs if degree == 15])
            for arm, name in enumerate(ARMS):
                axes.plot(
                    100 * np.cumsum((pulls == arm).mean(axis=0)) / np.arange(1, pulls.shape[1] + 1),
                    label=name,
                )
            axes.set(
                xlabel="trial", ylabel="% of pulls so far", title=f"{policy}, {reward}, d = 15", ylim=(0, 50)
            )
        panels[0].legend(fontsize="small")
        return png(figure)

    def figures(self, runs: list[Run]) -> dict[str, bytes]:
        return {
            "figure-4-ucb1.png": self._results(runs, "ucb1"),
            "figure-5-ucb1-arms.png": self._arm_shares(runs, "ucb1"),
            "figure-6-moss.png": self._results(runs, "moss"),
            "figure-7-moss-arms.png": self._arm_shares(runs, "moss"),
        }
