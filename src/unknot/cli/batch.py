"""Running one command over files and folders: reading, printing, writing and the exit code."""

import io
import json
import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from unknot.cli.inputs import Input, list_inputs
from unknot.cli.journal import Entry, Journal
from unknot.cli.progress import announce_compiling, live_line
from unknot.core.errors import InputError, UnknotError, printable
from unknot.core.result import Result, Status
from unknot.experiments.workers import Job, Workers
from unknot.formats.document import Document, ReadOptions
from unknot.formats.output import refuse_overwriting, write_file
from unknot.formats.registry import read_document, wanted_in_folder
from unknot.formats.sniffing import is_note
from unknot.formats.source import Source

_EXIT_CODES = {Status.INFEASIBLE: 1, Status.INCONSISTENT: 1, Status.UNKNOWN: 3, Status.CLOSED: 3}
_RANK = (0, 1, 3, 2, 130)
_MOST_WARNINGS = 10
SPREADING = ("jobs", "cluster", "resume")  # the options that are fields of a batch


def worse(code: int, other: int) -> int:
    return max(code, other, key=_RANK.index)


def exit_code(result: Result) -> int:
    return 130 if result.interrupted else _EXIT_CODES.get(result.status, 0)


def say(message: str) -> None:
    click.echo(f"unknot: {printable(message)}", err=True)


class _Started(NamedTuple):
    """A problem on its way: a job, or else what the journal says of it."""

    name: str
    key: str
    job: Job | Entry


class _File(NamedTuple):
    input: Input
    document: Document | UnknotError | None
    problems: list[_Started]


@dataclass
class Batch:
    """One command's work on each problem, and what to do with the results."""

    weighted: bool  # it takes cost networks, not qualitative ones
    work: partial[Any]  # takes a problem, and can be sent to another process
    describe: Callable[[Any], str]
    reading: ReadOptions
    as_json: bool
    output: Path | None = None
    # The bytes to write for a file, or None if there is no answer. It may add to the results.
    render: Callable[[Document, list[Any], Path], bytes | None] | None = None
    output_name: Callable[[Path], Path] = lambda relative: relative
    report: Path | None = None
    code_of: Callable[[Any], int] = exit_code
    shows_progress: bool = True
    jobs: int = 1
    cluster: str | None = None
    resume: Path | None = None

    results: list[Result] = field(default_factory=list)  # kept only for a report
    failures: list[tuple[str, str]] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    code: int = 0
    workers: Workers = field(default_factory=Workers)
    journal: Journal = field(default_factory=Journal)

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

    def _entry(self, result: Result) -> Entry:
        text = json.dumps(result.to_dict()) if self.as_json else self.describe(result)
        return Entry(result.status, self.code_of(result), text)

    def _show(self, result: Result | Entry) -> Entry:
        entry = result if isinstance(result, Entry) else self._entry(result)
        click.echo(entry.text)
        self._count(entry.status)
        self.code = worse(self.code, entry.code)
        if self.report and isinstance(result, Result):
            self.results.append(result)
        return entry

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

    def _start(self, problem: Any, key: str = "", alone: bool = False) -> _Started:
        call = partial(self.work, problem)
        if alone and self.weighted and self.workers.executor:
            shared = partial(call, executor=self.workers.executor, threads=self.workers.count)
            return _Started(problem.name, key, Workers().start(shared))
        return _Started(problem.name, key, self.workers.start(call))

    def _collect(self, path: str, problems: Sequence[_Started], show: bool) -> list[Result]:
        results = []
        for name, key, job in problems:
            if isinstance(job, Entry):
                self._show(job)
                continue
            try:
                with live_line(printable(name or path)) as on_progress:
                    results.append(
                        job.result(on_progress=on_progress) if self.shows_progress else job.result()
                    )
            except UnknotError as error:
                self._fail(path, name, error)
                continue
            if show:
                self.journal.note(key, self._show(results[-1]))
            if results[-1].interrupted:
                break
        return results

    def _write(self, target: Path, path: str, data: bytes | None) -> None:
        if data is None:
            say(f"{target} was not written, as there is no answer for all of {path}")
        else:
            write_file(target, data)

    def _open(self, one: Input, target: Path | None, alone: bool) -> _File:
        try:
            if (document := self._read(one)) is None:
                return _File(one, None, [])
        except UnknotError as error:
            return _File(one, error, [])
        settings = (
            self.work.func.__name__,
            sorted(self.work.keywords.items()),
            self.reading,
            self.as_json,
            target,
        )
        keys = self.journal.keys(document, settings, self._aids())
        known = [self.journal.entries.get(key) for key in keys]
        if target is not None and not (all(known) and target.exists()):
            known = [None] * len(keys)  # a file is written whole, so it needs all its results
        problems = [
            _Started(problem.name, key, entry)
            if entry
            else self._start(problem, key, alone and len(keys) == 1)
            for problem, key, entry in zip(document.problems, keys, known)
        ]
        return _File(one, document, problems)

    def _finish(self, file: _File, target: Path | None) -> None:
        if isinstance(file.document, UnknotError):
            raise file.document
        results = self._collect(file.input.path, file.problems, show=target is None)
        if (
            file.document
            and target
            and self.render
            and not any(isinstance(one.job, Entry) for one in file.problems)
        ):
            try:
                data = (
                    self.render(file.document, results, target)
                    if len(results) == len(file.problems)
                    else None
                )
            finally:
                entries = [self._show(result) for result in results]
            self._write(target, file.input.path, data)
            for problem, entry in zip(file.problems if data is not None else [], entries):
                self.journal.note(problem.key, entry)

    def _run_inputs(self, inputs: list[Input], targets: dict[str, Path]) -> None:
        """Read ahead just far enough to keep the workers busy, and finish the files in order."""
        unread, opened = deque(inputs), deque[_File]()
        while (unread or opened) and self.code != 130:
            while unread and (
                not opened or sum(len(file.problems) for file in opened) < self.workers.backlog
            ):
                one = unread.popleft()
                opened.append(self._open(one, targets.get(one.path), alone=len(inputs) == 1))
            try:
                self._finish(opened[0], targets.get(opened[0].input.path))
            except UnknotError as error:
                self._fail(opened[0].input.path, "", error)
            except KeyboardInterrupt:
                self.code = 130
            if self.code != 130:
                opened.popleft()
        for _, key, job in (problem for file in opened for problem in file.problems):
            if not targets and isinstance(job, Job) and job.has_result():
                self.journal.note(key, self._entry(job.result()))  # it ended out of turn

    def _aids(self) -> list[str]:
        """The files that options name."""
        return list(filter(None, (self.reading.calculus, self.reading.labels, self.reading.node_dates)))

    def _protect(self, inputs: list[Input], targets: list[Path]) -> None:
        if self.report and self.report.resolve() in map(Path.resolve, targets):
            raise InputError("-o and --report must name different files", str(self.report))
        aids = self._aids()
        refuse_overwriting(
            [*targets, *filter(None, [self.report, self.resume])], [*(one.path for one in inputs), *aids]
        )

    def run(self, paths: Sequence[str]) -> int:
        announce_compiling()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
        inputs = list(list_inputs(paths))
        targets = self._targets(paths, inputs)
        self._protect(inputs, list(targets.values()))
        if self.resume and self.report:
            raise InputError(
                "a journal does not hold enough for a report: give --resume or --report, not both"
            )
        self.journal = Journal(self.resume)
        with Workers(self.jobs, self.cluster) as self.workers:
            self._run_inputs(inputs, targets)
        if self.report and self.results:
            from unknot.report.page import to_html

            write_file(self.report, to_html(self.results, self.failures).encode())
        if self.code != 130 and not self.counts.keys() - {"skipped"}:
            raise InputError(f"found no problem to work on in {', '.join(paths)}")
        if sum(self.counts.values()) > 1 and not self.as_json:
            skipped = self.counts.pop("skipped", 0)
            listed = ", ".join(f"{count} {what}" for what, count in self.counts.items())
            click.echo(
                f"{sum(self.counts.values())} problems: {listed}"
                + f"; {skipped} other files skipped" * (skipped > 0)
            )
        return self.code
