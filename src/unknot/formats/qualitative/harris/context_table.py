"""A Harris matrix as a table with a row for each context, as stratigraphr keeps it."""

from collections.abc import Mapping, Sequence

from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.sheets import Sheet, as_text, from_text
from unknot.formats.qualitative.edit.spans import Edit, NetworkDocument, appended, with_edits
from unknot.formats.qualitative.harris import contexts
from unknot.formats.qualitative.harris.contexts import Listing, Record


def _new_row(sheet: Sheet, upper: str, lower: str) -> str:
    named = {"context": upper, "below": lower} if "below" in sheet.at else {"context": lower, "above": upper}
    cells = {sheet.at[column]: sheet.spelt(as_text(name)) for column, name in named.items()}
    return sheet.header.separator.join(cells.get(at, "") for at in range(len(sheet.header.cells)))


def read(sheet: Sheet, options: ReadOptions) -> NetworkDocument:
    kinds, records = [column for column in sheet.at if column != "context"], []
    for line, cells in sheet.rows():
        context, *lists = map(from_text, sheet.pick(cells, "context", *kinds))
        if not context:
            raise sheet.source.error("this row has no context", line)
        listed = ([item for item in contexts.items(text) if item != "-"] for text in lists)
        records.append(Record(context, [Listing(line, *pair) for pair in zip(kinds, listed)]))

    def rewrite(lists: Mapping[Listing, list[str]], new_records: Sequence[tuple[str, str]]) -> bytes:
        changed: dict[int, dict[str, list[str]]] = {}
        for listing, items in lists.items():
            changed.setdefault(listing.line, {})[listing.kind] = items
        edits: list[Edit] = [appended(sheet.source.text, [_new_row(sheet, *pair) for pair in new_records])]
        for line, columns in changed.items():
            row, cells = sheet.cells(line)
            for kind, items in columns.items():
                old = cells[sheet.at[kind]]
                cells[sheet.at[kind]] = sheet.spelt(as_text(contexts.joined(items, old, ",")), old)
            edits.append(row._replace(text=sheet.header.separator.join(cells)))
        return with_edits(sheet.source, edits)

    return contexts.document(sheet.source, records, options, rewrite, sheet.left_out(sheet.at.values()))
