"""The list of formats, and finding one by its name, by a suffix or by a file's first lines.

Formats are imported as a search reaches them, so that a command does not wait for the other kind's code.
"""

from collections.abc import Iterator
from itertools import chain

from unknot.core.errors import InputError, quoted
from unknot.formats.format import Format, Writer
from unknot.formats.source import Source


def network_formats() -> Iterator[Format]:
    from unknot.formats.qualitative import table

    yield table.FORMAT  # the usual input, which thus loads no other

    from unknot.formats.qualitative import cat, gqr, harris, qualreas, rdf, sparq, standoff, tasks, timeml

    yield tasks.FORMAT
    yield rdf.OTHER_SYNTAXES
    yield cat.FORMAT
    yield timeml.FORMAT
    yield harris.FORMAT
    yield qualreas.FORMAT
    yield sparq.FORMAT
    yield gqr.FORMAT
    yield rdf.TURTLE
    yield standoff.FORMAT


def weighted_formats() -> Iterator[Format]:
    from unknot.formats.weighted import wcsp

    yield wcsp.FORMAT  # likewise

    from unknot.formats.weighted import cfn, opb, qpbo, uai, wcnf

    yield cfn.FORMAT
    yield uai.FORMAT
    yield uai.LOGARITHMS
    yield wcnf.FORMAT
    yield opb.FORMAT
    yield qpbo.FORMAT


def formats(weighted_first: bool = False) -> Iterator[Format]:
    """In the order of sniffing. `weighted_first` only saves imports, in a search by name or by suffix."""
    if weighted_first:
        return chain(weighted_formats(), network_formats())
    return chain(network_formats(), weighted_formats())


def _names() -> str:
    return ", ".join(sorted(known.name for known in formats()))


def by_name(name: str, weighted_first: bool) -> Format:
    name = name.lower().replace("-", "")
    for known in formats(weighted_first):
        if name == known.name or name in known.other_names:
            return known
    raise InputError(f"unknown format {quoted(name)}: use {_names()}")


def by_suffix(source: Source, weighted_first: bool) -> Format | None:
    return next((known for known in formats(weighted_first) if source.suffix in known.suffixes), None)


def by_content(source: Source) -> Format | None:
    for loosely in (False, True):
        for known in formats():
            if known.sniffs_loosely == loosely and known.sniff and known.sniff(source.head):
                return known
    return None


def format_of(source: Source, weighted_first: bool) -> Format:
    named = by_suffix(source, weighted_first)
    if named and not named.shares_suffixes:
        return named
    if found := by_content(source) or named:
        return found
    if not source.data.strip():
        raise source.error("the file is empty")
    for known in formats():
        if source.suffix in known.advice:
            raise source.error(f"{source.suffix} is not read: {known.advice[source.suffix]}")
    raise source.error(f"cannot tell the format: give --format, one of {_names()}")


def writers(weighted: bool) -> dict[str, Writer]:
    """By suffix."""
    kind = weighted_formats() if weighted else network_formats()
    return {suffix: writer for known in kind for suffix, writer in known.writers.items()}
