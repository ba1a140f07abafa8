"""Which files of a folder to read. One that probably holds a problem is read, if only to say why it fails."""

import os
import re

from unknot.core.errors import InputError
from unknot.formats.document import ReadOptions
from unknot.formats.reading import opened
from unknot.formats.registry import by_content, by_name, by_suffix, formats
from unknot.formats.source import NoTableError, Source

_NOTE = re.compile(
    r"(?:licen[cs]e[\w-]*|copying|notice|readme|source|notes?)(?:\.txt)?|.*\.(?:md|rst|pdf|html)",
    re.IGNORECASE,
)
# Cost networks in formats that are not read.
_FOREIGN = (".qpbo", ".opb", ".wbo", ".bif")


def _is_meant_as_a_problem(source: Source, weighted: bool) -> bool:
    if weighted and source.suffix in _FOREIGN:
        return True
    if "\0" in source.head:  # UTF-16 is not read, but without its zeros it shows what it holds
        source = Source(source.name, source.data.replace(b"\0", b"").lstrip(b"\xfe\xff"))
        if found := by_content(source):
            return found.weighted == weighted
    return any(
        source.suffix in known.advice or (known.resembles and known.resembles(source))
        for known in formats()
        if known.weighted == weighted
    )


def wanted_in_folder(path: str, options: ReadOptions, weighted: bool) -> bool:
    """Whether a file that the user did not name holds problems of this kind, not a licence or notes."""
    if _NOTE.fullmatch(os.path.basename(path)):
        return False
    source = Source(path, b"")
    found = by_suffix(source, weighted)
    if found is None or found.shares_suffixes:
        try:
            source = opened(Source.load(path))
        except NoTableError:
            return False
        except InputError:
            return found is None or found.weighted == weighted
        found = by_content(source)
    if options.format:
        return found in (None, by_name(options.format, weighted))
    if found:
        return found.weighted == weighted
    return _is_meant_as_a_problem(source, weighted)
