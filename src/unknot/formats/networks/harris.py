"""Harris matrix tables: observations (`younger,older`), and inferences (`first,second`) that equate."""

import re

from unknot.formats.document import ReadOptions
from unknot.formats.networks.editing import Changes, Edit, NetworkDocument, with_edits
from unknot.formats.networks.labels import choose, interpret
from unknot.formats.networks.sheets import HARRIS, INFERENCES, Header, Sheet, doubts, find_header
from unknot.formats.source import Source
from unknot.qualitative.network import Network


def _sheet(source: Source) -> Sheet:
    """With no header, the first column is the younger one."""
    header = find_header(source.text, HARRIS) or find_header(source.text, INFERENCES)
    if header is None and (first := re.match(r"\s*[^,;\t\r\n]*([,;\t])[^\r\n]*", source.text)):
        header = Header(0, first[1], [""] * (first[0].count(first[1]) + 1), {"younger": 0, "older": 1})
    return Sheet(source, HARRIS, header)


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    sheet, network = _sheet(source), Network(name=source.stem)
    scheme, label = ("harris", "above") if "younger" in sheet.at else ("harris-inferences", "same as")
    for line, cells in sheet.rows():
        x, y = sheet.pick(cells, *sheet.at)
        if not (x and y):
            raise source.error("this row needs two contexts", line)
        network.add(x, 0, y, line=line, label=label)
    interpret([network], choose([network], [scheme], options))

    def edited(changes: Changes) -> bytes:
        """The only other thing that a row can say is its reverse."""
        edits = []
        for index, new in changes[0].items():
            line = network.lines[index] or 0
            one, other = (sheet.cell(line, column) for column in sheet.at)
            swapped = [one._replace(text=other.text), other._replace(text=one.text)]
            edits += [Edit(*sheet.row_span(line))] if new is None else swapped
        return with_edits(source, edits)

    warnings = [*sheet.remarks.values(), *doubts(source, [network])]
    return NetworkDocument(source, problems=[network], warnings=warnings, edited=edited)
