"""Running one command over files and folders: reading, printing, writing and the exit code."""

import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import click

from unknot.cli.progress import announce_compiling, live_line
from unknot.core.errors import InputError, UnknotError, printable
from unknot.core.result import Progress, Result, Status
from unknot.formats.document import Document, ReadOptions
from unknot.formats.output import refuse_overwriting, write_file
from unknot.formats.registry import read_document, wanted_in_folder
from unknot.formats.sniffing import is_note
from unknot.formats.source import STANDARD_INPUT, Source

_EXIT_CODES = {Status.INFEASIBLE: 1, Status.INCONSISTENT: 1, Status.UNKNOWN: 3, Status.CLOSED: 3}
_RANK = (0, 1, 3, 2, 130)
_MOST_WARNINGS = 10


class Input(NamedTuple):
    path: str
    relative: Path  # where its output goes within an output folder
    in_folder: bool


def worse(code: int, other: int) -> int:
    return max(code, other, key=_RANK.index)


def exit_code(result: Result) -> int:
    return 130 if result.interrupted else _EXIT_CODES.get(result.status, 0)


def say(message: str) -> None:
    click.echo(f"unknot: {printable(message)}", err=True)


def _inputs(paths: Sequence[str]) -> Iterator[Input]:
    for path in paths:
        if path == STANDARD_INPUT or not os.path.isdir(path):
            yield Input(path, Path("stdin" if path == STANDARD_INPUT else Path(path).name), False)
            continue
        for file in sorted(Path(path).rglob("*")):
            relative = file.relative_to(path)
            if file.is_file() and not any(part.startswith(".") for part in relative.parts):
                yield Input(str(file), relative, True)


@dataclass
class Batch:
    """One command's work on each problem, and what to do with the results."""

    weighted: bool  # it takes cost networks, not qualitative ones
    work: Callable[[Any, Callable[[Progress], None] | None], Result]
    describe: Callable[[Any], str]
    reading: ReadOptions
    as_json: bool
    output: Path | None = None
    # The bytes to write for a file, or None if there is no answer. It may add to the results.
    render: Callable[[Document, list[Any], Path], bytes | None] | None = None
    output_name: Callable[[Path], Path] = lambda relative: relative
    report: Path | None = None
    code_of: Callable[[Any], int] = exit_code

    results: list[Result] = field(default_factory=list)  # kept only for a report
    failures: list[tuple[str, str]] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    code: int = 0

    def _count(self, what: str) -> None:
        self.counts[what] = self.counts.get(what, 0) + 1

    def _fail(self, path: str, name: str, error: UnknotError) -> None:
        message = str(error) if getattr(error, "file", None) else f"{path}: {error}"
        say(f"error: {message}")
        if self.as_json:
            click.echo(
                json.dumps({"file": path, "name": name, "status": "error", "seconds": 0, "message": message})
            )
        self._count("error")
        self.failures.append((path, message))
        self.code = worse(self.code, 2)

    def _show(self, result: Result) -> None:
        click.echo(json.dumps(result.to_dict()) if self.as_json else self.describe(result))
        self._count(result.status)
        self.code = worse(self.code, self.code_of(result))
        if self.report:
            self.results.append(result)

    def _targets(self, paths: Sequence[str], inputs: list[Input]) -> dict[str, Path]:
        if self.output is None:
            return {}
        if len(paths) == 1 and not os.path.isdir(paths[0]) and not self.output.is_dir():
            return {paths[0]: self.output}
        if self.output.exists() and not self.output.is_dir():
            raise InputError("with several inputs, -o must be a folder", str(self.output))
        writers: dict[Path, str] = {}
        for one in inputs:
            target = self.output / self.output_name(one.relative)
            if writers.setdefault(target, one.path) != one.path and not (one.in_folder and is_note(one.path)):
                raise InputError(f"both {writers[target]} and {one.path} would be written here", str(target))
        return {path: target for target, path in writers.items()}

    def _read(self, one: Input) -> Document | None:
        source = Source.load(one.path)
        if one.in_folder and not wanted_in_folder(source, self.reading, self.weighted):
            self._count("skipped")
            return None
        document = read_document(source, self.reading)
        for warning in document.warnings[:_MOST_WARNINGS]:
            say(f"warning: {warning}")
        if unsaid := document.warnings[_MOST_WARNINGS:]:
            say(f"warning: {one.path}: and {len(unsaid)} more")
        return document

    def _work_on(self, path: str, problems: Sequence[Any], show: bool) -> list[Result]:
        results = []
        for problem in problems:
            try:
                with live_line(printable(problem.name or path)) as on_progress:
                    results.append(self.work(problem, on_progress))
            except UnknotError as error:
                self._fail(path, problem.name, error)
                continue
            if show:
                self._show(results[-1])
            if results[-1].interrupted:
                break
        return results

    def _write(self, target: Path, path: str, data: bytes | None) -> None:
        if data is None:
            say(f"{target} was not written, as there is no answer for all of {path}")
        else:
            write_file(target, data)

    def _run_file(self, one: Input, target: Path | None) -> None:
        if (document := self._read(one)) is None:
            return
        results = self._work_on(one.path, document.problems, show=target is None)
        if target is not None and self.render is not None:
            try:
                is_whole = len(results) == len(document.problems)
                data = self.render(document, results, target) if is_whole else None
            finally:
                for result in results:
                    self._show(result)
            self._write(target, one.path, data)

    def _run_inputs(self, inputs: list[Input], targets: dict[str, Path]) -> None:
        for one in inputs:
            try:
                self._run_file(one, targets.get(one.path))
            except UnknotError as error:
                self._fail(one.path, "", error)
            if self.code == 130:
                break

    def _protect(self, inputs: list[Input], targets: list[Path]) -> None:
        if self.report and self.report.resolve() in map(Path.resolve, targets):
            raise InputError("-o and --report must name different files", str(self.report))
        aids = filter(None, (self.reading.calculus, self.reading.labels, self.reading.node_dates))
        refuse_overwriting([*targets, *filter(None, [self.report])], [*(one.path for one in inputs), *aids])

    def run(self, paths: Sequence[str]) -> int:
        announce_compiling()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
        inputs = list(_inputs(paths))
        targets = self._targets(paths, inputs)
        self._protect(inputs, list(targets.values()))
        self._run_inputs(inputs, targets)
        if self.report and self.results:
            from unknot.report.page import to_html

            write_file(self.report, to_html(self.results, self.failures).encode())
        if not self.counts.keys() - {"skipped"}:
            raise InputError(f"found no problem to work on in {', '.join(paths)}")
        if sum(self.counts.values()) > 1 and not self.as_json:
            skipped = self.counts.pop("skipped", 0)
            listed = ", ".join(f"{count} {what}" for what, count in self.counts.items())
            click.echo(
                f"{sum(self.counts.values())} problems: {listed}"
                + f"; {skipped} other files skipped" * (skipped > 0)
            )
        return self.code
