"""The record in which a format says all that the rest of the package knows of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from unknot.core.costs import Units
from unknot.formats.source import Source

if TYPE_CHECKING:
    from unknot.formats.document import Document, ReadOptions


class Columns(NamedTuple):
    """A kind of table, by the names in its header."""

    names: Mapping[str, str]  # each column's names, the most telling first
    required: tuple[str, ...]
    one_of: tuple[str, ...] = ()


class WriteOptions(NamedTuple):
    rescale: bool = False  # costs that the format cannot hold may be shifted and scaled
    as_labelled: bool = False  # links keep the labels that were read, not their names in the calculus


class Written(NamedTuple):
    data: bytes
    units: Units = Units()  # how the file's costs read in the problem's own units


# It takes networks, or one cost network.
Writer = Callable[[Sequence[Any], WriteOptions], Written]


@dataclass(frozen=True, kw_only=True, eq=False)
class Format:
    name: str
    read: Callable[[Source, "ReadOptions"], "Document"]
    other_names: tuple[str, ...] = ()  # for --format
    weighted: bool = False  # it holds cost networks, not qualitative ones
    has_dates: bool = False  # --dates reads the file's own

    # Telling it from the others.
    suffixes: tuple[str, ...] = ()
    shares_suffixes: bool = False  # other formats are saved under them too, so the content decides
    sniff: Callable[[str], object] | None = None  # whether a file that starts so is in this format
    sniffs_loosely: bool = False  # so every other format is tried first
    layouts: tuple[Columns, ...] = ()  # the headers by which its worksheet is found in a workbook
    # Whether an unrecognised file was probably meant for it. In a folder, that is an error and not skipped.
    resembles: Callable[[Source], bool] | None = None
    advice: Mapping[str, str] = field(default_factory=dict)  # by the suffixes of its kin that are not read

    # Writing.
    writers: Mapping[str, Writer] = field(default_factory=dict)  # of new files, by suffix
    edited_as: tuple[str, ...] = ()  # suffixes with a writer, under which -o still edits the input


def starts_like(pattern: str) -> Callable[[str], object]:
    return lambda head: re.match(pattern, head, re.DOTALL | re.IGNORECASE)
