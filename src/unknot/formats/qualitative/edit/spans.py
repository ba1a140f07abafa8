"""Changing a few spans of a file and nothing else."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from unknot.formats.document import Document
from unknot.formats.source import Source
from unknot.qualitative.model.bounds import Bound

if TYPE_CHECKING:
    from unknot.qualitative.model.network import Network

# A link's new label or its new bound, or None to remove it.
Change = str | Bound | None
Changes = Sequence[Mapping[int, Change]]  # for each network of a file, by link

_LINE_END = re.compile(r"\r\n?|\n")
_BLANK_REST = re.compile(r"[ \t]*(?:\r\n?|\n|\Z)")


class Companion(NamedTuple):
    """The table of nodes that went with a file."""

    source: Source
    edited: Callable[[Changes], bytes]
    read: Callable[[Source, Sequence["Network"]], object]  # adds its facts to these networks


@dataclass(kw_only=True)
class NetworkDocument(Document):
    problems: Sequence["Network"]
    edited: Callable[[Changes], bytes]
    companion: Companion | None = None
    # The bytes of a file with this suffix, for one that the format writes from the changes in another way.
    rewritten: Mapping[str, Callable[[Changes], bytes]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vocabularies = dict.fromkeys(network.vocabulary for network in self.problems)
        self.warnings += [note for vocabulary in vocabularies if vocabulary for note in vocabulary.notes]


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def line_starts(text: str) -> list[int]:
    """Line n, counted from 1, is `text[starts[n - 1]:starts[n]]`."""
    return [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]


def removal(text: str, start: int, end: int) -> Edit:
    """Take a span out, and its line too if nothing else is on it."""
    first = start
    while first and text[first - 1] in " \t":
        first -= 1
    if (first == 0 or text[first - 1] in "\r\n") and (rest := _BLANK_REST.match(text, end)):
        return Edit(first, rest.end())
    return Edit(start, end)


def appended(text: str, lines: Sequence[str]) -> Edit:
    """Add lines, which end as the text's first one does."""
    ending = found[0] if (found := _LINE_END.search(text)) else "\n"
    unfinished = bool(lines) and not text.endswith(("\r", "\n"))
    return Edit(len(text), len(text), ending * unfinished + "".join(line + ending for line in lines))


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[done:start], new]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def with_edits(source: Source, edits: Iterable[Edit]) -> bytes:
    """The spans are those of `source.text`. A byte-order mark stays."""
    mark = codecs.BOM_UTF8 if source.data.startswith(codecs.BOM_UTF8) else b""
    return mark + splice(source.text, edits).encode()


def by_line(
    source: Source, networks: Sequence["Network"], relabel: Callable[[str, str], str]
) -> Callable[[Changes], bytes]:
    """The editor of a format with one link on each line. `relabel` takes the line and the new label."""

    def edited(changes: Changes) -> bytes:
        starts, edits = line_starts(source.text), []
        for network, changed in zip(networks, changes):
            for index, label in changed.items():
                line = network.lines[index] or 0
                start, end = starts[line - 1 : line + 1]
                edits.append(
                    Edit(start, end, "" if label is None else relabel(source.text[start:end], str(label)))
                )
        return with_edits(source, edits)

    return edited
