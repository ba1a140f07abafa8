"""`--merge`: several files as one network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from unknot.cli.batch import Batch
from unknot.cli.inputs import Input
from unknot.cli.streams import say
from unknot.core.errors import InputError, UnknotError
from unknot.core.result import LeftOut
from unknot.formats.document import Document


@dataclass
class PooledBatch(Batch):
    """Files of one problem each make one pool. Otherwise problems of the same name are pooled."""

    weights: Sequence[float] | None = None
    # The bytes of one new file that holds the pools' results.
    render_pools: Callable[[list[Any], Path], bytes | None] | None = None

    def _is_one_file(self) -> bool:
        from unknot.formats.repaired import can_write

        return self.output is not None and (self.render is None or can_write(self.output))

    def _targets(self, paths: Sequence[str], inputs: list[Input]) -> dict[str, Path]:
        if self.output is not None and self._is_one_file():
            return {"": self.output}
        return super()._targets(paths, inputs)

    def _run_inputs(self, inputs: list[Input], targets: dict[str, Path]) -> None:
        from unknot.qualitative.model.merge import merge

        documents = [self._read(one) for one in inputs]
        weights = self.weights or [1] * len(documents)
        if len(weights) != len(documents):
            raise InputError(f"--weights needs {len(documents)} numbers, one for each file")
        names = [Path(document.source.name).name for document in documents]
        if len(set(names)) < len(names):
            names = [document.source.name for document in documents]
        by_name = any(len(document.problems) > 1 for document in documents)
        groups: dict[str, list[Any]] = {}
        for document, weight, name in zip(documents, weights, names):
            for problem in document.problems:
                groups.setdefault(problem.name if by_name else "merged", []).append((problem, weight, name))
        pools = [merge(*zip(*group)) for group in groups.values()]
        members = [[problem for problem, _, _ in group] for group in groups.values()]
        for pool, name in zip(pools, groups):
            pool.name = name
        left_out = LeftOut.of([warning for document in documents for warning in document.warnings])
        results = self._collect("merged", [self._start(pool) for pool in pools], left_out, show=not targets)
        if not targets:
            return
        try:
            if len(results) < len(pools):
                say(f"{self.output} was not written, as there is no answer for every network")
            elif "" in targets and self.render_pools:
                self._write(targets[""], "the merged files", self.render_pools(results, targets[""]))
            else:
                self._write_each(documents, members, results, targets)
        except UnknotError as error:
            self.transcript.fail("merged", "", error)
        for result in results:
            self._show(result)

    def _write_each(
        self, documents: list[Document], groups: list[list[Any]], results: list[Any], targets: dict[str, Path]
    ) -> None:
        """Give each file its own share of the repairs, and then gather what was written for them."""
        assert self.render is not None
        shares: dict[int, tuple[int, Any]] = {}
        for group, result in zip(groups, results):
            if result.labelling:
                raise InputError("merged probabilities go into one table: give -o a name that ends in .csv")
            if any(one.bound and one.bound.file for one in result.repairs):
                raise InputError("the table of nodes needs a repair too: give -o a name that ends in .csv")
            first = 0
            for network in group:
                own = [
                    replace(one, index=one.index - first)
                    for one in result.repairs
                    if 0 <= one.index - first < len(network)
                ]
                shares[id(network)] = first, replace(result, repairs=own, original=network)
                first += len(network)
        for document in documents:
            target, own = targets[document.source.name], [shares[id(one)][1] for one in document.problems]
            self._write(target, document.source.name, self.render(document, own, target))
        for group, result in zip(groups, results):
            gathered = (shares[id(network)] for network in group)
            result.repairs = [
                replace(one, index=one.index + at) for at, share in gathered for one in share.repairs
            ]
