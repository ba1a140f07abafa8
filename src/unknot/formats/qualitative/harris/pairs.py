"""A Harris matrix as a table with a pair of contexts on each row."""

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.headers import (
    Header,
    first_rows,
    key,
)
from unknot.formats.qualitative.common.names import listed, lookalikes
from unknot.formats.qualitative.common.sheets import Sheet
from unknot.formats.qualitative.edit.spans import Changes, NetworkDocument, with_edits
from unknot.formats.qualitative.harris.contexts import MISSING, interpret_strata, items
from unknot.formats.source import Source
from unknot.qualitative.calculi.schemes import vocabulary_named
from unknot.qualitative.model.network import Network


def assumed_header(source: Source) -> Header:
    """The younger context comes first, unless a column of words such as `above` says how they lie."""
    rows = list(first_rows(source.text))
    if not rows:
        raise source.error("expected two contexts on each row, as in `101,102`", 1)
    _, separator, cells = rows[0]
    width = max(len(cells) for _, used, cells in rows if used == separator)
    words = vocabulary_named("harris")
    for cells in (cells for _, used, cells in rows if used == separator):
        for place in (1, 2):
            if len(cells) > 2 and words.meaning(cells[place]):
                return Header(
                    0, separator, [""] * width, {"source": 0, "relation": place, "target": 3 - place}
                )
    _refuse_unknown_header(source, [(line, cells[:2]) for line, used, cells in rows if used == separator])
    return Header(0, separator, [""] * width, {"younger": 0, "older": 1})


def _refuse_unknown_header(source: Source, rows: list[tuple[int, list[str]]]) -> None:
    """Two words over numbered contexts are a header, and it may put the older context first."""
    (line, first), others = rows[0], [cell for _, cells in rows[1:] for cell in cells if cell not in MISSING]
    is_numbered = [any(map(str.isdigit, cell)) for cell in (*first, *others)]
    if all(first) and others and is_numbered == [False] * len(first) + [True] * len(others):
        cause = f"{listed(first)} looks like a header: name the columns `younger` and `older`"
        raise source.error(cause, line)


def _refuse_other_layouts(sheet: Sheet, network: Network) -> None:
    """A table with a row for each context also has the columns `above` and `below`."""
    for node in network.nodes:
        if len(parts := items(node)) > 1 and any(x.isdecimal() or x in network.numbers for x in parts):
            raise sheet.source.error(f"{quoted(node)} looks like a list: give each pair a row of its own")
    names = [key(cell) for cell in sheet.header.cells]
    is_listing = {"above", "below"} <= set(names) or not sheet.header.line
    others = [at for at in sheet.unread(sheet.at.values()) if is_listing or names[at] == "context"]
    for line, cells in sheet.rows() if others else ():
        if clashing := [at for at in others if cells[at] in network.numbers]:
            raise sheet.source.error(
                f"the column {sheet.titles(clashing[:1])} names contexts too: use the header "
                "`context,above,below` for a row for each context, or `younger,older` for a pair on each row",
                line,
            )


def read(sheet: Sheet, options: ReadOptions) -> NetworkDocument:
    source, network, lone = sheet.source, Network(name=sheet.source.stem), []
    scheme, label = ("harris", "above") if "younger" in sheet.at else ("harris-inferences", "same as")
    for line, cells in sheet.rows():
        contexts = [cell for cell in sheet.pick(cells, *sheet.at) if cell not in MISSING and cell != "-"]
        if contexts[:1] in (["younger"], ["older"], ["first"]):
            raise source.error("a second table starts here: save it apart, and give both with --merge", line)
        if len(contexts) == 2:
            network.add(contexts[0], 0, contexts[1], line=line, label=label)
        elif not contexts:
            raise source.error("this row needs two contexts", line)
        else:
            network.add_node(contexts[0])
            if sheet.header.line:  # without a header, that is how programs list a context with no link
                lone.append(f"{source.name}:{line}: this row has only one context, so it orders nothing")
    _refuse_other_layouts(sheet, network)
    interpret_strata(network, scheme, options)

    def edited(changes: Changes) -> bytes:
        """The only other thing that a row can say is its reverse."""
        edits = []
        for index, new in changes[0].items():
            line = network.lines[index] or 0
            one, other = (sheet.cell(line, column) for column in sheet.at)
            swapped = [one._replace(text=other.text), other._replace(text=one.text)]
            edits += [sheet.without(line)] if new is None else swapped
        return with_edits(source, edits)

    warnings = [*sheet.left_out(sheet.at.values()), *lone, *lookalikes(source.name, network.nodes)]
    if not len(network):
        warnings.append(f"{source.name}: the table holds no links")
    return NetworkDocument(source, problems=[network], warnings=warnings, edited=edited)
