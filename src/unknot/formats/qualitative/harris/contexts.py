"""Harris matrices with a record for each context, which lists those above it, below it and equal to it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.names import lookalikes, tidy
from unknot.formats.qualitative.edit.spans import Changes, NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.model.network import Network

MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "None", "none"))
_BETWEEN = re.compile(r"[,;|\r\n]")
_OPPOSITE = {"above": "below", "below": "above"}


@dataclass(eq=False)
class Listing:
    """One list of a record."""

    line: int
    kind: str  # how the contexts in it lie to the record's own: a label of the scheme `harris`
    items: list[str]


@dataclass(eq=False)
class Record:
    context: str
    listings: list[Listing] = field(default_factory=list)


# The new items of some lists, and new records of a context with one other below it.
Rewriter = Callable[[Mapping[Listing, list[str]], Sequence[tuple[str, str]]], bytes]


def items(text: str) -> list[str]:
    return [item for item in map(tidy, _BETWEEN.split(text)) if item not in MISSING]


def joined(new: Iterable[str], old: str, usual: str) -> str:
    """A list with the separator that it had."""
    separator = re.search(r"[,;|] ?", old)
    return (separator[0] if separator else usual).join(new)


def interpret_strata(network: Network, scheme: str, options: ReadOptions) -> None:
    """A repair may turn a link round, but never says that two contexts are one."""
    vocabulary = choose([network], [scheme], options)
    interpret([network], vocabulary)
    if scheme == "harris":
        order = {label: relation for label, relation in vocabulary.labels.items() if label in _OPPOSITE}
        network.vocabulary = replace(vocabulary, labels=order)


def _fact(record: Record, kind: str, item: str) -> tuple[str, str, str]:
    """The same from either end."""
    if kind in _OPPOSITE:
        return (item, "above", record.context) if kind == "above" else (record.context, "above", item)
    return min(record.context, item), kind, max(record.context, item)


def document(
    source: Source, records: Sequence[Record], options: ReadOptions, rewrite: Rewriter, warnings: list[str]
) -> NetworkDocument:
    """A fact that both of its contexts state is one link, and a repair changes it in both."""
    network, stated = (
        Network(name=source.stem),
        dict[tuple[str, str, str], list[tuple[Record, Listing, str]]](),
    )
    for record in records:
        network.add_node(record.context)
    declared = {record.context: record for record in records}
    for record in records:
        for listing in record.listings:
            for item in listing.items:
                stated.setdefault(_fact(record, listing.kind, item), []).append((record, listing, item))
    for (x, label, y), ((_, listing, item), *_) in stated.items():
        if item not in network.numbers and item not in ("+", "-"):
            if set(item.split()) <= declared.keys():
                raise source.error(f"put commas between the contexts in {quoted(item)}", listing.line)
            warnings.append(f"{source.name}:{listing.line}: {quoted(item)} is listed, but has no record")
        network.add(x, 0, y, line=listing.line, label=label)
    interpret_strata(network, "harris", options)

    def edited(changes: Changes) -> bytes:
        facts, lists, new_records = list(stated.items()), dict[Listing, list[str]](), []
        for index in changes[0]:
            for _, listing, item in facts[index][1]:
                lists.setdefault(listing, list(listing.items)).remove(item)
        for index, label in changes[0].items():
            if label is None:
                continue
            (x, _, y), _ = facts[index]
            upper, lower = (x, y) if label == "above" else (y, x)
            ends = ((upper, "below", lower), (lower, "above", upper))
            places = [
                (listing, item)
                for context, kind, item in ends
                if context in declared
                for listing in declared[context].listings
                if listing.kind == kind
            ]
            for listing, item in places:
                if item not in lists.setdefault(listing, list(listing.items)):
                    lists[listing].append(item)
            if not places:
                new_records.append((upper, lower))
        return rewrite(lists, new_records)

    warnings += lookalikes(source.name, network.nodes)
    return NetworkDocument(source, problems=[network], warnings=warnings, edited=edited)
