"""Random plans: a true schedule, three lagged links into each task, and some of those made wrong."""

import random
from typing import NamedTuple

import unknot

# How far back a task's predecessors lie, and what a link says.
SHAPES = {
    "near windows": (20, "window"),
    "far windows": (None, "window"),
    "near deadlines": (20, "deadline"),
    "far deadlines": (None, "deadline"),
    "reversed": (20, "reversed"),
}


class Plan(NamedTuple):
    durations: list
    links: list  # first, second, lag, max_lag, weight
    deadlines: list  # task, time
    horizon: int
    planted: int  # the weight of the wrong links

    def network(self):
        network = unknot.Network()
        for first, second, lag, max_lag, weight in self.links:
            network.add(f"t{first}", "FS", f"t{second}", lag=lag, max_lag=max_lag, weight=weight)
        for task, duration in enumerate(self.durations):
            network.add_bounds(f"t{task}", duration=duration)
        for task, due in self.deadlines:
            network.add_bounds(f"t{task}", deadline=due)
        network.add_bounds("t0", start=0)
        return network

    def save(self, folder):
        """Return the arguments that read it."""
        links = (
            f"t{x},FS,t{y},{lag},{'' if most is None else most},{w}\n" for x, y, lag, most, w in self.links
        )
        (folder / "links.csv").write_text("source,relation,target,lag,max_lag,weight\n" + "".join(links))
        due = dict(self.deadlines)
        tasks = (
            f"t{k},{length},{'' if k else 0},{due.get(k, '')}\n" for k, length in enumerate(self.durations)
        )
        (folder / "tasks.csv").write_text("node,duration,start,deadline\n" + "".join(tasks))
        return folder / "links.csv", "--node-dates", folder / "tasks.csv"


def random_plan(tasks, shape, seed, wrong=0.05, max_weight=1):
    """With windows, a link has a least and a greatest lag, each up to 3 off the truth, and a wrong one is
    5 to 29 off. With deadlines it has only the least, and every tenth task is due. The rows are shuffled.
    """
    rng, (reach, kind) = random.Random(seed), SHAPES[shape]
    durations, start, links, planted = [rng.randint(1, 10) for _ in range(tasks)], [0], [], 0
    for task in range(1, tasks):
        earlier = rng.sample(range(max(0, task - (reach or task)), task), min(3, task))
        start.append(max(start[other] + durations[other] for other in earlier) + rng.randint(0, 4))
        for other in earlier:
            gap, weight = start[task] - start[other] - durations[other], rng.randint(1, max_weight)
            ends = other, task
            if rng.random() < wrong:
                planted += weight
                gap += rng.randint(5, 29) * (rng.choice((-1, 1)) if kind == "window" else 1)
                ends, gap = ((task, other), 3) if kind == "reversed" else (ends, gap)
            most = gap + rng.randint(0, 3) if kind == "window" else None
            links.append((*ends, gap - rng.randint(0, 3), most, weight))
    rng.shuffle(links)
    due = [(task, start[task] + durations[task] + 3) for task in range(9, tasks, 10) if kind == "deadline"]
    return Plan(durations, links, due, max(start) + 50, planted)
