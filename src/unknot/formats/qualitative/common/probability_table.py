"""Link tables with probabilities: a row for each label of a pair, or a column for each label."""

import re

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.sheets import Sheet, from_text
from unknot.qualitative.calculi.schemes import ANY_LABELS, vocabulary_named
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.probabilities import Option

_PREFIXED = re.compile(r"p(?:rob(?:ability)?)?[\s_.(-]+(.+?)\)?", re.IGNORECASE)

# Line -> the probability of each label on it.
_Chances = dict[int | None, dict[str, float]]


def _probability(sheet: Sheet, cell: str, line: int) -> float:
    if not 0 <= (number := sheet.number(cell, "probability", line)) <= 1:
        raise sheet.source.error(f"a probability must lie between 0 and 1, not {quoted(cell)}", line)
    return float(number)


def label_columns(sheet: Sheet) -> dict[int, str]:
    """In a table with a column for each label: that label, by the column's place."""
    if "relation" in sheet.at:
        return {}
    cells = dict(enumerate(sheet.header.cells))
    if prefixed := {at: match[1] for at, cell in cells.items() if (match := _PREFIXED.fullmatch(cell))}:
        return prefixed
    taken = {at for column, at in sheet.at.items() if column != "wide"}
    known = [vocabulary_named(name) for name in ANY_LABELS]
    return {at: cell for at, cell in cells.items() if at not in taken and any(v.meaning(cell) for v in known)}


def _chances(sheet: Sheet) -> _Chances:
    columns = label_columns(sheet)
    chances: _Chances = {}
    for line, cells in sheet.rows():
        label, chance = sheet.pick(cells, "relation", "probability")
        given = (
            [(name, cells[at]) for at, name in columns.items()] if columns else [(from_text(label), chance)]
        )
        chances[line] = {name: _probability(sheet, cell, line) for name, cell in given if cell}
    return chances


def _guessed(sheet: Sheet, rows: Network, chances: _Chances) -> Network:
    network, vocabulary = rows.without_links(), rows.vocabulary
    assert vocabulary is not None
    for node in rows.nodes:
        network.add_node(node)
    pairs: dict[tuple[str, str, str | None], list[int]] = {}
    for link in rows.links:
        if link.hard and link.label is None and chances[link.line]:
            raise sheet.source.error(
                "a hard row needs one label: give it the probability 1 instead", link.line
            )
        if chances[link.line] and not link.hard:
            pairs.setdefault((link.source, link.target, link.origin), []).append(link.index)
        else:
            network.add_copy(rows, link.index)
    for (x, y, _), indices in pairs.items():
        options: dict[str, Option] = {}
        for line in (rows.lines[index] for index in indices):
            for label, chance in chances[line].items():
                if label.casefold() in options:
                    raise sheet.source.error(f"this pair already has a probability for {quoted(label)}", line)
                options[label.casefold()] = Option(label, vocabulary.meaning(label) or 0, chance)
        network.add_guess(x, list(options.values()), y, rows.id_of(indices[0]), rows.lines[indices[0]])
    return network


def with_probabilities(
    sheet: Sheet, networks: list[Network], options: ReadOptions, warnings: list[str]
) -> list[Network]:
    """The networks have one link for each row, whose label is not yet interpreted. Adds to the warnings."""
    chances, labels = _chances(sheet), Network()
    weighted = (line for one in networks for line, weight in zip(one.lines, one.weights) if weight != 1)
    if line := next(filter(chances.get, weighted), None):
        warnings.append(f"{sheet.source.name}:{line}: weights were not read on rows with a probability")
    for label in sorted({label for row in chances.values() for label in row}):
        labels.add("", 0, "", line=sheet.header.line, label=label)
    interpret(networks, choose([*networks, labels], ANY_LABELS, options, format_decides=False))
    return [_guessed(sheet, network, chances) for network in networks]
