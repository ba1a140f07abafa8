"""A Harris matrix as an .lst file: a title, `Name`, and then each context over its indented lists."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.names import tidy
from unknot.formats.qualitative.edit.spans import Edit, NetworkDocument, appended, line_starts, with_edits
from unknot.formats.qualitative.harris import contexts
from unknot.formats.qualitative.harris.contexts import Listing, Record
from unknot.formats.source import Source
from unknot.qualitative.calculi.calculus import plain

_KINDS = {"above": "above", "below": "below", "equalto": "same as", "contemporarywith": "contemporary with"}
_LIST = re.compile(r"([^:]*+):(.*)")
_INDENT = " " * 12


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    text, records, warnings = source.text, list[Record](), []
    spans: dict[Listing, Edit] = {}
    for line, (start, end) in enumerate(pairwise(line_starts(text)), 1):
        if not tidy(content := text[start:end].rstrip()):
            continue
        match = _LIST.fullmatch(content)
        if match and (kind := _KINDS.get(plain(match[1]))):
            if not records:
                raise source.error("this list belongs to no context: its name must not be indented", line)
            records[-1].listings.append(listing := Listing(line, kind, contexts.items(match[2])))
            spans[listing] = Edit(start + match.start(2), start + len(content), match[2])
        elif not spans and (content[0].isspace() or content == "Name"):
            records.clear()  # so far there has only been a title
        elif not content[0].isspace():
            records.append(Record(tidy(content)))
        elif match:
            warnings.append(f"{source.name}:{line}: this line was not read: {quoted(content.strip())}")
        else:
            raise source.error(f"expected a list such as `above: 1, 2`, not {quoted(content.strip())}", line)

    def rewrite(lists: Mapping[Listing, list[str]], new_records: Sequence[tuple[str, str]]) -> bytes:
        edits = [
            spans[listing]._replace(text=f" {contexts.joined(items, spans[listing].text, ', ')}".rstrip())
            for listing, items in lists.items()
        ]
        added = [line for upper, lower in new_records for line in (upper, f"{_INDENT}below: {lower}")]
        return with_edits(source, [*edits, appended(text, added)])

    return contexts.document(source, records, options, rewrite, warnings)
