"""What a command prints about its problems, and the counts and exit code that follow from it."""

import json
from collections import Counter
from dataclasses import dataclass, field

from unknot.cli.exit_codes import ERROR, worse
from unknot.cli.journal import Entry
from unknot.cli.streams import cause, emit, say
from unknot.core.result import LeftOut


@dataclass
class Transcript:
    as_json: bool
    skipped: list[str] = field(default_factory=list)  # the files of a folder that hold no problem
    failures: list[tuple[str, str]] = field(default_factory=list)  # path and message
    statuses: Counter[str] = field(default_factory=Counter)
    code: int = 0

    def _print(self, text: str) -> None:
        self.code = worse(self.code, emit(text))

    def _print_answer(self, text: str, left_out: LeftOut) -> None:
        """What reading left out is added here, so that it is there for an answer from the journal too."""
        more = left_out.fields() | ({"skipped_files": len(self.skipped)} if self.skipped else {})
        if self.as_json and more:
            text = json.dumps(json.loads(text) | more)
        elif left_out.count:
            text += f"\n  Left out or in doubt: {left_out.count:,}, as the warnings say."
        self._print(text)

    def fail(self, path: str, name: str, error: Exception) -> None:
        message = str(error) if getattr(error, "file", None) else f"{path}: {cause(error)}"
        say(f"error: {message}")
        if self.as_json:
            record = {"file": path, "name": name, "status": "error", "seconds": 0, "message": message}
            self._print_answer(json.dumps(record), LeftOut())
        self.statuses["error"] += 1
        self.failures.append((path, message))
        self.code = worse(self.code, ERROR)

    def show(self, entry: Entry, left_out: LeftOut) -> None:
        self._print_answer(entry.text, left_out)
        self.statuses[entry.status] += 1
        self.code = worse(self.code, entry.code)

    def sum_up(self) -> None:
        total = self.statuses.total()
        if total + len(self.skipped) > 1 and not self.as_json:
            listed = ", ".join(f"{count} {what}" for what, count in self.statuses.items())
            skipped = f"; {len(self.skipped)} other files skipped" if self.skipped else ""
            self._print(f"{total} problems: {listed}{skipped}")
