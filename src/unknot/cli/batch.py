"""Running one command over files and folders: reading each, sharing out its problems, and writing."""

import io
import json
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from unknot.cli.exit_codes import CLOSED_PIPE, INTERRUPTED, exit_code
from unknot.cli.inputs import Input, list_inputs, sort_out
from unknot.cli.journal import Entry, Journal
from unknot.cli.progress import announce_compiling, live_line, plain_log
from unknot.cli.streams import say, warn
from unknot.cli.targets import targets_of
from unknot.cli.transcript import Transcript
from unknot.core.errors import InputError, printable
from unknot.core.result import LeftOut, Result
from unknot.formats.document import Document, ReadOptions
from unknot.formats.output import Outputs, OverwriteError, identity, write_file
from unknot.formats.reading import read_document
from unknot.formats.source import Source, watching_loads
from unknot.parallel import Job, Workers

SPREADING = ("jobs", "cluster", "resume")  # the options that are fields of a batch

Rendered = bytes | dict[Path, bytes] | None  # the target's bytes, or those of it and of files beside it


class _Started(NamedTuple):
    """A problem on its way: a job, or else what the journal says of it."""

    name: str
    key: str
    job: Job | Entry


class _File(NamedTuple):
    input: Input
    document: Document | Exception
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
    # What to write for a file, or None if there is no answer. It may add to the results.
    render: Callable[[Document, list[Any], Path], Rendered] | None = None
    output_name: Callable[[Path], Path] = lambda relative: relative
    report: Path | None = None
    code_of: Callable[[Any], int] = exit_code
    shows_progress: bool = True
    logs_progress: bool = False  # in plain lines, with or without a terminal
    jobs: int = 1
    cluster: str | None = None
    resume: Path | None = None
    other_inputs: Sequence[str] = ()  # files that the command read for itself

    results: list[Result] = field(default_factory=list)  # kept only for a report
    transcript: Transcript = field(init=False)
    _inputs: list[str] = field(init=False)
    outputs: Outputs = field(default_factory=lambda: Outputs([]))
    workers: Workers = field(default_factory=Workers)
    journal: Journal = field(default_factory=Journal)

    def _is_stopped(self) -> bool:
        """When nobody reads on, only the files to write are worth going on for."""
        code = self.transcript.code
        return code == INTERRUPTED or (code == CLOSED_PIPE and not (self.output or self.report))

    def _entry(self, result: Result) -> Entry:
        text = json.dumps(result.to_dict()) if self.as_json else self.describe(result)
        return Entry(result.status, self.code_of(result), text)

    def _show(self, result: Result) -> Entry:
        entry = self._entry(result)
        self.transcript.show(entry, result.left_out)
        if self.report:
            self.results.append(result)
        return entry

    def _targets(self, paths: Sequence[str], inputs: list[Input]) -> dict[str, Path]:
        return targets_of(paths, inputs, self.output, self.output_name) if self.output else {}

    def _read(self, one: Input) -> Document:
        with watching_loads() as loaded:
            try:
                document = read_document(Source.load(one.path), self.reading, self.weighted)
            finally:
                self.outputs.refuse(source.name for source in loaded)
        if document.format.weighted != self.weighted:
            kind = (
                "a qualitative network: use repair or check" if self.weighted else "a cost network: use solve"
            )
            raise InputError(f"this file holds {kind}", one.path)
        warn(one.path, document.warnings)
        return document

    def _start(self, problem: Any, key: str = "", alone: bool = False) -> _Started:
        call = partial(self.work, problem)
        if alone and self.weighted and self.workers.executor:
            shared = partial(call, executor=self.workers.executor, threads=self.workers.count)
            return _Started(problem.name, key, Workers().start(shared))
        return _Started(problem.name, key, self.workers.start(call))

    def _collect(
        self, path: str, problems: Sequence[_Started], left_out: LeftOut, show: bool
    ) -> list[Result]:
        results = []
        for name, key, job in problems:
            if self._is_stopped():
                break
            if isinstance(job, Entry):
                self.transcript.show(job, left_out)
                continue
            try:
                with (plain_log if self.logs_progress else live_line)(printable(name or path)) as on_progress:
                    result = job.result(on_progress=on_progress) if self.shows_progress else job.result()
            except Exception as error:  # whatever befell this problem, the others get their turn
                self.transcript.fail(path, name, error)
                continue
            result.left_out = left_out
            results.append(result)
            if show:
                self.journal.note(key, self._show(result))
            if result.interrupted:
                break
        return results

    def _write(self, target: Path, path: str, data: Rendered) -> None:
        if data is None:
            say(f"{target} was not written, as there is no answer for all of {path}")
            return
        files = data if isinstance(data, dict) else {target: data}
        Outputs(files.keys() - {target}).refuse(self._inputs)
        for file, content in files.items():
            write_file(file, content)
            if file != target:
                say(f"{file} holds the repairs to {self.reading.node_dates}")

    def _open(self, one: Input, target: Path | None, alone: bool) -> _File:
        try:
            document = self._read(one)
        except OverwriteError:
            raise
        except Exception as error:
            return _File(one, error, [])
        settings: tuple[object, ...] = (
            self.work.func.__name__,
            sorted(self.work.keywords.items()),
            self.reading,
            self.as_json,
            target,
        )
        settings += ("working days",) * self.reading.working_days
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
        if isinstance(file.document, Exception):
            raise file.document
        left_out = LeftOut.of(file.document.warnings)
        results = self._collect(file.input.path, file.problems, left_out, show=target is None)
        if target and self.render and not any(isinstance(one.job, Entry) for one in file.problems):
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
        while (unread or opened) and not self._is_stopped():
            while unread and (
                not opened or sum(len(file.problems) for file in opened) < self.workers.backlog
            ):
                one = unread.popleft()
                opened.append(self._open(one, targets.get(one.path), alone=len(inputs) == 1))
            try:
                self._finish(opened[0], targets.get(opened[0].input.path))
            except Exception as error:
                self.transcript.fail(opened[0].input.path, "", error)
            except KeyboardInterrupt:
                self.transcript.code = INTERRUPTED
            if self.transcript.code != INTERRUPTED:
                opened.popleft()
        for _, key, job in (problem for file in opened for problem in file.problems):
            if not targets and isinstance(job, Job) and job.has_result():
                self.journal.note(key, self._entry(job.result()))  # it ended out of turn

    def _aids(self) -> list[str]:
        """The files that options name."""
        return [
            str(one) for one in (self.reading.calculus, self.reading.labels, self.reading.node_dates) if one
        ]

    def _protect(self, inputs: list[Input], targets: list[Path]) -> None:
        """Files that only reading brings to light, such as evidence, are checked as they are read."""
        singles = {"--report": self.report, "--resume": self.resume}
        for option, path in singles.items():
            if path and any(path.resolve() == target.resolve() for target in targets):
                raise InputError(f"-o and {option} must name different files", str(path))
        self.outputs = Outputs([*targets, *filter(None, singles.values())])
        journal = self.resume and identity(self.resume)  # it may lie in the folder that it is about
        read = [
            one.path for one in inputs if not (journal and one.in_folder and journal == identity(one.path))
        ]
        self._inputs = [*read, *self._aids(), *self.other_inputs]
        self.outputs.refuse(self._inputs)

    def run(self, paths: Sequence[str]) -> int:
        announce_compiling()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
        if self.resume and self.report:
            raise InputError(
                "a journal does not hold enough for a report: give --resume or --report, not both"
            )
        found = list(list_inputs(paths))
        aids = [*self._aids(), *self.other_inputs, *([str(self.resume)] if self.resume else [])]
        inputs, skipped = sort_out(found, aids, self.reading, self.weighted)
        self.transcript = Transcript(self.as_json, skipped)
        targets = self._targets(paths, inputs)
        self._protect(found, list(targets.values()))
        warn(", ".join(paths), [f"{path}: skipped, as it holds no problem to work on" for path in skipped])
        if not inputs:
            raise InputError(f"found no problem to work on in {', '.join(paths)}")
        self.journal = Journal(self.resume)
        with Workers(self.jobs, self.cluster) as self.workers:
            self._run_inputs(inputs, targets)
        if self.report and self.results:
            from unknot.report.page import to_html

            write_file(self.report, to_html(self.results, self.transcript.failures, skipped).encode())
        self.transcript.sum_up()
        return self.transcript.code
