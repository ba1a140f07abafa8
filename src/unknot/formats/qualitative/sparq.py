"""SparQ's networks: a Lisp list of `(object relation object)`, in which letter case means nothing."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.format import Format, starts_like
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.names import tidy
from unknot.formats.qualitative.edit.spans import (
    Changes,
    Edit,
    NetworkDocument,
    line_starts,
    removal,
    with_edits,
)
from unknot.formats.source import Source
from unknot.qualitative.calculi.builtin import BUILT_IN
from unknot.qualitative.calculi.vocabulary import NOTHING
from unknot.qualitative.model.network import Network

# SparQ prints a line such as "Modified network." before a result.
_TOKEN = re.compile(r";[^\r\n]*|^\w+ network\.|([()]|[^\s();]+)", re.MULTILINE)


@dataclass(slots=True)
class _Form:
    start: int
    end: int
    atom: str | None = None
    items: list["_Form"] = field(default_factory=list)


def _lists(source: Source, starts: list[int]) -> Iterator[_Form]:
    opened: list[_Form] = []
    for token in _TOKEN.finditer(source.text):
        if token[1] is None:
            continue
        if token[1] == "(" and len(opened) < 3:
            opened.append(_Form(*token.span()))
        elif token[1] == "(" or not opened:
            raise source.error(f"unexpected {quoted(token[1])}", bisect_right(starts, token.start()))
        elif token[1] != ")":
            opened[-1].items.append(_Form(*token.span(), token[1]))
        else:
            closed = opened.pop()
            closed.end = token.end()
            if opened:
                opened[-1].items.append(closed)
            else:
                yield closed
    if opened:
        raise source.error("a bracket opens here and never closes", bisect_right(starts, opened[-1].start))


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    starts = line_starts(source.text)
    lists, networks = list(_lists(source, starts)), list[Network]()
    if not lists:
        raise source.error("the file holds no network")
    for form in lists:
        networks.append(Network(name=source.stem if len(lists) == 1 else str(len(networks))))
        spelt: dict[str, str] = {}
        for triple in form.items:
            line, ends = (
                bisect_right(starts, triple.start),
                [end.atom for end in triple.items[::2] if end.atom],
            )
            if len(triple.items) != 3 or len(ends) != 2:
                raise source.error("expected `(object relation object)`; ternary calculi are not read", line)
            x, y = (spelt.setdefault(end.casefold(), end) for end in map(tidy, ends))
            relation = triple.items[1]
            label = tidy(relation.atom or "|".join(item.atom or "" for item in relation.items)) or NOTHING
            networks[-1].add(x, 0, y, line=line, label=label)
    interpret(networks, choose(networks, BUILT_IN, options, "sparq"))

    def edited(changes: Changes) -> bytes:
        edits = []
        for form, changed in zip(lists, changes):
            for index, label in changed.items():
                triple = form.items[index]
                old = triple.items[1]
                if label is None:
                    edits.append(removal(source.text, triple.start, triple.end))
                else:
                    edits.append(Edit(old.start, old.end, str(label) if old.atom else f"({label})"))
        return with_edits(source, edits)

    return NetworkDocument(source, problems=networks, edited=edited)


FORMAT = Format(
    name="sparq",
    read=read,
    suffixes=(".sparq",),
    sniff=starts_like(r"(?:\s|;[^\n]*\n|\w+ network\.)*+\(\s*\("),
)
